"""Queries on memories: finding and saving them, their versions and their erasure. Lists are in `listings`."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Executable, and_, bindparam, delete, func, insert, select, union_all, update

from alveary.caller import Caller
from alveary.store.database import Tx
from alveary.store.records import Content, Memory, Version
from alveary.store.tables import activity, memories, memory_tags, retries, versions
from alveary.store.visibility import IN_ACCOUNT, IN_REACH, TARGET_SHOWN, VISIBLE, in_granted_space, in_state, viewer

COLUMNS = [memories.c[name] for name in Memory._fields]
ROWS = select(*COLUMNS)

_OF_MEMORY = versions.c.memory_pk == bindparam("pk")
_NUMBERED = and_(_OF_MEMORY, versions.c.number == bindparam("number"))
_CONTENT_COLUMNS = [versions.c[name] for name in Content._fields]
_VERSION_COLUMNS = [versions.c.number, versions.c.author, versions.c.recorded_at]
_GRANTED = in_granted_space(versions.c.space)

_ADDRESSED = union_all(
    ROWS.where(IN_REACH, memories.c.id == bindparam("name")),
    ROWS.where(IN_REACH, memories.c.key == bindparam("name"), ~in_state("merged", "dropped")),
)
_BY_PK = ROWS.where(IN_REACH, memories.c.pk.in_(bindparam("pks", expanding=True)))
_WITH_TARGET_SHOWN = ROWS.where(VISIBLE, TARGET_SHOWN, memories.c.pk == bindparam("pk"))
_WITH_DIGEST = ROWS.where(VISIBLE, TARGET_SHOWN, memories.c.digest == bindparam("digest"))
_HAVING = {
    name: ROWS.where(IN_REACH, memories.c[name].in_(bindparam("wanted", expanding=True)))
    for name in ("id", "key", "digest")
}
_OWN = ROWS.where(IN_ACCOUNT, memories.c.author == bindparam("author"))
_INSERT = insert(memories)
_INSERT_ONE = _INSERT.returning(memories.c.id, memories.c.pk)
_PKS = select(memories.c.id, memories.c.pk).where(
    memories.c.account_id == bindparam("account"), memories.c.id.in_(bindparam("ids", expanding=True))
)
_UPDATE = update(memories).where(memories.c.pk == bindparam("saved_pk"))
_ADD_VERSION = insert(versions)
_VERSION = select(*_VERSION_COLUMNS, *_CONTENT_COLUMNS).where(_NUMBERED)
_ALL_VERSIONS = select(*_VERSION_COLUMNS, *_CONTENT_COLUMNS).where(_OF_MEMORY).order_by(versions.c.number)
_VALUE = select(versions.c.value).where(_NUMBERED)
_ADD_TAG = insert(memory_tags)
_REMOVE_TAG = delete(memory_tags).where(*(column == bindparam(column.name) for column in memory_tags.c))


def fetch(tx: Tx, statement: Executable, caller: Caller, **parameters: Any) -> list[Memory]:
    """Run a select of COLUMNS that holds a visibility predicate."""
    return list(map(Memory._make, tx.execute(statement, viewer(caller) | parameters).all()))


def addressed(tx: Tx, caller: Caller, name: str) -> list[Memory]:
    """All that has this id or key within the caller's reach, in any state and expired too, the newest first."""
    return sorted(fetch(tx, _ADDRESSED, caller, name=name), key=lambda memory: -memory.pk)


def by_pks(tx: Tx, caller: Caller, pks: Collection[int | None]) -> dict[int, Memory]:
    """In any state, and expired too."""
    wanted = [pk for pk in pks if pk is not None]
    return {memory.pk: memory for memory in fetch(tx, _BY_PK, caller, pks=wanted)} if wanted else {}


def by_pk(tx: Tx, caller: Caller, pk: int | None) -> Memory | None:
    return next(iter(by_pks(tx, caller, [pk]).values()), None)


def with_digest(tx: Tx, caller: Caller, digest: str) -> list[Memory]:
    return fetch(tx, _WITH_DIGEST, caller, digest=digest)


def having(tx: Tx, caller: Caller, column: str, wanted: Collection[str]) -> list[Memory]:
    """Those with any of these ids, keys or digests, in any state and expired too."""
    return fetch(tx, _HAVING[column], caller, wanted=list(wanted)) if wanted else []


def shows_target(tx: Tx, caller: Caller, edit: Memory) -> bool:
    return bool(fetch(tx, _WITH_TARGET_SHOWN, caller, pk=edit.pk))


def own_proposals(tx: Tx, caller: Caller, **equal: object) -> list[Memory]:
    """The one read past vault grants: an agent may propose into `private`, and then repeat or discard that."""
    statement = _OWN.where(in_state("pending", "rejected")).filter_by(**equal)
    return fetch(tx, statement, caller, author=caller.name)


def edits_of(tx: Tx, memory: Memory) -> list[Memory]:
    """Every queued edit of a memory, settled or not, for a change that must reach them all."""
    return list(map(Memory._make, tx.execute(ROWS.where(memories.c.target_pk == memory.pk))))


def insert_all(tx: Tx, new: Sequence[tuple[Memory, Content]]) -> list[Memory]:
    """With their first versions and their tags, in one statement for each table. The store assigns `pk`."""
    pks = _insert_rows(tx, [_row(memory) for memory, _ in new])
    stored = [memory._replace(pk=pks[memory.id]) for memory, _ in new]
    firsts = [Version(memory.number, memory.author, memory.updated_at, content) for memory, content in new]
    tx.execute(_ADD_VERSION, list(map(_version_row, stored, firsts)))
    if tags := [row for memory in stored for row in _tag_rows(memory, _listed_tags(memory))]:
        tx.execute(_ADD_TAG, tags)
    return stored


