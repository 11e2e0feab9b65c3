"""Queries on agents' sessions."""

from sqlalchemy import bindparam, insert, select, update

from alveary import clock
from alveary.caller import Caller
from alveary.store.database import Tx
from alveary.store.together.records import Actor, Session
from alveary.store.together.sql import of_actor, scope, scope_of, unexpired
from alveary.store.together.tables import sessions
from alveary.tokens import new_id

_IDLE_LIFE = 30 * clock.DAY

_KEPT = select(*(sessions.c[name] for name in Session._fields)).where(unexpired(sessions))
_BY_ID = _KEPT.where(sessions.c.id == bindparam("session"), sessions.c.agent_id == bindparam("agent"))
_LATEST = (
    _KEPT.where(of_actor(sessions), sessions.c.window_id == bindparam("window"))
    .where(sessions.c.project == bindparam("here"))
    .order_by(sessions.c.opened_at.desc())
    .limit(1)
)
_ADD = insert(sessions)
_CHANGE = update(sessions).where(sessions.c.id == bindparam("session"))


def by_id(tx: Tx, caller: Caller, session_id: str) -> Session | None:
    row = tx.execute(_BY_ID, scope(caller.account_id, agent=caller.agent_id, session=session_id)).first()
    return Session(*row) if row else None


def latest(tx: Tx, caller: Caller, actor: Actor) -> Session | None:
    """Of this window and project, open or closed."""
    row = tx.execute(_LATEST, scope_of(actor, caller.project, window=caller.window)).first()
    return Session(*row) if row else None


def add(tx: Tx, caller: Caller, actor: Actor) -> Session:
    session, now = Session(new_id("ses"), actor.persona, closed=False, sealed_digest=None), clock.now()
    owner = {"account_id": actor.account_id, "agent_id": actor.agent_id, "window_id": caller.window}
    place = {"project": caller.project or "", "opened_at": now, "expires_at": now + _IDLE_LIFE}
    tx.execute(_ADD, session._asdict() | owner | place)
    return session


def keep_alive(tx: Tx, session: Session) -> None:
    tx.execute(_CHANGE, {"session": session.id, "expires_at": clock.now() + _IDLE_LIFE})


def close(tx: Tx, session: Session, sealed_digest: str | None) -> None:
    tx.execute(_CHANGE, {"session": session.id, "closed": True, "sealed_digest": sealed_digest})
