def install(prloop, name, script='touch "$HOME/ran"'):
    """A program on the command's PATH. By default it leaves a trace if it is ever run."""
    program = prloop.bin / name
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    return program
