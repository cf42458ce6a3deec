"""How many threads a model should use."""

import os
from pathlib import Path

import psutil


def physical_cores() -> int:
    """More threads than cores make a model many times slower, since each spins while it waits."""
    cores = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    try:
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
    except OSError, ValueError:  # Not in a container with a CPU limit.
        return cores
    return max(1, min(cores, quota // period))
