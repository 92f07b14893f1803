"""A whole loop to watch, with no account or key: `python -m sandbox.practice`."""
