"""What a capsule may hold."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from alveary import limits
from alveary.errors import InvalidInput
from alveary.services import validation
from alveary.services.credentials import refuse_credentials
from alveary.text import check_text, quoted

_TEXTS = {"goal": limits.FIELD_CHARS, "done": limits.FIELD_CHARS, "next": limits.FIELD_CHARS}
_TEXTS["handoff_to"] = limits.LABEL_CHARS
_LISTS = ("blockers", "refuted", "do_not")
_FIELDS = ("version", *_TEXTS, *_LISTS, "receipts", "ttl_days")
_SET_BY_SERVER = ("written_by", "written_at")
_VERSIONS = ("1", "1.0", "v1")
_DEFAULT_DAYS = 90


def clean(given: Mapping[str, Any]) -> dict[str, Any]:
    """The capsule as it is stored: blank texts are left out, and every list is there."""
    if unknown := [name for name in given if name not in _FIELDS + _SET_BY_SERVER]:
        names = ", ".join(quoted(name, 64) for name in unknown[:10])
        raise InvalidInput(f"Unknown capsule field {names}. A capsule takes: {', '.join(_FIELDS)}.")
    if str(given.get("version")).strip().lower() not in _VERSIONS:
        raise InvalidInput("A capsule needs 'version', and it must be \"1\".")
    texts = {name: text for name, most in _TEXTS.items() if (text := _text(name, given.get(name), most))}
    lists = {name: _items(name, given.get(name)) for name in (*_LISTS, "receipts")}
    for name in _LISTS:
        check_text(f"The capsule's '{name}'", "".join(lists[name]), limits.FIELD_CHARS)
    validation.check_references("receipts", lists["receipts"])
    refuse_credentials(*texts.values(), *(item for items in lists.values() for item in items))
    return {"version": "1", **texts, **lists, "ttl_days": _days(given.get("ttl_days"))}


def _text(name: str, value: Any, most: int) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise InvalidInput(f"The capsule's '{name}' must be text.")
    check_text(f"The capsule's '{name}'", value, most)
    return value if value.strip() else None


def _items(name: str, value: Any) -> list[str]:
    """Prose is one item, commas and all, unless it spells a JSON list of strings."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            if _is_strings(parsed := json.loads(value)):
                return _items(name, parsed)
        value = [value]
    if value is not None and not _is_strings(value):
        raise InvalidInput(f"The capsule's '{name}' must be text or a list of strings.")
    return [item for item in value or () if item.strip()]


def _is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _days(value: Any) -> int:
    if value in (None, ""):
        return _DEFAULT_DAYS
    with suppress(ValueError):
        if 1 <= (days := int(str(value).removesuffix(".0"))) <= limits.CAPSULE_DAYS:
            return days
    raise InvalidInput(f"The capsule's 'ttl_days' must be a whole number from 1 to {limits.CAPSULE_DAYS:,}.")
