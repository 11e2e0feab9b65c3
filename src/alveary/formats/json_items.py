"""The objects of a JSON file, each with its place, whether they stand on lines or in a list."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from alveary.formats.faults import BadRecord
from alveary.formats.fields import Fields, list_of
from alveary.formats.records import Item, Items, Place, Skip
from alveary.formats.source import Source

Objects: TypeAlias = Iterable[tuple[Place, Fields] | Skip]


class BadJSON(BadRecord):
    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(f"Invalid JSON: {reason}.")
        self.line = line


def parse(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg == "Expecting value" and not error.doc[: error.pos].strip():
            raise BadJSON("the line is other text, such as a title or a code fence", error.lineno) from None
        raise BadJSON(f"{error.msg.removesuffix(' at')} at column {error.colno}", error.lineno) from None
    except RecursionError:
        raise BadJSON("it nests too deeply") from None
    except ValueError:
        raise BadJSON("a number is too long, or a byte is not text") from None


def on_lines(source: Source, lines: Iterable[str] | Iterable[bytes]) -> Iterator[tuple[Place, Fields] | Skip]:
    for number, line in enumerate(lines, 1):
        assert isinstance(line, str | bytes)
        if trimmed := line.strip():
            try:
                yield _object(source.at(number), parse(trimmed))
            except BadJSON as error:
                yield Skip(source.at(number), "invalid", str(error))


def in_list(source: Source, items: object) -> Iterator[tuple[Place, Fields] | Skip]:
    return (_object(source.at(item=number), item) for number, item in enumerate(list_of(items), 1))


def each(source: Source, objects: Objects, read: Callable[[Source, Place, Fields], Item]) -> Items:
    """Read every object. A bad one is skipped, and the rest go on."""
    for found in objects:
        if isinstance(found, Skip):
            yield found
            continue
        try:
            yield read(source, *found)
        except BadRecord as error:
            yield Skip(found[0], "invalid", str(error))


def _object(place: Place, parsed: object) -> tuple[Place, Fields] | Skip:
    return (place, parsed) if isinstance(parsed, dict) else Skip(place, "invalid", "Expected a JSON object.")
