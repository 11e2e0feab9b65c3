"""Queries on who holds which task."""

from sqlalchemy import bindparam, delete, insert, select

from alveary.store.database import Tx
from alveary.store.together.records import Claim
from alveary.store.together.sql import in_account, scope, unexpired
from alveary.store.together.tables import claims

_THE_TASK = (in_account(claims), claims.c.project == bindparam("here"), claims.c.task_id == bindparam("task"))
_LIVE = select(*(claims.c[name] for name in Claim._fields)).where(in_account(claims), unexpired(claims))
_ONE = _LIVE.where(*_THE_TASK)
_REMOVE = delete(claims).where(*_THE_TASK)
_ADD = insert(claims)


def held(tx: Tx, account_id: int) -> list[Claim]:
    return [Claim(*row) for row in tx.execute(_LIVE.order_by(claims.c.created_at), scope(account_id))]


def on_task(tx: Tx, account_id: int, project: str | None, task_id: str) -> Claim | None:
    row = tx.execute(_ONE, scope(account_id, project, task=task_id)).first()
    return Claim(*row) if row else None


def put(tx: Tx, account_id: int, claim: Claim) -> None:
    remove(tx, account_id, claim)
    tx.execute(_ADD, {"account_id": account_id, **claim._asdict()})


def remove(tx: Tx, account_id: int, claim: Claim) -> None:
    tx.execute(_REMOVE, scope(account_id, claim.project, task=claim.task_id))