def save(tx: Tx, before: Memory, after: Memory) -> None:
    old = _row(before)
    # Naming only the changed columns spares the indexes on the others.
    if changed := {name: value for name, value in _row(after).items() if value != old[name]}:
        tx.execute(_UPDATE, {"saved_pk": after.pk, **changed})
    _retag(tx, before, after)


def add_version(tx: Tx, memory: Memory, version: Version) -> None:
    tx.execute(_ADD_VERSION, _version_row(memory, version))


def version(tx: Tx, memory: Memory, number: int) -> Version:
    return _as_version(tx.execute(_VERSION, {"pk": memory.pk, "number": number}).one())


def all_versions(tx: Tx, memory: Memory) -> list[Version]:
    """Oldest first, whole, and whatever vault they were in: for the human only."""
    return list(map(_as_version, tx.execute(_ALL_VERSIONS, {"pk": memory.pk})))


def content(tx: Tx, memory: Memory) -> Content:
    return version(tx, memory, memory.number).content


def value(tx: Tx, memory: Memory) -> str:
    """The whole text."""
    if not memory.is_cut:
        return memory.opening
    return str(tx.execute(_VALUE, {"pk": memory.pk, "number": memory.number}).scalar_one())


def earlier_versions(tx: Tx, caller: Caller, memory: Memory, *, before: int, limit: int, chars: int) -> list[Version]:
    """Newest first, without blobs' bytes, with at most `chars` of text each."""
    light = [*_CONTENT_COLUMNS[:-2], func.substr(versions.c.value, 1, chars)]
    statement = (
        select(*_VERSION_COLUMNS, *light)
        .where(_OF_MEMORY, _GRANTED, versions.c.number < min(before, memory.number))
        .order_by(versions.c.number.desc())
        .limit(limit)
    )
    return list(map(_as_version, tx.execute(statement, viewer(caller) | {"pk": memory.pk})))


def version_recorded_at(tx: Tx, caller: Caller, memory: Memory, moment: int) -> Version | None:
    statement = select(func.max(versions.c.number)).where(_OF_MEMORY, _GRANTED, versions.c.recorded_at == moment)
    number = tx.execute(statement, viewer(caller) | {"pk": memory.pk}).scalar()
    return None if number is None else version(tx, memory, number)


def authors(tx: Tx, memory: Memory) -> set[str]:
    return set(tx.execute(select(versions.c.author).where(_OF_MEMORY).distinct(), {"pk": memory.pk}).scalars())


def delete_versions(tx: Tx, memory: Memory) -> None:
    tx.execute(delete(versions).where(_OF_MEMORY), {"pk": memory.pk})


def delete_traces(tx: Tx, memory: Memory) -> None:
    """Retry records hold a hash of the text, and a reason in the log may quote it."""
    tx.execute(delete(retries).where(retries.c.memory_pk == memory.pk))
    tx.execute(update(activity).where(activity.c.memory_pk == memory.pk).values(detail=None))


def delete_memory(tx: Tx, memory: Memory) -> None:
    """For a memory that is not live. Its versions and retry records go with it."""
    delete_traces(tx, memory)
    tx.execute(delete(memories).where(memories.c.pk == memory.pk))


def retried(tx: Tx, caller: Caller, client_id: str) -> tuple[str, Memory] | None:
    """The digest of the call that first used this idempotency key, and the entry that it gave."""
    statement = (
        select(retries.c.digest, *COLUMNS)
        .join_from(retries, memories)
        .where(retries.c.account_id == caller.account_id, retries.c.agent == caller.name)
        .where(retries.c.client_id == client_id)
    )
    row = tx.execute(statement).first()
    return (row[0], Memory(*row[1:])) if row else None


def add_retry(tx: Tx, caller: Caller, client_id: str, digest: str, memory: Memory) -> None:
    row = {"account_id": caller.account_id, "agent": caller.name, "client_id": client_id}
    tx.execute(insert(retries), {**row, "digest": digest, "memory_pk": memory.pk})


def _row(memory: Memory) -> dict[str, Any]:
    row = {**memory._asdict(), "holds_key": memory.holds_key}
    del row["pk"]
    return row


def _insert_rows(tx: Tx, rows: list[dict[str, Any]]) -> dict[str, int]:
    """The pks by id. For many rows, RETURNING is slower than asking afterwards."""
    if len(rows) == 1:
        return dict(tx.execute(_INSERT_ONE, rows).all())
    tx.execute(_INSERT, rows)
    return dict(tx.execute(_PKS, {"account": rows[0]["account_id"], "ids": [row["id"] for row in rows]}).all())


def _as_version(row: Sequence[Any]) -> Version:
    return Version(row[0], row[1], row[2], Content(*row[3:]))


def _version_row(memory: Memory, version: Version) -> dict[str, Any]:
    row = {"memory_pk": memory.pk, "account_id": memory.account_id, **version._asdict(), **version.content._asdict()}
    del row["content"]
    return row


def _listed_tags(memory: Memory) -> set[str]:
    """The tag table lists live memories only."""
    return set(memory.tags if memory.is_live else ())


def _tag_rows(memory: Memory, tags: set[str]) -> list[dict[str, Any]]:
    return [{"account_id": memory.account_id, "tag": tag, "memory_pk": memory.pk} for tag in tags]


def _retag(tx: Tx, before: Memory, after: Memory) -> None:
    old, new = _listed_tags(before), _listed_tags(after)
    for statement, tags in ((_REMOVE_TAG, old - new), (_ADD_TAG, new - old)):
        if tags:
            tx.execute(statement, _tag_rows(after, tags))
