"""Every tool, on a small store and a large one."""

import base64
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median
from typing import Any

from benchmarks.bulk import COMMON_TAG, RARE_TAG, key_of
from benchmarks.client import Client, Reply
from benchmarks.datasets import short_questions
from benchmarks.folders import Folders
from benchmarks.report import Table, duration, verdict
from benchmarks.speed.floors import bare_server, commit_seconds
from benchmarks.stores import copy_of, sized_store
from benchmarks.systems.product import ALVEARY, new_store

SMALL, LARGE = 1_000, 100_000
ROUNDS, REPEATS, ERASURES = 30, 10, 2
QUICK = {"recall, by key": 0, "memory_history": 0, "list_memories": 0, "list_memories, by tag": 0}
QUICK |= {"get_context": 0, "board": 0, "resume_session": 1}
"""The calls that have a target, each with the commits that it is allowed."""
FLAT = 1.25
"""How many times as long a call may take on the large store, and still count as flat."""


class Stopwatch:
    """Calls tools, and keeps their times by label. A label starts with the tool's name."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.times: dict[str, list[float]] = defaultdict(list)

    def __call__(self, label: str, /, **arguments: Any) -> Reply:
        reply = self.client.call(label.partition(",")[0], **arguments)
        self.times[label].append(reply.seconds)
        return reply

    @staticmethod
    def title(label: str) -> str:
        tool, comma, variant = label.partition(",")
        return f"`{tool}`{comma}{variant}"


def measure(folders: Folders, *, write: bool) -> Iterator[Table]:
    with ExitStack() as stack:
        folder = stack.enter_context(new_store())
        bare = Stopwatch(stack.enter_context(bare_server(folder)))
        homes = [stack.enter_context(copy_of(sized_store(folders, count))) for count in (SMALL, LARGE)]
        small, large = (Stopwatch(stack.enter_context(ALVEARY.start(home))) for home in homes)
        for number, question in enumerate(short_questions(folders.data, ROUNDS)):
            for _ in range(REPEATS):
                bare("ping")
            for call in (small, large):
                _searching(call, number, question)
                _writing(call, number)
                _together(call, number)
                _reading(call, number)
        for call in (small, large):
            for number in range(ERASURES):
                call("redact_memory", key=f"note-{number}")
        offered = {tool["name"] for tool in small.client.request("tools/list", {}).result["tools"]}
        if untimed := offered - {label.partition(",")[0] for label in small.times}:
            raise SystemExit(f"These tools are not timed: {', '.join(sorted(untimed))}.")
        yield _table(small, large, median(bare.times["ping"]), commit_seconds(folder))


def _searching(call: Stopwatch, number: int, question: str) -> None:
    call("search_memories", query=question)
    call("recall, by query", query=question)
    call("relate_memories", key=key_of(number))
    call("pack_context", topic=question)
    call("summarize_context, a topic", topic=question)
    call("summarize_context, a tag", topic=RARE_TAG)


def _reading(call: Stopwatch, number: int) -> None:
    """Each several times running, as the bare round trip is timed."""
    for repeat in range(REPEATS):
        call("recall, by key", key=key_of(number * REPEATS + repeat))
    reads: dict[str, dict[str, str]] = {label: {} for label in ("ping", "list_memories", "list_tags", "get_context")}
    reads |= {"list_memories, by tag": {"tag": COMMON_TAG}, "memory_history": {"key": f"note-{number}"}, "board": {}}
    for label, arguments in reads.items():
        for _ in range(REPEATS):
            call(label, **arguments)


def _writing(call: Stopwatch, number: int) -> None:
    key = f"note-{number}"
    call("remember", key=key, value=f"Service {number} is deployed from the release branch.")
    call("remember, an update", key=key, value=f"Service {number} is deployed from a signed tag.")
    (earlier,) = call("memory_history", key=key).data["versions"]
    call("restore_memory", key=key, version_timestamp=earlier["version_timestamp"])
    call("remember_if_absent", key=f"lock-{number}", value=f"Held for job {number}.", tags=["lock"])
    call("forget_all", tag="lock")
    data = base64.b64encode(bytes([number]) * 10_000).decode()
    call("remember_blob", key=f"blob-{number}", data=data, content_type="application/octet-stream")
    call("forget", key=f"blob-{number}")
    proposal = call("propose", content=f"The nightly job {number} runs at three.").data["id"]
    call("manage, list_pending", action="list_pending")
    call("manage, get_by_id", action="get_by_id", id=proposal)


def _together(call: Stopwatch, number: int) -> None:
    capsule = {"version": "1", "goal": f"Ship part {number}", "next": "Run the tests", "refuted": [f"Idea {number}"]}
    call("say", summary=f"Part {number} is ready for review.")
    call("resume_session")
    call("leave_hive_note", capsule=capsule)
    call("close_session", capsule=capsule)
    fleet = call("create_fleet", name=f"fleet-{number}").data["fleet_id"]
    invite = call("rotate_fleet_invite", fleet_id=fleet).data["invite_token"]
    call("join_fleet", invite_token=invite, agent_id="worker")
    call("leave_fleet", fleet_id=fleet, agent_id="worker")


def _table(small: Stopwatch, large: Stopwatch, trip: float, commit: float) -> Table:
    table = Table("tools", ["Call", f"At {SMALL:,}", f"At {LARGE:,}", "Target", "Result"])
    table.add("A bare round trip; one commit", f"{duration(trip)}; {duration(commit)}", "", "", "")
    for label in sorted(small.times, key=lambda label: (label not in QUICK, label)):
        few, many = median(small.times[label]), median(large.times[label])
        target = ["", ""]
        if label in QUICK:
            limit = 3 * trip + 0.001 + QUICK[label] * commit
            target = [f"at most {duration(limit)}, flat", verdict(max(few, many) <= limit and many <= FLAT * few)]
        table.add(Stopwatch.title(label), duration(few), duration(many), *target)
    return table
