"""Fields of loosely typed records."""

import json
import re
from collections.abc import Mapping
from typing import Any, TypeAlias

from alveary import limits
from alveary.formats.faults import BadRecord
from alveary.text import plural, quoted

Fields: TypeAlias = Mapping[str, Any]

_TAG_SEPARATOR = re.compile(r"[,;|]|\s(?=#\w)")
_TAGS_NAMED = 10


def text_of(fields: Fields, name: str) -> str:
    """A missing or null field is empty, and a number is its digits."""
    value = fields.get(name)
    if value is not None and not _is_scalar(value):
        raise BadRecord(f"'{name}' must be text.")
    return "" if value is None else str(value)


def list_of(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part.strip("\n").rstrip() for part in parts if part.strip())


def split_tags(spelled: object) -> list[str]:
    """From a list, a JSON list in a string, or a string with separators."""
    if isinstance(spelled, str):
        spelled = _json_list(spelled) or _TAG_SEPARATOR.split(spelled.strip().removesuffix("[]"))
    return [str(tag) for tag in list_of(spelled) if _is_scalar(tag)]


def read_tags(spelled: object, warnings: list[str]) -> list[str]:
    """The tags that fit the limits. A warning names the others."""
    if not spelled:
        return []
    tags = dict.fromkeys(filter(None, (tag.strip().removeprefix("#").strip() for tag in split_tags(spelled))))
    kept = [tag for tag in tags if len(tag) <= limits.TAG_CHARS][: limits.TAG_COUNT]
    if left_out := [tag for tag in tags if tag not in kept]:
        names = ", ".join(quoted(tag, 20) for tag in left_out[:_TAGS_NAMED]) + (", …" * (len(left_out) > _TAGS_NAMED))
        warnings.append(
            f"Left out {plural(len(left_out), 'tag')}, past the limit of {limits.TAG_COUNT} tags "
            f"of {limits.TAG_CHARS} characters: {names}."
        )
    return kept


def _is_scalar(value: object) -> bool:
    return type(value) in (str, int, float)


def _json_list(text: str) -> list[Any] | None:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, list) else None
