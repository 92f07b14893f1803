"""The `prloop` process."""

import atexit
import gc


def run() -> None:
    # Imports and a read make many objects and next to no cycles: collections would find nothing.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from prloop.cli import main

    main(prog_name="prloop")


if __name__ == "__main__":
    run()
