"""Queries that take many memories at once, for import and export."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sqlalchemy import Table, bindparam, insert, select

from alveary import clock
from alveary.caller import Caller
from alveary.store.database import Tx
from alveary.store.memories import ROWS, fetch
from alveary.store.records import Content, Memory, Version
from alveary.store.tables import activity, memories, memory_tags, versions
from alveary.store.visibility import IN_REACH

_HAVING = {
    name: ROWS.where(IN_REACH, memories.c[name].in_(bindparam("wanted", expanding=True)))
    for name in ("id", "key", "digest")
}
_PKS = select(memories.c.id, memories.c.pk).where(
    memories.c.account_id == bindparam("account"), memories.c.id.in_(bindparam("ids", expanding=True))
)
_VERSIONS = (
    select(
        versions.c.number, versions.c.author, versions.c.recorded_at, *(versions.c[name] for name in Content._fields)
    )
    .where(versions.c.memory_pk == bindparam("pk"))
    .order_by(versions.c.number)
)


def having(tx: Tx, caller: Caller, column: str, wanted: Collection[str]) -> list[Memory]:
    """Those with any of these ids, keys or digests, in any state and expired too."""
    return fetch(tx, _HAVING[column], caller, wanted=list(wanted)) if wanted else []


def insert_live(tx: Tx, caller: Caller, new: Sequence[tuple[Memory, Content]], action: str, batch: str) -> list[Memory]:
    """New live memories with their first versions, tags and activity, in one statement for each table."""
    tx.execute(
        insert(memories), [dict(zip(Memory._fields[1:], row[1:], strict=True), holds_key=True) for row, _ in new]
    )
    pks = dict(tx.execute(_PKS, {"account": caller.account_id, "ids": [memory.id for memory, _ in new]}).all())
    stored = [memory._replace(pk=pks[memory.id]) for memory, _ in new]
    event = {"at": clock.now(), "actor": caller.name, "action": action, "batch": batch}
    rows: dict[Table, list[dict[str, Any]]] = defaultdict(list)
    for memory, (_, content) in zip(stored, new, strict=True):
        owner = {"account_id": memory.account_id, "memory_pk": memory.pk}
        version = {"number": memory.number, "author": memory.author, "recorded_at": memory.updated_at}
        rows[versions].append(owner | version | content._asdict())
        rows[activity].append(owner | event)
        for tag in memory.tags:
            rows[memory_tags].append(owner | {"tag": tag})
    for table, values in rows.items():
        tx.execute(insert(table), values)
    return stored


def all_versions(tx: Tx, memory: Memory) -> Iterator[Version]:
    """Oldest first, whole, and whatever vault they were in: for the human only."""
    return (Version(row[0], row[1], row[2], Content(*row[3:])) for row in tx.execute(_VERSIONS, {"pk": memory.pk}))
