"""Tools and commands on one value of 10 MiB, the most that is allowed, while its passages are still being embedded."""

import base64
import random
from collections.abc import Iterator

from alveary.limits import VALUE_BYTES
from benchmarks.datasets import datasets
from benchmarks.folders import Folders
from benchmarks.processes import resident_mib
from benchmarks.report import Table, duration
from benchmarks.speed.commands import Command, seconds_for
from benchmarks.speed.tools import SMALL, Stopwatch
from benchmarks.stores import copy_of, sized_store
from benchmarks.systems.product import ALVEARY

QUERY = "How do I hash passwords in Flask?"


def measure(folders: Folders, *, write: bool) -> Iterator[Table]:
    prose = "\n\n".join(text for dataset in datasets(folders.data, ["long"]) for text in dataset.memories().values())
    value = (prose.encode("ascii", "ignore") * 3)[: VALUE_BYTES - 100].decode()
    table = Table("large-value", ["On a 10 MiB value", "Time"])
    with copy_of(sized_store(folders, SMALL)) as home:
        with ALVEARY.start(home) as client:
            ALVEARY.search(client, QUERY)
            call = Stopwatch(client)
            _tools(call, value)
            resident = resident_mib(client.process.pid)
        for label, (seconds,) in call.times.items():
            table.add(call.title(label), duration(seconds))
        table.add("Resident memory after those", f"{resident:.0f} MiB")
        commands: list[Command] = [
            ("show", "large"),
            ("search", QUERY),
            ("list",),
            ("history", "large"),
            ("review", "--json"),
            ("export", home / "export.jsonl"),
            ("redact", "large", "--yes"),
        ]
        for command in commands:
            table.add(f"`alveary {command[0]}`", duration(seconds_for(home, command)))
    yield table


def _tools(call: Stopwatch, value: str) -> None:
    call("remember", key="large", value=value, tags=["large"])
    call("recall, its first part", key="large")
    call("recall, a part in the middle", key="large", offset=len(value) // 2)
    call("search_memories, the first", query=QUERY)
    call("search_memories, the next", query="What did I say about my budget?")
    call("pack_context", topic=QUERY)
    call("summarize_context", topic="large")
    call("relate_memories", key="large")
    call("list_memories")
    call("get_context")
    call("remember, with a line added", key="large", value=f"{value}\nOne more line.")
    (earlier,) = call("memory_history", key="large").data["versions"]
    call("restore_memory", key="large", version_timestamp=earlier["version_timestamp"])
    call("forget", key="large")
    call("manage, restore", action="restore", id="large")
    call("propose", content=f"Proposed: {value}")
    blob = base64.b64encode(random.Random(0).randbytes(VALUE_BYTES)).decode()
    call("remember_blob", key="blob", data=blob, content_type="application/octet-stream")
    call("recall, a blob's first part", key="blob")
    call("redact_memory, the blob", key="blob")
