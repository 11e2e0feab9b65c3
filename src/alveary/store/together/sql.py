"""What the queries on the board, capsules and fleets share. Execute them with `scope(...)` as parameters."""

from typing import Any

from sqlalchemy import ColumnElement, Table, and_, bindparam, case, delete, literal_column, select, tuple_

from alveary import clock
from alveary.store.database import Tx
from alveary.store.tables import accounts
from alveary.store.together.records import Actor
from alveary.store.together.tables import capsules, claims, invites, messages, sessions

_SWEPT_AT_ONCE = 1_000


def scope(account_id: int, project: str | None = None, **more: Any) -> dict[str, Any]:
    return {"account": account_id, "here": project or "", "now": clock.now(), **more}


def scope_of(actor: Actor, project: str | None = None, **more: Any) -> dict[str, Any]:
    return scope(actor.account_id, project, agent=actor.agent_id, role=actor.persona, **more)


def in_account(table: Table) -> ColumnElement[bool]:
    return table.c.account_id == bindparam("account")


def of_actor(table: Table) -> ColumnElement[bool]:
    return and_(table.c.agent_id == bindparam("agent"), table.c.persona == bindparam("role"))


def in_project(table: Table) -> ColumnElement[bool]:
    """This project's rows, and those with none."""
    return table.c.project.in_([bindparam("here"), literal_column("''")])


def unexpired(table: Table) -> ColumnElement[bool]:
    # The sum keeps a planner from picking the expiry index, which is there only for the sweep.
    return table.c.expires_at + literal_column("0") > bindparam("now")


def shown_name(name: ColumnElement[str], account_id: ColumnElement[int]) -> ColumnElement[str]:
    """An agent of another account cannot pass for the reader's own agent of that name."""
    account_name = select(accounts.c.name).where(accounts.c.id == account_id).scalar_subquery()
    return case((account_id == bindparam("account"), name), else_=name + "@" + account_name)


def sweep_expired(tx: Tx, account_id: int) -> None:
    """A bounded share, so that the call which carries the sweep stays quick."""
    for table in (messages, claims, sessions, capsules, invites):
        expired = select(*table.primary_key).where(in_account(table), table.c.expires_at <= bindparam("now"))
        tx.execute(
            delete(table).where(tuple_(*table.primary_key).in_(expired.limit(_SWEPT_AT_ONCE))), scope(account_id)
        )
