"""How many cores this process may really use."""

import math
import os
from pathlib import Path


def usable_cores(cpu_max: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    """The cores it may be scheduled on, or its container's CPU limit if that is lower."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quota, period = cpu_max.read_text().split() if cpu_max.exists() else ("max", "1")
    limit = math.inf if quota == "max" else math.ceil(int(quota) / int(period))
    return int(min(cores or 1, limit))
