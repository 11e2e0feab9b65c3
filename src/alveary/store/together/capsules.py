"""Queries on capsules, the fleets that they reach, and the dead ends that they record."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Integer,
    Select,
    Text,
    bindparam,
    delete,
    exists,
    func,
    insert,
    literal_column,
    or_,
    select,
    union_all,
)

from alveary.project import Workspace
from alveary.store.database import Tx
from alveary.store.together.records import Actor, Capsule, DeadEnd
from alveary.store.together.sql import in_account, in_project, of_actor, scope, scope_of, shown_name, unexpired
from alveary.store.together.tables import capsules, dead_ends, members, shares
from alveary.tokens import fingerprint

_PERSONA_CAPSULES_SEEN = 200


def _newest(*conditions: ColumnElement[bool], most: Any) -> Select[Any]:
    """Wrapped, since SQLite allows no LIMIT on one side of a UNION."""
    return select(select(capsules.c.pk).where(*conditions).order_by(capsules.c.pk.desc()).limit(most).subquery())


def _newest_shares(*conditions: ColumnElement[bool]) -> Select[Any]:
    """By time: asked for the order of the primary key, a planner would walk every fleet's shares."""
    order = (shares.c.created_at.desc(), shares.c.capsule_pk.desc())
    return select(select(shares.c.capsule_pk).where(*conditions).order_by(*order).limit(_MOST).subquery())


def _with_pks(*choices: Select[Any]) -> Select[Any]:
    return _ROWS.where(capsules.c.pk.in_(union_all(*choices)))


_AUTHOR = shown_name(capsules.c.author, capsules.c.account_id)
_ROWS = (
    select(*(_AUTHOR if name == "author" else capsules.c[name] for name in Capsule._fields))
    .where(unexpired(capsules))
    .order_by(capsules.c.pk.desc())
)
_MOST = bindparam("most", type_=Integer)
_MY_FLEETS = select(members.c.fleet_id).where(of_actor(members))
_MINE = (of_actor(capsules), unexpired(capsules))
_MINE_HERE = (*_MINE, capsules.c.project == bindparam("here"))
_OWN = (
    _newest(*_MINE_HERE, capsules.c.worktree == bindparam("tree"), most=1),
    _newest(*_MINE_HERE, capsules.c.branch == bindparam("line"), most=1),
    _newest(*_MINE_HERE, most=_MOST),
    _newest(*_MINE, capsules.c.project == literal_column("''"), most=_MOST),
)
_SHARED_HERE = _newest_shares(shares.c.fleet_id.in_(_MY_FLEETS), in_project(shares))
_OF_PERSONAS = (
    select(capsules.c.pk, capsules.c.persona)
    .where(capsules.c.agent_id == bindparam("agent"), capsules.c.persona != literal_column("''"), in_project(capsules))
    .order_by(capsules.c.pk.desc())
    .limit(_PERSONA_CAPSULES_SEEN)
    .subquery()
)
_LATEST_OF_PERSONAS = select(func.max(_OF_PERSONAS.c.pk)).group_by(_OF_PERSONAS.c.persona)
_OWN_ROWS = _with_pks(*_OWN)
_SHARED_ROWS = _with_pks(_SHARED_HERE)
_FLEET_ROWS = _with_pks(_newest_shares(shares.c.fleet_id == bindparam("fleet")))
_NEARBY_ROWS = _with_pks(*_OWN, _SHARED_HERE, _LATEST_OF_PERSONAS)
_REACHES_ME = exists().where(shares.c.capsule_pk == capsules.c.pk, shares.c.fleet_id.in_(_MY_FLEETS))
_VISIBLE_ROW = _ROWS.where(capsules.c.id == bindparam("note"), or_(of_actor(capsules), _REACHES_ME))
_RETRIED = _ROWS.where(of_actor(capsules), capsules.c.retry_key == bindparam("retry"))
_ADD = insert(capsules).returning(capsules.c.pk)

_AUDIENCES = union_all(select(bindparam("own", type_=Text)), _MY_FLEETS)
_BY_AUTHOR = (
    select(
        dead_ends.c.digest,
        shown_name(dead_ends.c.author, dead_ends.c.account_id).label("author"),
        func.max(dead_ends.c.pk).label("pk"),
    )
    .where(dead_ends.c.audience.in_(_AUDIENCES), in_project(dead_ends), unexpired(dead_ends))
    .group_by(dead_ends.c.digest, dead_ends.c.account_id, dead_ends.c.author)
    .subquery()
)
_DISTINCT = (
    select(
        func.max(_BY_AUTHOR.c.pk).label("pk"),
        func.aggregate_strings(_BY_AUTHOR.c.author, " ").label("authors"),
        func.count().over().label("total"),
    )
    .group_by(_BY_AUTHOR.c.digest)
    .order_by(func.max(_BY_AUTHOR.c.pk).desc())
    .limit(_MOST)
    .subquery()
)
_DEAD_ENDS = (
    select(dead_ends.c.text, _DISTINCT.c.authors, _DISTINCT.c.total)
    .join_from(_DISTINCT, dead_ends, dead_ends.c.pk == _DISTINCT.c.pk)
    .order_by(_DISTINCT.c.pk.desc())
)


