"""Queries on passages: a memory's rows, the queue of those without a vector, and the store's model."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, func, insert, or_, select, update

from alveary.caller import Caller
from alveary.store.database import Tx
from alveary.store.memories import COLUMNS
from alveary.store.records import QUEUED_SHORT, Memory
from alveary.store.search_tables import passages
from alveary.store.tables import facts, memories
from alveary.store.visibility import LIVE_VISIBLE, viewer


class Passage(NamedTuple):
    label: str
    """The memory's title or key, in words. The model reads it before the text."""
    text: str
    terms: bytes
    """Little-endian 64-bit integers, one for each distinct term: `term << 8 | count`."""
    size: int
    """How many words it has."""
    traits: int
    model: int
    vector: bytes | None = None
    """Signed bytes, proportional to a unit vector. All zero if the model cannot read the text."""


class Queued(NamedTuple):
    id: int
    account_id: int
    label: str
    text: str


_OF_MEMORY = passages.c.memory_pk == bindparam("pk")
_STORED = select(passages.c.id, *(passages.c[name] for name in Passage._fields)).where(_OF_MEMORY)
_INSERT = insert(passages).returning(passages.c.id)
_DELETE = delete(passages).where(_OF_MEMORY).returning(passages.c.id)
_QUEUED = select(*(passages.c[name] for name in Queued._fields)).order_by(passages.c.model, passages.c.id)
_SET_VECTOR = update(passages).where(passages.c.id == bindparam("passage"))
_MODEL = select(facts.c.value).where(facts.c.name == "model")
_SHOWN = (
    select(passages.c.id, passages.c.text, *COLUMNS)
    .join_from(passages, memories, passages.c.memory_pk == memories.c.pk)
    .where(LIVE_VISIBLE, passages.c.id.in_(bindparam("ids", expanding=True)))
)


def of_memory(tx: Tx, memory: Memory, limit: int | None = None) -> dict[int, Passage]:
    """By id, in reading order."""
    statement = _STORED if limit is None else _STORED.order_by(passages.c.id).limit(limit)
    return {row[0]: Passage(*row[1:]) for row in sorted(tx.execute(statement, {"pk": memory.pk}).all())}


def add(tx: Tx, memory: Memory, parts: Sequence[Passage]) -> list[int]:
    owner: dict[str, Any] = {"account_id": memory.account_id, "memory_pk": memory.pk}
    rows = [{**owner, "number": number, **part._asdict()} for number, part in enumerate(parts)]
    return sorted(tx.execute(_INSERT, rows).scalars())


def remove(tx: Tx, memory: Memory) -> list[int]:
    return sorted(tx.execute(_DELETE, {"pk": memory.pk}).scalars())


def shown(tx: Tx, caller: Caller, ids: Collection[int]) -> dict[int, tuple[Memory, str]]:
    """The memory and the text of those passages that the caller may see. Every search result comes through here."""
    rows = tx.execute(_SHOWN, viewer(caller) | {"ids": list(ids)}).all() if ids else []
    return {row[0]: (Memory._make(row[2:]), row[1]) for row in rows}


def queued(tx: Tx, model: int, limit: int) -> list[Queued]:
    """Passages with no vector of this model, those of short values first."""
    # Two ranges of the index, where `!=` would read all of it.
    for other in (passages.c.model < model, passages.c.model > model):
        if rows := tx.execute(_QUEUED.where(other).limit(limit)).all():
            return list(map(Queued._make, rows))
    return []


def queued_short(tx: Tx, limit: int) -> list[Queued]:
    return list(map(Queued._make, tx.execute(_QUEUED.where(passages.c.model == QUEUED_SHORT).limit(limit))))


def count_queued(tx: Tx, model: int) -> int:
    return tx.execute(select(func.count()).where(or_(passages.c.model < model, passages.c.model > model))).scalar_one()


def set_vectors(tx: Tx, model: int, vectors: dict[int, bytes]) -> None:
    tx.execute(_SET_VECTOR, [{"passage": id_, "model": model, "vector": vector} for id_, vector in vectors.items()])


def model_name(tx: Tx) -> str | None:
    """The model that the store was last switched to."""
    return tx.execute(_MODEL).scalar()


def set_model_name(tx: Tx, name: str) -> None:
    tx.execute(delete(facts).where(facts.c.name == "model"))
    tx.execute(insert(facts), {"name": "model", "value": name})
