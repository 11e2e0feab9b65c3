"""Every command that does its job and exits, as a whole process, on a small store and a large one."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.bulk import RARE_TAG
from benchmarks.datasets import write_lines
from benchmarks.folders import Folders
from benchmarks.report import Table, duration
from benchmarks.speed.timing import timed
from benchmarks.speed.tools import LARGE, SMALL
from benchmarks.stores import copy_of, sized_store
from benchmarks.systems.product import ALVEARY

Command = tuple[str | Path, ...]


def measure(folders: Folders, *, write: bool) -> Iterator[Table]:
    columns = []
    for count in (SMALL, LARGE):
        with copy_of(sized_store(folders, count)) as home:
            columns.append({label: seconds_for(home, command) for label, command in _commands(home)})
    table = Table("commands", ["Command", f"At {SMALL:,}", f"At {LARGE:,}"])
    for label in columns[0]:
        table.add(f"`{label}`", *(duration(column[label]) for column in columns))
    yield table


def seconds_for(home: Path, command: Command) -> float:
    return timed(lambda: ALVEARY.command(home, *command))


def _commands(home: Path) -> Iterator[tuple[str, Command]]:
    with ALVEARY.start(home) as client:
        good, bad = (client.call("propose", content=f"The build takes {n} minutes.").data["id"] for n in (5, 50))
        client.call("remember", key="mistake", value="The tests are optional.")
    commands: list[Command] = [
        ("add", "We deploy on Tuesdays.", "--key", "deploys"),
        ("search", "Who adopted a puppy?"),
        ("show", "m500"),
        ("list",),
        ("edit", "deploys", "We deploy on Thursdays."),
        ("history", "deploys"),
        ("forget", "deploys"),
        ("trash",),
        ("restore", "deploys"),
        ("review", "--json"),
        ("approve", good, "--yes"),
        ("reject", bad),
        ("agent",),
        ("vault",),
        ("activity",),
        ("undo", "--agent", "bench", "--since", "1h", "--yes"),
        ("say", "Please pause."),
        ("board",),
        ("fleet",),
        ("import", write_lines(home / "one.jsonl", [{"key": "imported", "value": "One more memory."}])),
        ("export", home / "export.jsonl"),
        ("backup",),
        ("doctor",),
        ("redact", "deploys", "--yes"),
    ]
    yield from ((str(command[0]), command) for command in commands)
    yield "forget --tag", ("forget", "--tag", RARE_TAG)
    yield "trash --empty", ("trash", "--empty", "--yes")
