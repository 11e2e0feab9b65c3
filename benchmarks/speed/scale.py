"""How search, start-up and memory grow from 10,000 memories to a million."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks.bulk import COMMON_TAG, RARE_TAG
from benchmarks.client import Client
from benchmarks.datasets import short_questions
from benchmarks.folders import Folders
from benchmarks.processes import resident_mib
from benchmarks.report import Table, duration, verdict
from benchmarks.speed.floors import bare_server, beside_floor
from benchmarks.speed.timing import Targets, in_turns
from benchmarks.stores import sized_store
from benchmarks.systems.product import ALVEARY, new_store

TIMES_THE_FLOOR = {10_000: 3, 100_000: 6, 1_000_000: 30}
FILTERS = {"a tag on 1%": RARE_TAG, "a tag on 50%": COMMON_TAG}


def measure(folders: Folders, *, write: bool) -> Iterator[Table]:
    table, questions = Targets("scale"), short_questions(folders.data, 150)
    homes = {count: sized_store(folders, count) for count in TIMES_THE_FLOOR}
    resident = {}
    for count, home in homes.items():
        with ALVEARY.start(home) as client:
            client.request("tools/list", {})
            _search(client, [], "What did they talk about?")
            first = perf_counter() - client.started
            _searches(table, client, count, questions)
            resident[count] = resident_mib(client.process.pid)
        table.note(f"Start to first result at {count:,}; memory", f"{duration(first)}; {resident[count]:,.0f} MiB")
    growth = max((resident[more] - resident[fewer]) * 2**20 / (more - fewer) for fewer, more in pairwise(resident))
    table.add("Memory for each further memory", f"{growth:,.0f} bytes", "", "at most 1,000", verdict(growth <= 1000))
    _start_ups(table, {count: homes[count] for count in (min(homes), max(homes))})
    yield table


def _searches(table: Targets, client: Client, count: int, questions: list[str]) -> None:
    filtered = {name: partial(_search, client, [tag]) for name, tag in FILTERS.items()}
    floor, times = beside_floor({"plain": partial(_search, client, []), **filtered}, questions)
    plain = median(times["plain"])
    table.at_most(f"Search at {count:,}", plain, TIMES_THE_FLOOR[count], "the floor", floor)
    for name in FILTERS:
        table.at_most(f"Search at {count:,}, {name}", median(times[name]), 1, "no filter", plain)


def _search(client: Client, tags: list[str], query: str) -> float:
    return client.call("search_memories", query=query, **({"filter_tags": tags} if tags else {})).seconds


def _start_ups(table: Targets, homes: dict[int, Path]) -> None:
    def to_tool_list(home: Path | None, _: int) -> float:
        with new_store() as empty, ALVEARY.start(home) if home else bare_server(empty) as client:
            client.request("tools/list", {})
            return perf_counter() - client.started

    starts = {f"Start to `tools/list` at {count:,}": partial(to_tool_list, home) for count, home in homes.items()}
    times = in_turns({"bare": partial(to_tool_list, None), **starts}, range(5))
    for name in starts:
        table.at_most(name, median(times[name]), 1.25, "a bare server", median(times["bare"]))
