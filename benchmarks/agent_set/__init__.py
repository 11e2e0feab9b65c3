"""What coding agents store, for six invented projects. A model wrote and labelled all of it.

`memories.jsonl` holds the memories, and `changes.jsonl` pairs in which a later fact contradicts an earlier one.
In `queries.jsonl` each query names its check and the key that answers it, or null if nothing should.
Tune on the `tune` half only: the benchmarks page gives the `report` half.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.datasets import read_lines

HALVES = ("tune", "report")
_FOLDER = Path(__file__).parent
_DAYS_AGO = {"today": 0, "yesterday": 1, "last week": 7}

Memory = dict[str, Any]
"""A line of the plain import format."""


@dataclass(frozen=True)
class Query:
    check: str
    half: str
    query: str
    answer: str | None


@dataclass(frozen=True)
class Change:
    half: str
    query: str
    earlier: Memory
    later: Memory


def memories() -> list[Memory]:
    """The memories that nothing contradicts, oldest first."""
    return by_time([_dated(row) for row in read_lines(_FOLDER / "memories.jsonl")])


def changes() -> list[Change]:
    rows = read_lines(_FOLDER / "changes.jsonl")
    return [Change(row["half"], row["query"], _dated(row["earlier"]), _dated(row["later"])) for row in rows]


def everything() -> list[Memory]:
    """The memories and both sides of each change, oldest first."""
    return by_time(memories() + [side for change in changes() for side in (change.earlier, change.later)])


def queries(check: str) -> list[Query]:
    return [Query(**row) for row in read_lines(_FOLDER / "queries.jsonl") if row["check"] == check]


def by_time(rows: list[Memory]) -> list[Memory]:
    return sorted(rows, key=lambda row: row["created_at"])


def _dated(row: dict[str, Any]) -> Memory:
    created = _moment(row["when"], datetime.now(UTC).replace(microsecond=0))
    return {"key": row["key"], "value": row["value"], "tags": row.get("tags", []), "created_at": created.isoformat()}


def _moment(when: str, now: datetime) -> datetime:
    """Times hang from the day of the run, so that "yesterday" and "in March" keep their answers."""
    if when in _DAYS_AGO:
        return now - timedelta(days=_DAYS_AGO[when])
    if days := re.fullmatch(r"(\d+) days ago", when):
        return now - timedelta(days=int(days[1]))
    if re.fullmatch(r"\d\d-\d\d", when):
        noons = (datetime.fromisoformat(f"{year}-{when}T12:00Z") for year in (now.year, now.year - 1))
        return next(noon for noon in noons if noon < now)
    return datetime.fromisoformat(f"{when}T12:00Z")
