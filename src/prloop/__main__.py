"""`python -m prloop`."""

from prloop.cli import main

main(prog_name="prloop")
