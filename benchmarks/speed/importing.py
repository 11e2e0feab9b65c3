"""The rate of `alveary import` beside the bare model's, and whether its memory stays flat."""

import itertools
import time
from collections.abc import Iterator
from contextlib import suppress
from subprocess import DEVNULL

import psutil

from benchmarks.client import CallFailed
from benchmarks.datasets import filler, short_texts
from benchmarks.folders import Folders
from benchmarks.report import Table, verdict
from benchmarks.speed.floors import batch_rate
from benchmarks.speed.timing import Targets
from benchmarks.stores import import_file
from benchmarks.systems.product import ALVEARY, PROGRAM, new_store

FEW, MANY = 2_500, 10_000
FLAT = 1.15


def measure(folders: Folders, *, write: bool) -> Iterator[Table]:
    texts = short_texts(folders.data)
    bare = batch_rate(list(itertools.islice(filler(texts), 0, MANY, 5)))
    (_, low), (seconds, high) = _import(texts, FEW), _import(texts, MANY)
    rate, table = MANY / seconds, Targets("import")
    table.add(
        f"Importing {MANY:,}, as a whole process",
        f"{rate:,.0f} a second",
        f"{rate / bare:.0%} of the bare model's {bare:,.0f}",
        "at least 80%",
        verdict(rate >= 0.8 * bare),
    )
    against = f"{high / low:.2f} × that for {FEW:,}"
    table.add("Its peak memory", f"{high:.0f} MiB", against, f"flat (at most {FLAT} ×)", verdict(high <= FLAT * low))
    yield table


def _import(texts: list[str], count: int) -> tuple[float, float]:
    """Seconds, and the peak of resident MiB."""
    with new_store() as home:
        command = [str(PROGRAM), "import", str(import_file(home, texts, count))]
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(command, env=ALVEARY.environment(home), stdin=DEVNULL, stdout=DEVNULL)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        if process.returncode:
            raise CallFailed("alveary import failed.")
        return time.perf_counter() - started, peak / 2**20