def add(tx: Tx, actor: Actor, capsule: Capsule, fleet_ids: Collection[str], retry_key: str | None) -> Capsule:
    """The capsule's `pk` is given here."""
    values = capsule._asdict() | {"retry_key": retry_key}
    del values["pk"]
    pk = tx.execute(_ADD, values).scalar_one()
    link = {"capsule_pk": pk, "account_id": capsule.account_id, "project": capsule.project}
    if fleet_ids:
        tx.execute(insert(shares), [link | {"fleet_id": each, "created_at": capsule.created_at} for each in fleet_ids])
    link |= {"author": capsule.author, "expires_at": capsule.expires_at}
    if refuted := [
        link | {"audience": audience, "digest": _wording(text), "text": text}
        for text in capsule.body["refuted"]
        for audience in (_own_audience(actor), *fleet_ids)
    ]:
        tx.execute(insert(dead_ends), refuted)
    return capsule._replace(pk=pk)


def own(tx: Tx, actor: Actor, workspace: Workspace | None, limit: int) -> list[Capsule]:
    """The latest of this project and of none, and however old, the latest of this worktree and of this branch."""
    return _fetch(tx, _OWN_ROWS, _place(actor, workspace, limit))


def shared(tx: Tx, actor: Actor, workspace: Workspace | None, limit: int) -> list[Capsule]:
    """The latest of this project and of none, in the actor's fleets."""
    return _fetch(tx, _SHARED_ROWS, _place(actor, workspace, limit))


def nearby(tx: Tx, actor: Actor, workspace: Workspace | None, limit: int) -> list[Capsule]:
    """Both `own` and `shared`, and the latest of each of the agent's personas."""
    return _fetch(tx, _NEARBY_ROWS, _place(actor, workspace, limit))


def of_fleet(tx: Tx, account_id: int, fleet_id: str, limit: int) -> list[Capsule]:
    return _fetch(tx, _FLEET_ROWS, scope(account_id, fleet=fleet_id, most=limit))


def of_account(tx: Tx, account_id: int, limit: int) -> list[Capsule]:
    return _fetch(tx, _ROWS.where(in_account(capsules)).limit(limit), scope(account_id))


def visible(tx: Tx, actor: Actor, note_id: str) -> Capsule | None:
    return next(iter(_fetch(tx, _VISIBLE_ROW, scope_of(actor, note=note_id))), None)


def visible_to_human(tx: Tx, account_id: int, note_id: str, fleet_ids: Collection[str]) -> Capsule | None:
    in_fleets = exists().where(shares.c.capsule_pk == capsules.c.pk, shares.c.fleet_id.in_(fleet_ids))
    statement = _ROWS.where(capsules.c.id == note_id, or_(in_account(capsules), in_fleets))
    return next(iter(_fetch(tx, statement, scope(account_id))), None)


def retried(tx: Tx, actor: Actor, retry_key: str) -> Capsule | None:
    """An expired capsule that still holds the key gives it up."""
    values = scope_of(actor, retry=retry_key)
    if found := _fetch(tx, _RETRIED, values):
        return found[0]
    tx.execute(delete(capsules).where(of_actor(capsules), capsules.c.retry_key == retry_key), values)
    return None


def refuted(tx: Tx, actor: Actor, project: str | None, limit: int) -> tuple[list[DeadEnd], int]:
    """The newest distinct dead ends that the actor can see, and how many there are."""
    rows = tx.execute(_DEAD_ENDS, scope_of(actor, project, own=_own_audience(actor), most=limit)).all()
    return [DeadEnd(text, sorted(authors.split())) for text, authors, _ in rows], rows[0].total if rows else 0


def count_since(tx: Tx, agent_id: int, since: int) -> int:
    """Those of the agent's personas too."""
    return tx.execute(select(func.count()).where(*_written_since(agent_id, since))).scalar_one()


def take_back(tx: Tx, agent_id: int, since: int, *, dry_run: bool) -> int:
    if dry_run:
        return count_since(tx, agent_id, since)
    return tx.execute(delete(capsules).where(*_written_since(agent_id, since))).rowcount


def remove(tx: Tx, account_id: int, note_id: str) -> bool:
    statement = delete(capsules).where(in_account(capsules), capsules.c.id == note_id)
    return bool(tx.execute(statement, scope(account_id)).rowcount)


def _fetch(tx: Tx, statement: Select[Any], values: dict[str, Any]) -> list[Capsule]:
    """Newest first."""
    return [Capsule._make(row) for row in tx.execute(statement, values)]


def _place(actor: Actor, workspace: Workspace | None, limit: int) -> dict[str, Any]:
    workspace = workspace or Workspace("")
    return scope_of(actor, workspace.project, tree=workspace.worktree, line=workspace.branch, most=limit)


def _written_since(agent_id: int, since: int) -> tuple[ColumnElement[bool], ...]:
    return capsules.c.agent_id == agent_id, capsules.c.created_at >= since


def _own_audience(actor: Actor) -> str:
    return f"{actor.agent_id}/{actor.persona}"


def _wording(text: str) -> str:
    """The same for texts that differ only in case, spacing or a last full stop."""
    return fingerprint(" ".join(text.casefold().split()).rstrip("."))[:20]
