"""The pieces that many replies share."""

from collections.abc import Iterable
from typing import TypeVar

import orjson

from alveary import limits
from alveary.errors import InvalidInput
from alveary.store.records import Memory
from alveary.tools.definition import Json

_ENVELOPE_BYTES = 1_000

Item = TypeVar("Item")


def standing(memory: Memory) -> Json:
    """Whose word a memory is, and where it holds."""
    marks = {"confirmed": memory.state == "confirmed", "author": memory.author}
    return marks | {"project": memory.project} if memory.project else marks


def within_budget(items: Iterable[Item], budget: int = limits.REPLY_BYTES - _ENVELOPE_BYTES) -> list[Item]:
    """The leading items that fit, and at least one, so that paging always moves on."""
    kept: list[Item] = []
    for item in items:
        budget -= len(orjson.dumps(item)) + 1
        if budget < 0 and kept:
            break
        kept.append(item)
    return kept


def write_cursor(position: int) -> str:
    return f"c{position:x}"


def read_cursor(cursor: str | None) -> int | None:
    if cursor is None:
        return None
    digits = cursor.removeprefix("c")
    if cursor == digits or not 0 < len(digits) < 16 or digits.strip("0123456789abcdef"):
        raise InvalidInput("That cursor is not one of ours. Send next_cursor as you got it, or leave it out.")
    return int(digits, 16)
