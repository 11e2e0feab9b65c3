"""Memory pasted from an assistant, as `[2025-03-14] - text`, and plain lists."""

import re
from dataclasses import dataclass
from itertools import islice

from alveary.formats.markdown import fences
from alveary.formats.records import Items
from alveary.formats.source import Source
from alveary.formats.times import Times, looks_like_date

_MARKER = re.compile(r"(?:[-*•]|\d{1,6}[.)])(?:\s+|$)")
_DATED = re.compile(r"\[([^\[\]]{1,40})\]\s*[-–—:.](.*)")
_HEADING = re.compile(r"#{1,6}\s+(.+)|\*\*([^*]+)\*\*:?")
_DIVIDER = re.compile(r"[-*_=]{3,}|(?:```|~~~)[\w`~]*")
_NO_DATE = ("unknown", "date unknown", "unknown date")


@dataclass
class _Entry:
    line: int
    indent: int
    date: str | None
    tag: str
    parts: list[str]


def without_marker(line: str) -> str:
    line = line.strip()
    marker = _MARKER.match(line)
    return line[marker.end() :] if marker else line


def recognises(source: Source) -> bool:
    return len(list(islice(filter(_dated, source.lines()), 2))) == 2


def read(source: Source) -> Items:
    entries = _entries(_without_chat(source.text()))
    times = Times.settled_by(entry.date for entry in entries if entry.date)
    for entry in entries:
        value = "\n".join(entry.parts).strip()
        yield source.record(source.at(entry.line), value, tags=[entry.tag], created=entry.date, times=times)


def read_list(source: Source) -> Items:
    for number, line in enumerate(source.lines(), 1):
        if line.strip() and not _DIVIDER.fullmatch(line.strip()):
            yield source.record(source.at(number), without_marker(line))


def _dated(line: str) -> tuple[str | None, str] | None:
    """The date, if it is known, and the text."""
    found = _DATED.match(without_marker(line))
    if not found:
        return None
    bracket, text = found[1].strip(), found[2].strip()
    if bracket.lower() in _NO_DATE:
        return None, text
    return (bracket, text) if looks_like_date(bracket) else None


def _without_chat(text: str) -> dict[int, str]:
    """The lines by number: only those in code fences, if that is where all the dated ones are."""
    lines = dict(enumerate(text.split("\n"), 1))
    fenced = {index + 1 for fence in fences(text) for index in fence}
    if any(_dated(line) for number, line in lines.items() if number not in fenced):
        return lines
    return {number: line for number, line in lines.items() if number in fenced}


def _entries(lines: dict[int, str]) -> list[_Entry]:
    entries: list[_Entry] = []
    tag, above = "", None
    for number, line in lines.items():
        bare, indent, dated = line.strip(), len(line) - len(line.lstrip()), _dated(line)
        if not bare or _DIVIDER.fullmatch(bare):
            continue
        if above and indent > above.indent and not dated:
            above.parts.append(bare)
        elif heading := _HEADING.fullmatch(bare) or _HEADING.fullmatch(without_marker(bare)):
            tag, above = without_marker((heading[1] or heading[2]).strip("*: ")), None
        else:
            date, text = dated or (None, without_marker(bare))
            above = _Entry(number, indent, date, tag, [text])
            entries.append(above)
    return entries
