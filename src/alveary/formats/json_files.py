"""Tell the JSON formats apart by what they hold."""

import re
from collections.abc import Callable
from itertools import islice
from typing import TypeAlias

from alveary.formats import keyed, mcp_graph, mcp_service, mem0, native_file
from alveary.formats.faults import UnknownFormat, Unreadable
from alveary.formats.fields import Fields
from alveary.formats.json_items import BadJSON, Objects, in_list, on_lines, parse
from alveary.formats.records import Items, Skip
from alveary.formats.source import Source

SUFFIXES = (".json", ".jsonl", ".ndjson")

_Reader: TypeAlias = Callable[[Source, Objects], Items]
_SURELY_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_UNKNOWN = 'It is JSON in no format that Alveary knows. The simplest is a {"key": ..., "value": ...} on each line.'


def read(source: Source) -> Items | None:
    """None if the file is not JSON, and its name does not say that it is."""
    if source.suffix not in SUFFIXES and not source.head().lstrip().startswith(("{", "[")):
        return None
    opening = list(islice(on_lines(source, source.lines()), 2))
    if not opening:
        return iter(())
    fault = None
    if isinstance(opening[0], Skip) or (len(opening) == 1 and not _reader_of(opening)):
        try:
            return _read_document(source, parse(source.text()))
        except BadJSON as error:
            fault = Unreadable(str(error), error.line)
    # A note may start with a [[link]] and quote a line of JSON further down.
    if fault and source.suffix not in SUFFIXES and not _SURELY_JSON.match(source.head()):
        return None
    if not _opens_a_document(source) and (reader := _reader_of(on_lines(source, source.lines()))):
        return reader(source, on_lines(source, source.lines()))
    raise fault or UnknownFormat(_UNKNOWN)


def _opens_a_document(source: Source) -> bool:
    """The last item of a broken list may be a sound line. Reading it alone would hide the real fault."""
    return source.head().lstrip().partition("\n")[0].rstrip().endswith(("[", "{"))


def _reader_of(objects: Objects) -> _Reader | None:
    """By the first object that shows a known shape."""
    for found in objects:
        if not isinstance(found, Skip):
            # Beside `key` and `value`, a field such as `type` is the user's own.
            others = () if {"key", "value"} <= found[1].keys() else (mcp_graph, mem0)
            for module in (native_file, *others, keyed):
                if module.recognises(found[1]):
                    reader: _Reader = module.read
                    return reader
    return None


def _read_document(source: Source, document: object) -> Items:
    if isinstance(document, dict):
        if mcp_service.recognises(document):
            return mcp_service.read(source, document)
        if mem0.is_openmemory(document):
            return mem0.read_openmemory(source, document)
        if mem0.is_page(document):
            return mem0.read_page(source, document)
        document = _items_of(document)
    if document == []:
        return iter(())
    if reader := _reader_of(in_list(source, document)):
        return reader(source, in_list(source, document))
    raise UnknownFormat(_UNKNOWN)


def _items_of(document: Fields) -> object:
    """Hive's account export lists them under `memories`. Any other object may be a single record."""
    return document["memories"] if isinstance(document.get("memories"), list) else [document]
