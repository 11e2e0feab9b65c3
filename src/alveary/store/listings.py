"""Queries that list memories. A page walks an index in order, so it costs the same in a store of any size."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    CompoundSelect,
    Integer,
    Select,
    Table,
    and_,
    bindparam,
    exists,
    func,
    or_,
    select,
    union_all,
)

from alveary.caller import Caller
from alveary.store.database import Tx
from alveary.store.memories import ROWS, fetch
from alveary.store.records import LIVE, Memory, State
from alveary.store.tables import memories, memory_tags
from alveary.store.visibility import IN_ACCOUNT, IN_REACH, LIVE_VISIBLE, TARGET_SHOWN, VISIBLE, in_state, viewer

_TAGGED = and_(memory_tags.c.account_id == bindparam("viewer_account"), memory_tags.c.memory_pk == memories.c.pk)
_LIMIT = bindparam("limit", type_=Integer)
_LAST_PK = 2**62
_MOST_ROWS = 2**31 - 1


@dataclass(frozen=True)
class Selection:
    states: tuple[State, ...] = LIVE
    tag: str | None = None
    vault: str | None = None
    author: str | None = None
    project: str | None = None
    with_expired: bool = False

    @property
    def equal(self) -> dict[str, str]:
        fields = {"tag": self.tag, "vault": self.vault, "author": self.author, "project": self.project}
        return {name: value for name, value in fields.items() if value is not None}


def page(
    tx: Tx, caller: Caller, selection: Selection, *, limit: int, after: int | None = None, oldest_first: bool = False
) -> list[Memory]:
    """In order of writing, starting past the memory whose pk is `after`."""
    start = after if after is not None else 0 if oldest_first else _LAST_PK
    found = []
    for states in _walks(selection):
        statement = _page(states, tuple(selection.equal), selection.with_expired, oldest_first)
        found += fetch(tx, statement, caller, limit=limit, after=start, **selection.equal)
    return sorted(found, key=lambda memory: memory.pk, reverse=not oldest_first)[:limit]


def containing(tx: Tx, caller: Caller, selection: Selection, text: str, *, among: int, limit: int) -> list[Memory]:
    """Those whose key, title or opening holds the text. No index serves that, so only the newest `among` are read."""
    newest = select(memories.c.pk).where(IN_ACCOUNT).order_by(memories.c.pk.desc())
    floor = tx.execute(newest.offset(among).limit(1), viewer(caller)).scalar() or 0
    holds = or_(*(memories.c[name].icontains(text, autoescape=True) for name in ("key", "title", "opening")))
    statement = _page(selection.states, tuple(selection.equal), selection.with_expired, False)
    parameters = {"limit": limit, "after": _LAST_PK, **selection.equal}
    return fetch(tx, statement.where(memories.c.pk > floor, holds), caller, **parameters)


def count(tx: Tx, caller: Caller, selection: Selection, most: int | None = None) -> int:
    """With `most`, counting stops there."""
    most = most or _MOST_ROWS
    parameters = viewer(caller) | selection.equal | {"limit": most}
    statements = (_count(states, tuple(selection.equal), selection.with_expired) for states in _walks(selection))
    return min(sum(tx.execute(statement, parameters).scalar_one() for statement in statements), most)


def count_by_vault(tx: Tx, caller: Caller) -> dict[str, int]:
    statement = select(memories.c.vault, func.count()).where(LIVE_VISIBLE).group_by(memories.c.vault)
    return dict(tx.execute(statement, viewer(caller)).all())


def tags(tx: Tx, caller: Caller, limit: int | None = None) -> list[str]:
    return sorted(tx.execute(_tags().limit(limit), viewer(caller)).scalars())


def projects(tx: Tx, caller: Caller, limit: int | None) -> list[str]:
    return sorted(tx.execute(_projects().limit(limit), viewer(caller)).scalars())


def keys_starting(tx: Tx, caller: Caller, prefix: str, limit: int) -> list[str]:
    key = memories.c.key
    statement = select(key).where(LIVE_VISIBLE, key >= prefix, func.substr(key, 1, len(prefix)) == prefix)
    return list(tx.execute(statement.order_by(key).limit(limit), viewer(caller)).scalars())


def pinned(tx: Tx, caller: Caller, limit: int) -> list[Memory]:
    return fetch(tx, _PINNED, caller, tag="pinned", project=caller.project, limit=limit)


def recent(tx: Tx, caller: Caller, shelves: tuple[tuple[State, str], ...], limit: int) -> list[Memory]:
    """For each state and vault, the latest of the caller's project and the latest with none. Newest first."""
    vaults = {f"vault_{place}": vault for place, (_, vault) in enumerate(shelves)}
    statement = _recent(tuple(state for state, _ in shelves))
    found = fetch(tx, statement, caller, project=caller.project, limit=limit, **vaults)
    return sorted(found, key=lambda memory: (-memory.updated_at, -memory.pk))


