"""Runs a command, and writes its wall time, processor time, peak memory and exit code to a file.

A child's peak memory starts at its parent's size, so this parent imports next to nothing.
"""

import os
import sys
import time

result_file, *command = sys.argv[1:]
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
seconds = time.perf_counter() - started
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
figures = (seconds, usage.ru_utime + usage.ru_stime, peak, os.waitstatus_to_exitcode(status))
with open(result_file, "w") as file:  # noqa: PTH123
    print(*figures, file=file)
