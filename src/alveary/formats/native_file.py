"""Our lossless export: JSON Lines, with a header and then a memory on each line."""

import json
from collections.abc import Iterable, Iterator

from pydantic import BaseModel

from alveary.formats import native
from alveary.formats.faults import BadRecord, Unreadable
from alveary.formats.fields import Fields
from alveary.formats.json_items import Objects, each
from alveary.formats.native import Entry
from alveary.formats.records import Exported, Items, Place, Skip, Vaults
from alveary.formats.source import Source

_FORMAT = "alveary"
_OPENING = json.dumps({"format": _FORMAT})[:-1].encode()


class _Vault(BaseModel):
    name: str
    private: bool


class _Header(BaseModel):
    memories: int
    vaults: list[_Vault]


def lines(vaults: dict[str, bool], count: int, entries: Iterable[Entry]) -> Iterator[bytes]:
    header = _Header(memories=count, vaults=[_Vault(name=name, private=private) for name, private in vaults.items()])
    yield _line({"format": _FORMAT, "version": native.VERSION, **header.model_dump()})
    for entry in entries:
        yield _line(entry.dump())


def is_export(opening: bytes) -> bool:
    return opening.startswith(_OPENING)


def recognises(fields: Fields) -> bool:
    # A line without its header must not pass for plain JSON Lines: a private memory would land in an open vault.
    return fields.get("format") == _FORMAT or {"id", "state", "version", "vault"} <= fields.keys()


def read(source: Source, objects: Objects) -> Items:
    objects = iter(objects)
    first = next(objects)
    if isinstance(first, Skip) or first[1].get("format") != _FORMAT:
        raise Unreadable("This export has lost its first line, which says which vaults are private.", 1)
    native.check_version(first[1].get("version"))
    try:
        header = native.load(_Header, first[1])
    except BadRecord as error:
        raise Unreadable(str(error), first[0].line) from None
    yield Vaults(first[0], {vault.name: vault.private for vault in header.vaults})
    count = 0
    for item in each(source, objects, _exported):
        count += 1
        yield item
    if count < header.memories:
        raise Unreadable(f"The export is incomplete: it has {count:,} of its {header.memories:,} memories.")


def _exported(source: Source, place: Place, fields: Fields) -> Exported:
    return Exported(place, native.load(Entry, fields))


def _line(fields: Fields) -> bytes:
    return json.dumps(fields, ensure_ascii=False).encode() + b"\n"
