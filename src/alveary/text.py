"""Show stored text inside our own, so that it cannot pass for ours."""

import re

from alveary.errors import InvalidInput

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out what would steer a terminal, reorder a line or fail to encode. Tabs and line breaks stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def quoted(name: str, most: int = 512) -> str:
    return f"'{one_line(name[:most])}{'…' if len(name) > most else ''}'"


def excerpt(text: str, most: int) -> str:
    """The start of a text on one line, ending in an ellipsis if there is more."""
    flat = " ".join(text[: most * 4].split())
    return flat if len(flat) <= most and len(text) <= most * 4 else flat[: most - 1].rstrip() + "…"


def plural(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def check_text(what: str, text: str, most: int | None = None) -> None:
    """Refuse text that is too long, or that some database could not give back exactly."""
    if most is not None and len(text) > most:
        raise InvalidInput(f"{what} has {len(text):,} characters, and the limit is {most:,}. Shorten it.")
    if "\0" in text:
        raise InvalidInput(f"{what} holds a NUL character. Remove it; binary data can be stored as a blob.")
    if not text.isascii() and _SURROGATE.search(text):
        raise InvalidInput(f"{what} holds half of a surrogate pair, which is not valid Unicode. Remove it.")
