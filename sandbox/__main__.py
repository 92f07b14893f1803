"""`python -m sandbox`: serve pull requests until interrupted."""

import argparse
import contextlib
import shlex
import signal
import threading
from pathlib import Path

from sandbox.github import GitHub
from sandbox.state.pull import Pull


def example(github: GitHub) -> Pull:
    pull = github.pull()
    pull.thread("bob", "This divides by zero when there are no prices.", line=6)
    pull.check("test", "failure", log="FAILED test_app.py::test_mean - ZeroDivisionError\n")
    return pull


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m sandbox", description="A GitHub on loopback.")
    parser.add_argument("--recordings", type=Path, metavar="DIR", help="recorded pull requests")
    parser.add_argument("--latency", type=float, default=0, metavar="MS", help="per request")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="default: any free one")
    options = parser.parse_args()

    recorded = sorted(options.recordings.rglob("meta.json")) if options.recordings else []
    if options.recordings and not recorded:
        parser.error(f"no recording (a folder with a meta.json) under {options.recordings}")
    try:
        github = GitHub(port=options.port, latency=options.latency / 1000)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot start: {error}")

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with github, contextlib.suppress(KeyboardInterrupt):
        pulls = [example(github), *(github.load(meta.parent) for meta in recorded)]
        for name, value in github.environment().items():
            print(f"export {name}={shlex.quote(value)}")
        for pull in pulls:
            print(f"# {pull.url}")
        print("# Serving until interrupted.", flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
