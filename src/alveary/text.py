"""Show stored text inside our own, so that it cannot pass for ours."""

import re

from alveary.errors import InvalidInput

_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff"
# A model reads these and a person sees nothing, so they could carry an instruction past an approval.
_INVISIBLE = "\u200b-\u200f\u2060-\u2064\u206a-\u206f\ufe00-\ufe0f\ufeff\U000e0000-\U000e007f\U000e0100-\U000e01ef"
_UNPRINTABLE = re.compile(f"[{_CONTROLS}{_INVISIBLE}]+")
_FLAG_TAGS = ("".join(chr(0xE0000 + ord(letter)) for letter in f"gb{land}\x7f") for land in ("eng", "sct", "wls"))
_SPELLING = re.compile(
    "(?<=[^\x00-\x7f])(?:\ufe0f\u200d|[\u200c\u200d\ufe00-\ufe0f])"  # in an emoji, or in Persian and Indic words
    "|[\u200c\u200d](?=[^\x00-\x7f])"
    "|[\u200e\u200f]"  # one mark of direction
    "|\ufe0f(?=\u20e3)"  # a keycap
    "|(?<=[\u0e00-\u109f\u1780-\u17ff])\u200b"  # the end of a word in Thai, Lao, Tibetan, Burmese and Khmer
    "|(?<=[\u3400-\u9fff\U00020000-\U0003ffff])[\U000e0100-\U000e01ef]"  # a variant of an ideograph
    f"|(?<=\U0001f3f4)(?:{'|'.join(_FLAG_TAGS)})"
)
_SURROGATE = re.compile("[\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out what would steer a terminal, reorder a line, hide or fail to encode. Tabs and line breaks stay."""
    return _UNPRINTABLE.sub(_spelled_out, text.replace("\r\n", "\n"))


def _spelled_out(run: re.Match[str]) -> str:
    """Invisible characters stay only where they are part of how an emoji or a word is written."""
    needed = _SPELLING.match(run.string, run.start())
    return run[0] if needed and needed.end() == run.end() else ascii(run[0])[1:-1]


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
