"""Alveary and the peers side by side at 10,000 memories: search, write, start-up and memory."""

import itertools
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

from benchmarks import chart
from benchmarks.client import CallFailed, Client
from benchmarks.datasets import filler, short_questions, short_texts
from benchmarks.folders import Folders
from benchmarks.peers import TIMED_SIZE, timed_peers
from benchmarks.processes import cpu_share, resident_mib
from benchmarks.report import Table, duration, verdict
from benchmarks.speed.floors import beside_floor
from benchmarks.speed.timing import Targets, in_turns
from benchmarks.stores import copy_of, sized_store
from benchmarks.systems.base import System
from benchmarks.systems.product import ALVEARY

SEARCHES, PEER_SEARCHES, WRITES, STARTS = 500, 100, 50, 5
IDLE_SECONDS = 5


@dataclass
class Rival:
    system: System
    home: Path
    client: Client = field(init=False)
    figures: dict[str, float] = field(default_factory=dict)

    def search(self, query: str) -> float:
        """In the system's first mode, which is its best for recall."""
        return self.system.search(self.client, query, self.system.modes[0]).reply.seconds

    def write(self, numbered: tuple[int, str]) -> float:
        written = self.system.write(self.client, f"new-{numbered[0]}", numbered[1])
        if written is None:
            raise CallFailed(f"{self.system.name} refused a new text as a repeat.")
        return written.reply.seconds

    def first_search(self, query: str) -> float:
        with self.system.start(self.home) as self.client:
            listing = self.client.request("tools/list", {})
            self.search(query)
            seconds = perf_counter() - self.client.started
        self.figures["tool bytes"] = listing.compact_bytes
        return seconds


def measure(folders: Folders, *, write: bool) -> Iterator[Table]:
    questions = short_questions(folders.data, SEARCHES)
    fresh = list(enumerate(itertools.islice(filler(short_texts(folders.data)), TIMED_SIZE, TIMED_SIZE + 2 * WRITES)))
    table = Targets("speed")
    with ExitStack() as stack:
        ours = Rival(ALVEARY, stack.enter_context(copy_of(sized_store(folders, TIMED_SIZE))))
        peers = [
            Rival(peer, stack.enter_context(copy_of(folders.store(peer.name, str(TIMED_SIZE)))))
            for peer in timed_peers(folders)
        ]
        rivals = [ours, *peers]
        _record(rivals, "start", in_turns({r.system.name: r.first_search for r in rivals}, questions[:STARTS]))
        for rival in rivals:
            rival.client = stack.enter_context(rival.system.start(rival.home))
            rival.search("What did they talk about?")

        _against_floor(table, ours, questions)
        _record(rivals, "search", in_turns({r.system.name: r.search for r in rivals}, questions[:PEER_SEARCHES]))
        table.as_fast("Search, in turns with the peers", ours.figures["search"], 5, _figures(peers, "search"))
        _after_another_write(table, ours, questions, fresh[WRITES:])
        _record(rivals, "write", in_turns({r.system.name: r.write for r in rivals}, fresh[:WRITES]))
        table.as_fast("`remember`", ours.figures["write"], 4, _figures(peers, "write"))
        _require_searchable(ours)
        for rival in rivals:
            rival.figures["memory"] = resident_mib(rival.client.process.pid)
        _against_best_peer(table, ours, peers)
        idle = cpu_share(ours.client.process.pid, IDLE_SECONDS)
        table.add(f"CPU over {IDLE_SECONDS} idle seconds", f"{idle:.1%}", "", "none", verdict(idle == 0))
    yield table
    yield _side_by_side(rivals)
    if write:
        panels = {"Search, ms": ("search", 1000), "Write, ms": ("write", 1000), "Resident memory, MiB": ("memory", 1)}
        chart.update(folders, "speed", {title: _figures(rivals, *source) for title, source in panels.items()})


def _against_floor(table: Targets, ours: Rival, questions: list[str]) -> None:
    floor, times = beside_floor({"search": ours.search}, questions)
    search = median(times["search"])
    table.note("The floor: a bare round trip and one embedding", duration(floor))
    table.at_most("Search", search, 3, "the floor", floor)
    table.at_most("Search, 99th percentile", quantiles(times["search"], n=100)[-1], 4, "the median", search)


def _after_another_write(table: Targets, ours: Rival, questions: list[str], fresh: list[tuple[int, str]]) -> None:
    with ALVEARY.start(ours.home, agent="other") as other:
        ALVEARY.search(other, questions[0])

        def disturbed(at: int) -> float:
            ALVEARY.write(other, f"other-{at}", fresh[at][1])
            return ours.search(questions[at])

        times = in_turns({"quiet": lambda at: ours.search(questions[at]), "after": disturbed}, range(len(fresh)))
    table.at_most("Search after another's write", median(times["after"]), 1.5, "a quiet one", median(times["quiet"]))


def _require_searchable(ours: Rival) -> None:
    """With no word in common, so only a vector made within the write can find it."""
    ALVEARY.write(ours.client, "probe", "The zeppelin is moored inside the hangar.")
    if "probe" not in ALVEARY.search(ours.client, "airship parked").ids:
        raise CallFailed("A memory could not be found by meaning when its write had returned.")


def _against_best_peer(table: Targets, ours: Rival, peers: list[Rival]) -> None:
    if not peers:
        return
    quickest = min(peers, key=lambda peer: peer.figures["start"])
    table.at_most("Start to first result", ours.figures["start"], 0.9, quickest.system.name, quickest.figures["start"])
    leanest = min(peers, key=lambda peer: peer.figures["memory"])
    ratio = ours.figures["memory"] / leanest.figures["memory"]
    figure, against = f"{ours.figures['memory']:.0f} MiB", f"{ratio:.2f} × {leanest.system.name}"
    table.add("Resident memory", figure, against, "at most 0.75 ×", verdict(ratio <= 0.75))


def _side_by_side(rivals: list[Rival]) -> Table:
    table = Table("rivals", ["System", "Search", "Write", "Start to first result", "Resident memory", "`tools/list`"])
    for rival in rivals:
        times = (duration(rival.figures[name]) for name in ("search", "write", "start"))
        sizes = f"{rival.figures['memory']:.0f} MiB", f"{rival.figures['tool bytes']:,} bytes"
        table.add(f"{rival.system.name}, {rival.system.modes[0]}", *times, *sizes)
    return table


def _record(rivals: list[Rival], name: str, times: dict[str, list[float]]) -> None:
    for rival in rivals:
        rival.figures[name] = median(times[rival.system.name])


def _figures(rivals: list[Rival], name: str, scale: float = 1) -> dict[str, float]:
    return {rival.system.name: rival.figures[name] * scale for rival in rivals}