def expired(tx: Tx, caller: Caller, limit: int) -> list[Memory]:
    """Those of the whole account that are still to be moved to the trash. Not for showing to the caller."""
    return fetch(tx, _EXPIRED, caller, limit=limit)


def _walks(selection: Selection) -> list[tuple[State, ...]]:
    """Rare states are walked one by one in their index. Asked for together, they would be sought in the whole table."""
    return [selection.states] if {*LIVE} <= {*selection.states} else [(state,) for state in selection.states]


def _conditions(states: tuple[State, ...], equal: tuple[str, ...], with_expired: bool) -> list[ColumnElement[bool]]:
    conditions = [IN_REACH if with_expired else VISIBLE, in_state(*states)]
    if "pending" in states:
        conditions.append(TARGET_SHOWN)
    for name in equal:
        conditions.append(
            and_(_TAGGED, memory_tags.c.tag == bindparam(name))
            if name == "tag"
            else memories.c[name] == bindparam(name)
        )
    return conditions


@cache
def _page(states: tuple[State, ...], equal: tuple[str, ...], with_expired: bool, oldest_first: bool) -> Select[Any]:
    pk = memory_tags.c.memory_pk if "tag" in equal else memories.c.pk
    after = bindparam("after", type_=BigInteger)
    onward = pk > after if oldest_first else pk < after
    statement = ROWS.where(*_conditions(states, equal, with_expired), onward)
    return statement.order_by(pk if oldest_first else pk.desc()).limit(_LIMIT)


@cache
def _count(states: tuple[State, ...], equal: tuple[str, ...], with_expired: bool) -> Select[Any]:
    counted = select(memories.c.pk).where(*_conditions(states, equal, with_expired)).limit(_LIMIT)
    return select(func.count()).select_from(counted.subquery())


@cache
def _recent(states: tuple[State, ...]) -> CompoundSelect[Any]:
    parts = (
        ROWS.where(VISIBLE, in_state(state), memories.c.vault == bindparam(f"vault_{place}"), of_project)
        # PostgreSQL does not see that IS NULL fixes the project, and would sort unless it is named.
        .order_by(memories.c.project.desc(), memories.c.updated_at.desc())
        .limit(_LIMIT)
        for place, state in enumerate(states)
        for of_project in (memories.c.project == bindparam("project"), memories.c.project.is_(None))
    )
    return union_all(*(select(part.subquery()) for part in parts))


@cache
def _tags() -> Select[Any]:
    tag = _distinct(memory_tags, "tag")
    return select(tag).where(exists().where(_TAGGED, memory_tags.c.tag == tag, LIVE_VISIBLE))


@cache
def _projects() -> Select[Any]:
    project = _distinct(memories, "project")
    return select(project).where(exists().where(memories.c.project == project, LIVE_VISIBLE))


def _distinct(table: Table, column: str) -> ColumnElement[str]:
    """Hop from each value to the next in the index, instead of reading every use of it."""
    uses = table.alias("uses")
    in_account = uses.c.account_id == bindparam("viewer_account")
    least = select(func.min(uses.c[column])).where(in_account, uses.c[column].is_not(None))
    hops = select(least.scalar_subquery().label("value")).cte("hops", recursive=True)
    following = least.where(uses.c[column] > hops.c.value).scalar_subquery()
    return hops.union_all(select(following).where(hops.c.value.is_not(None))).c.value


_PINNED = (
    ROWS.where(*_conditions(("confirmed",), ("tag",), False))
    .where(or_(memories.c.project.is_(None), memories.c.project == bindparam("project")))
    .order_by(memory_tags.c.memory_pk.desc())
    .limit(_LIMIT)
)
_EXPIRED = ROWS.where(
    IN_ACCOUNT, memories.c.expires_at <= bindparam("viewer_now"), memories.c.holds_key, ~in_state("hidden")
).limit(_LIMIT)
