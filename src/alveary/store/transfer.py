"""Queries that take many memories at once, for import and export."""

from collections.abc import Collection, Iterator

from sqlalchemy import bindparam, select

from alveary.caller import Caller
from alveary.store.database import Tx
from alveary.store.memories import ROWS, fetch
from alveary.store.records import Content, Memory, Version
from alveary.store.tables import memories, versions
from alveary.store.visibility import IN_REACH

_HAVING = {
    name: ROWS.where(IN_REACH, memories.c[name].in_(bindparam("wanted", expanding=True)))
    for name in ("id", "key", "digest")
}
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


def all_versions(tx: Tx, memory: Memory) -> Iterator[Version]:
    """Oldest first, whole, and whatever vault they were in: for the human only."""
    return (Version(row[0], row[1], row[2], Content(*row[3:])) for row in tx.execute(_VERSIONS, {"pk": memory.pk}))
