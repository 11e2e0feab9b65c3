"""What a coding agent needs of search, checked on the model-labelled agent set. Packing uses the public sets."""

import argparse
import itertools
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks import agent_set, packing, stores
from benchmarks.agent_set import HALVES, Memory
from benchmarks.client import Client
from benchmarks.datasets import write_lines
from benchmarks.folders import Folders
from benchmarks.report import Table, verdict
from benchmarks.systems.product import ALVEARY, new_store


@dataclass(frozen=True)
class Trial:
    half: str
    passed: bool
    story: str


@dataclass(frozen=True)
class Check:
    title: str
    target: float
    trials: list[Trial]

    def share(self, half: str) -> tuple[int, int]:
        outcomes = [trial.passed for trial in self.trials if trial.half == half]
        return sum(outcomes), len(outcomes)


def finding(_: Folders) -> Iterator[Check]:
    with imported(agent_set.everything()) as home, ALVEARY.start(home) as client:
        yield Check("An identifier, path, version or error code is first", 0.98, ranked(client, "exact", 1))
        yield Check("A name with one typo is first", 0.85, ranked(client, "typo", 1))
        yield Check("A paraphrase with no word in common is in the ten", 0.9, ranked(client, "paraphrase", 10))
        yield Check("The only answer, a year or two old, is in the first three", 1, ranked(client, "old", 3))
        yield Check("The memory of the day, week or month named is first", 0.9, ranked(client, "time", 1))
        yield Check("German, Russian, Chinese or Japanese words are first", 0.9, ranked(client, "language", 1))
        yield Check("Off-topic Russian, Chinese or Japanese returns nothing", 0.9, withheld(client, "noise"))
        yield Check("Off-topic returns nothing, in the agent set", 0.9, withheld(client, "junk"))
        yield Check("A changed fact: the later is first, both imported", 0.9, later_first(client))


def junk(folders: Folders) -> Iterator[Check]:
    memories = agent_set.memories()
    with imported(memories[:: len(memories) // 10][:10]) as home, ALVEARY.start(home) as client:
        yield Check("Off-topic returns nothing, in 10 memories", 0.9, withheld(client, "junk"))
    with ALVEARY.start(stores.agent_store(folders)) as client:
        yield Check("Off-topic returns nothing, in 10,000 coding memories", 0.9, withheld(client, "junk"))
    with ALVEARY.start(stores.sized_store(folders, 10_000)) as client:
        yield Check("Off-topic returns nothing, in 10,000 chat memories", 0.9, withheld(client, "junk-technical"))


def changed(_: Folders) -> Iterator[Check]:
    changes = agent_set.changes()
    earlier = [change.earlier for change in changes]
    with imported(agent_set.memories()) as home, ALVEARY.start(home) as client:
        remember(client, earlier)
        trials = []
        for change in changes:
            reply = client.call("remember", key=change.later["key"], value=change.later["value"])
            similar = [each["key"] for each in reply.data.get("similar", [])]
            trials.append(Trial(change.half, change.earlier["key"] in similar, f"{change.later['value']}: {similar}"))
        yield Check("A changed fact: the write's `similar` names the earlier", 0.9, trials)
        yield Check("A changed fact: the later is first, both noted", 0.9, later_first(client))
    with imported(agent_set.by_time(agent_set.memories() + earlier)) as home, ALVEARY.start(home) as client:
        remember(client, (change.later for change in changes))
        yield Check("A changed fact: a later note is first, the earlier confirmed", 0.9, later_first(client))


def equals(_: Folders) -> Iterator[Check]:
    """The copy that should win is the older one, so recency cannot pass these."""
    changes = agent_set.changes()
    first, second = (
        [{"key": f"{prefix}{number}", "value": change.later["value"]} for number, change in enumerate(changes)]
        for prefix in "ab"
    )

    def first_wins(client: Client) -> list[Trial]:
        return [
            outranks(client, change.half, change.query, winner["key"], loser["key"])
            for change, winner, loser in zip(changes, first, second, strict=True)
        ]

    with imported(first) as home, ALVEARY.start(home) as client:
        remember(client, second)
        yield Check("Between equals, confirmed beats noted", 1, first_wins(client))
    with new_store() as home, in_project(home, "here") as here, in_project(home, "elsewhere") as elsewhere:
        remember(here, first)
        remember(elsewhere, second)
        yield Check("Between equals, this project beats another", 1, first_wins(here))


def ranked(client: Client, check: str, within: int) -> list[Trial]:
    trials = []
    for each in agent_set.queries(check):
        keys = ALVEARY.search(client, each.query).ids
        trials.append(Trial(each.half, each.answer in keys[:within], f"{each.query}: {each.answer} in {keys[:5]}"))
    return trials


def withheld(client: Client, check: str) -> list[Trial]:
    found = ((each, ALVEARY.search(client, each.query).ids) for each in agent_set.queries(check))
    return [Trial(each.half, not keys, f"{each.query}: {keys[:3]}") for each, keys in found]


def later_first(client: Client) -> list[Trial]:
    trials = []
    for change in agent_set.changes():
        keys = ALVEARY.search(client, change.query).ids
        trials.append(Trial(change.half, keys[:1] == [change.later["key"]], f"{change.query}: {keys[:3]}"))
    return trials


def outranks(client: Client, half: str, query: str, winner: str, loser: str) -> Trial:
    pair = [key for key in ALVEARY.search(client, query).ids if key in (winner, loser)]
    return Trial(half, pair[:1] == [winner], f"{query}: {pair}")


def remember(client: Client, memories: Iterable[Memory]) -> None:
    for memory in memories:
        ALVEARY.write(client, memory["key"], memory["value"])


@contextmanager
def imported(memories: list[Memory]) -> Iterator[Path]:
    with new_store() as home:
        ALVEARY.command(home, "import", write_lines(home / "memories.jsonl", memories))
        yield home


def in_project(home: Path, name: str) -> Client:
    subprocess.run(["git", "init", "--quiet", home / name], check=True)
    return ALVEARY.start(home, "--project", home / name)


PARTS: dict[str, Callable[[Folders], Iterator[Check]]] = {
    "finding": finding,
    "changed": changed,
    "equals": equals,
    "junk": junk,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--part", action="append", choices=[*PARTS, "packing"], help="only this part")
    parser.add_argument("--failures", action="store_true", help="print the failed queries of the tune half")


def run(folders: Folders, options: argparse.Namespace) -> None:
    parts = options.part or [*PARTS, "packing"]
    table = Table("behaviour", ["Check", "Tune half", "Report half", "Target", "Result"])
    for check in itertools.chain.from_iterable(PARTS[name](folders) for name in parts if name in PARTS):
        shares = [check.share(half) for half in HALVES]
        passed, total = check.share("report")
        cells = [f"{good / count:.0%} of {count}" for good, count in shares]
        table.add(check.title, *cells, f"{check.target:.0%}", verdict(passed / total >= check.target))
        for trial in check.trials if options.failures else ():
            if trial.half == "tune" and not trial.passed:
                print(f"{check.title} | {trial.story}")
    if table.rows:
        table.publish(write=options.write and set(PARTS) <= set(parts))
    if "packing" in parts:
        packing.measure(folders).publish(write=options.write)
