"""What an agent pays besides its calls: the tool list, a wait on the board, and the hooks."""

import json
import random
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.client import CallFailed
from benchmarks.datasets import short_questions
from benchmarks.folders import Folders
from benchmarks.processes import cpu_share
from benchmarks.report import Table, duration, verdict
from benchmarks.speed.timing import Targets, timed
from benchmarks.stores import copy_of, sized_store
from benchmarks.systems.product import ALVEARY

POSTS, RUNS = 20, 7


def measure(folders: Folders, *, write: bool) -> Iterator[Table]:
    table = Targets("agents")
    with copy_of(sized_store(folders, 10_000)) as home:
        _tool_lists(table, home)
        _board(table, home)
        _hooks(table, home, short_questions(folders.data, RUNS))
        table.within(
            "`alveary --help`", median(timed(lambda: ALVEARY.command(home, "--help")) for _ in range(RUNS)), 0.15
        )
    yield table


def _tool_lists(table: Targets, home: Path) -> None:
    for options, limit in (((), 20_000), (("--tools", "core"), 10_000)):
        with ALVEARY.start(home, *options) as client:
            listing = client.request("tools/list", {})
        size, count = listing.compact_bytes, len(listing.result["tools"])
        table.add(f"`tools/list`, {count} tools", f"{size:,} bytes", "", f"at most {limit:,}", verdict(size <= limit))


def _board(table: Targets, home: Path) -> None:
    with ALVEARY.start(home, agent="reader") as reader, ALVEARY.start(home, agent="poster") as poster:
        for client in (reader, poster):
            ALVEARY.search(client, "wait for the warm-up")
        poster.call("say", summary="Starting.")
        cursor, delays, pauses = reader.call("board").data["cursor"], [], random.Random(0)
        for number in range(POSTS):
            waiting = reader.send("board", since=cursor, wait_seconds=25)
            # A random pause, so that posts do not fall in step with any polling.
            time.sleep(pauses.uniform(0.1, 0.3))
            posted = time.perf_counter()
            poster.call("say", summary=f"Message {number}.")
            answer = reader.receive(*waiting).data
            delays.append(time.perf_counter() - posted)
            if answer["count"] != 1:
                raise CallFailed(f"A waiting board returned {answer['count']} messages for one post.")
            cursor = answer["cursor"]
        table.within("From sending a post to another process's `board` returning", median(delays), 0.1)

        waiting = reader.send("board", since=cursor, wait_seconds=25)
        share = cpu_share(reader.process.pid, 5)
        table.add("CPU while `board` waits", f"{share:.1%}", "", "under 2%", verdict(share < 0.02))
        table.note("`ping` while `board` waits", duration(median(reader.call("ping").seconds for _ in range(50))))
        poster.call("say", summary="Done.")
        reader.receive(*waiting)


def _hooks(table: Targets, home: Path, questions: list[str]) -> None:
    for name, event, limit in (("start", "SessionStart", 0.5), ("prompt", "UserPromptSubmit", 0.8)):
        times, outputs = [], []
        for number, question in enumerate(questions):
            given = {"hook_event_name": event, "session_id": f"{name}-{number}", "cwd": str(home), "source": "startup"}
            started = time.perf_counter()
            outputs.append(ALVEARY.command(home, "hook", name, stdin=json.dumps(given | {"prompt": question})))
            times.append(time.perf_counter() - started)
        # A hook hides its failures from the client, so silence could pass for speed.
        if not any("additionalContext" in output for output in outputs):
            raise CallFailed(f"The {name} hook never added anything.")
        table.within(f"The {name} hook, as a whole process", median(times), limit)
