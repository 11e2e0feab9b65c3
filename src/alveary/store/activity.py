"""Queries on the activity log."""

from typing import Any

from sqlalchemy import bindparam, func, insert, select

from alveary import clock
from alveary.store.database import Tx
from alveary.store.records import Event
from alveary.store.tables import activity

_ADD = insert(activity)
_EVENTS = select(*(activity.c[name] for name in Event._fields)).where(activity.c.account_id == bindparam("account"))
_OF_MEMORY = _EVENTS.where(activity.c.memory_pk == bindparam("memory")).order_by(activity.c.pk.desc())


def log(
    tx: Tx,
    account_id: int,
    actor: str,
    action: str,
    *,
    detail: str | None = None,
    memory_pk: int | None = None,
    before: dict[str, Any] | None = None,
    batch: str | None = None,
) -> None:
    row = {"account_id": account_id, "at": clock.now(), "actor": actor, "action": action, "detail": detail}
    tx.execute(_ADD, {**row, "memory_pk": memory_pk, "before": before, "batch": batch})


def log_creations(tx: Tx, account_id: int, actor: str, action: str, memory_pks: list[int], batch: str) -> None:
    row = {"account_id": account_id, "at": clock.now(), "actor": actor, "action": action, "batch": batch}
    tx.execute(_ADD, [{**row, "memory_pk": pk} for pk in memory_pks])


def latest(
    tx: Tx,
    account_id: int,
    *,
    actor: str | None = None,
    action: str | None = None,
    batch: str | None = None,
    since: int = 0,
    before: int | None = None,
    limit: int | None,
) -> list[Event]:
    """Newest first, starting past the event whose pk is `before`. Many events can share a time."""
    statement = _EVENTS.where(activity.c.at >= since).order_by(activity.c.at.desc(), activity.c.pk.desc()).limit(limit)
    if actor:
        statement = statement.where(activity.c.actor == actor)
    if action:
        statement = statement.where(activity.c.action == action)
    if batch:
        statement = statement.where(activity.c.batch == batch)
    if before:
        last = activity.alias("last")
        moment = select(last.c.at).where(last.c.account_id == account_id, last.c.pk == before).scalar_subquery()
        statement = statement.where(activity.c.at <= moment, (activity.c.at < moment) | (activity.c.pk < before))
    return list(map(Event._make, tx.execute(statement, {"account": account_id})))


def of_memory(tx: Tx, account_id: int, memory_pk: int) -> list[Event]:
    """Newest first."""
    return list(map(Event._make, tx.execute(_OF_MEMORY, {"account": account_id, "memory": memory_pk})))


def count_between(tx: Tx, account_id: int, start: int, end: int, actor: str | None) -> int:
    statement = select(func.count()).where(activity.c.account_id == account_id, activity.c.at.between(start, end - 1))
    return tx.execute(statement.where(activity.c.actor == actor) if actor else statement).scalar_one()
