"""What a process costs: its memory and its CPU time, children included."""

import time

import psutil


def resident_mib(pid: int) -> float:
    return sum(process.memory_info().rss for process in _family(pid)) / 2**20


def cpu_seconds(pid: int) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in _family(pid))


def cpu_share(pid: int, seconds: float) -> float:
    """The share of one core that the process uses over the next `seconds`."""
    before = cpu_seconds(pid)
    time.sleep(seconds)
    return (cpu_seconds(pid) - before) / seconds


def wait_until_idle(pid: int) -> None:
    """Return once background work is over. A process that is only short of CPU is not asleep."""
    while cpu_share(pid, 1.0) > 0.02 or psutil.Process(pid).status() == psutil.STATUS_RUNNING:
        pass


def _family(pid: int) -> list[psutil.Process]:
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]
