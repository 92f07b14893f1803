"""Shell completion, by pressing Tab in real bash."""

import os
import pty
import subprocess

import pytest

from tests.conftest import COMMAND

# Tab completes the line, then Ctrl-A and `echo` show what it became.
KEYS = "{line}\t\x01echo became: \n"
LINES = {
    "prloop doc": "prloop doctor",
    "prloop list 1 --sev": "prloop list 1 --severity",
    "prloop gate --from sna": "prloop gate --from snapshot.json",
    "prloop completion z": "prloop completion zsh",
}


@pytest.fixture(autouse=True)
def no_request(prloop, github, pr):
    (prloop.bin / "prloop").symlink_to(COMMAND)
    (prloop.cwd / "snapshot.json").touch()
    yield
    assert not github.requests


def completed(prloop, shell, setup):
    """Each line waits for its prompt, since a shell may drop what is typed ahead."""
    keyboard, terminal = pty.openpty()
    process = subprocess.Popen(
        shell,
        stdin=terminal,
        stdout=subprocess.PIPE,
        stderr=terminal,
        cwd=prloop.cwd,
        env=prloop.environment(env={"TERM": "xterm", "PS1": "ready>"}),
        start_new_session=True,
        text=True,
    )
    os.close(terminal)
    prloop.started.append(process)
    with os.fdopen(keyboard, "r+b", buffering=0) as keys:
        screen = b"\n"
        for typed in (f"{setup}\n", *(KEYS.format(line=line) for line in LINES), "exit\n"):
            while b"ready>" not in screen.partition(b"\n")[2]:
                screen += keys.read(4096)
            screen = b""
            keys.write(typed.encode())
        return [line.removeprefix("became: ") for line in process.communicate()[0].splitlines()]


def test_bash(prloop):
    setup = 'eval "$(prloop completion bash)"'
    assert completed(prloop, ["bash", "--norc", "-i"], setup) == list(LINES.values())


@pytest.mark.parametrize(("shell", "registers"), [("zsh", "compdef"), ("fish", "complete")])
def test_the_other_shells_get_their_own_script(prloop, shell, registers):
    script = prloop("completion", shell).stdout
    assert registers in script
    assert f"_PRLOOP_COMPLETE={shell}_complete" in script
