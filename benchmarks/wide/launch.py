"""Run Python with these arguments, and print its CPU seconds and peak MB.

A process inherits its parent's peak memory, so the parent must be as small as this one.
"""

import os
import sys

pid = os.posix_spawn(sys.executable, [sys.executable, *sys.argv[1:]], os.environ)
_, status, usage = os.wait4(pid, 0)
print("\n", usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
sys.exit(os.waitstatus_to_exitcode(status))
