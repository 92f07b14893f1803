PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-tools test-all lint

# `make demo PR=<url>` lists a real pull request instead of the bundled one.
demo: $(BIN)/prloop
	@$(BIN)/prloop $(if $(PR),list '$(PR)',demo)

test: .venv/dev .tools/schema | needs-git
	$(BIN)/pytest -n auto -m "not tools"

test-tools: .venv/dev .tools/schema .tools/programs | needs-git
	$(BIN)/pytest -n auto -m tools

test-all: test test-tools

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/prloop: pyproject.toml | needs-$(PYTHON)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "prloop needs Python 3.11 or later; set PYTHON=")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	@touch $@

.venv/dev: $(BIN)/prloop constraints.txt
	$(BIN)/pip install --quiet "pip>=25.1"
	$(BIN)/pip install --quiet --constraint constraints.txt --editable . --group dev
	@touch $@

.tools/schema: | needs-npm
	mkdir -p $@.partial
	cd $@.partial && npm pack --silent @octokit/graphql-schema@16.0.0
	cd $@.partial && tar -xzf *.tgz --strip-components=1 package/schema.json
	mv $@.partial $@

.tools/programs: tests/programs.txt | needs-micromamba
	rm -rf $@
	micromamba create --yes --quiet --root-prefix $(CURDIR)/.tools/mamba --prefix $(CURDIR)/$@ \
		--override-channels --channel conda-forge --file $< || { rm -rf $@; exit 1; }
	@touch $@

needs-%:
	@command -v $* >/dev/null || { echo "$* is needed and was not found on PATH" >&2; exit 1; }
