"""The pieces that many replies share."""

from collections.abc import Iterable
from typing import TypeVar, cast

import orjson

from alveary import limits
from alveary.errors import InvalidInput
from alveary.store.records import Memory
from alveary.tools.definition import Json
from alveary.tools.fitting import fit

_ENVELOPE_BYTES = 1_000
_MAY_BE_CUT = ("tags", "title", "value")

Item = TypeVar("Item")


def standing(memory: Memory) -> Json:
    """Whose word a memory is, and where it holds."""
    return {"confirmed": memory.state == "confirmed", "author": memory.author, **project_of(memory)}


def project_of(memory: Memory) -> Json:
    return {"project": memory.project} if memory.project else {}


def within_budget(items: Iterable[Item], budget: int = limits.REPLY_BYTES - _ENVELOPE_BYTES) -> list[Item]:
    """The leading items that fit. The first is cut down if need be, so that paging always moves on."""
    kept: list[Item] = []
    for item in items:
        if (taken := len(orjson.dumps(item)) + 1) > budget:
            return kept or [cast(Item, fit(item, _MAY_BE_CUT, budget)) if isinstance(item, dict) else item]
        budget -= taken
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
