"""Runs one command, and ends its whole process tree whatever happens to prloop.

    python -I -S supervisor.py CHANNEL_FD SECONDS FOLDER PROGRAM [ARGUMENT...]

prloop holds the channel's other end. When that closes, by choice or by death, the tree is ended.
The channel is told the command's pid, then, once the tree is gone, how the command ended.

This is a script that starts for every command, so it imports little, and nothing of prloop's.
"""

# pathlib is slow to import.
# ruff: noqa: PTH123, PTH208

import errno
import os
import select
import signal
import sys
import time

GRACE_SECONDS = 2.0  # between SIGTERM and SIGKILL
GIVE_UP_SECONDS = 10.0  # SIGKILL does not reach another user's process, or one stuck on a disk
_PR_SET_CHILD_SUBREAPER = 36
_ASKS_TO_END = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def main() -> None:
    channel, seconds, folder, *command = sys.argv[1:]
    os.set_inheritable(int(channel), False)
    _adopt_orphans()
    signals = _signals_as_bytes()
    try:
        os.chdir(folder)
        # A group of its own, so that the command's `kill 0` spares the supervisor.
        leader = os.posix_spawnp(
            command[0], command, os.environ, setpgroup=0, setsigdef=(signal.SIGPIPE, signal.SIGXFSZ)
        )
    except OSError as error:
        print(f"prloop: cannot start {command[0]}: {_cause(error, command[0])}", file=sys.stderr)
        _tell(int(channel), f"ended exited {127 if error.errno == errno.ENOENT else 126}")
        return
    _tell(int(channel), f"leader {leader}")
    try:
        ending = _wait(leader, int(channel), signals, time.monotonic() + float(seconds))
    finally:
        survivors = _end_tree(leader)
    _tell(int(channel), f"survivors {survivors}" if survivors else f"ended {ending}")


def _adopt_orphans() -> None:
    """Makes a process that double-forks our child, and not init's."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def _signals_as_bytes() -> int:
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, *_ASKS_TO_END):
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())  # the thread that started us may block some
    return reader


def _cause(error: OSError, program: str) -> str:
    if error.errno == errno.ENOEXEC:
        return "it is not a program. A script must begin with #!, with no byte order mark."
    if error.errno == errno.ENOENT and "/" in program and os.access(program, os.F_OK):
        return "the interpreter in its #! line is missing, or that line has a Windows line ending."
    if error.errno == errno.EACCES:
        return "it is not executable. Run chmod +x on it."
    return f"{error.strerror}."


def _wait(leader: int, channel: int, signals: int, deadline: float) -> str:
    watched = select.poll()
    watched.register(channel, select.POLLIN)
    watched.register(signals, select.POLLIN)
    while True:
        ended, _ = _reap()
        if leader in ended:
            return f"exited {os.waitstatus_to_exitcode(ended[leader])}"
        if (left := deadline - time.monotonic()) <= 0:
            return "timed_out"
        ready = dict(watched.poll(min(left, 60) * 1000))
        if channel in ready:
            return "stopped"
        for number in os.read(signals, 4096) if ready else b"":
            if number in _ASKS_TO_END:
                return f"exited {-number}"


def _reap() -> tuple[dict[int, int], bool]:
    """The status of each child that has ended, and whether any is left."""
    ended = {}
    try:
        while (child := os.waitpid(-1, os.WNOHANG))[0]:
            ended[child[0]] = child[1]
    except ChildProcessError:
        return ended, False
    return ended, True


def _end_tree(leader: int) -> str:
    """Gives the pids that would not end."""
    started = time.monotonic()
    asked: set[int] = set()
    while targets := _living(leader):
        waited = time.monotonic() - started
        if waited > GIVE_UP_SECONDS:
            return ", ".join(str(abs(pid)) for pid in targets)
        for pid in targets:
            if waited > GRACE_SECONDS:
                _send(pid, signal.SIGKILL)
            elif pid not in asked:
                _send(pid, signal.SIGTERM)
                _send(pid, signal.SIGCONT)
        if waited > GRACE_SECONDS:
            _send(-leader, signal.SIGKILL)  # a signal to a group cannot be outrun by forking
        asked.update(targets)
        time.sleep(min(0.005 + waited / 4, 0.05))
    return ""


def _living(leader: int) -> list[int]:
    """What is left to signal. A negative number is a process group."""
    _, has_children = _reap()
    if sys.platform == "linux":  # where a subreaper with no children has no descendants
        return (_descendants() or [-leader]) if has_children else []
    return [-leader] if _send(-leader, 0) else []


def _descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as stat:
                parent = int(stat.read().rpartition(b")")[2].split()[1])
        except (OSError, IndexError):
            continue  # it has just ended
        children.setdefault(parent, []).append(int(name))
    found = children.pop(os.getpid(), [])
    for pid in found:
        found.extend(children.pop(pid, ()))
    return found


def _send(pid: int, number: int) -> bool:
    try:
        os.kill(pid, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def _tell(channel: int, line: str) -> None:
    try:
        os.write(channel, f"{line}\n".encode())
    except OSError:
        return  # prloop is gone


if __name__ == "__main__":
    main()
