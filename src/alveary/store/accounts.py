"""Queries on accounts, their agents and their vaults."""

from typing import Any

from sqlalchemy import bindparam, insert, select, update

from alveary import clock
from alveary.caller import Policy
from alveary.store.database import Tx
from alveary.store.records import Account, Agent, Vault
from alveary.store.tables import accounts, agents, vaults

_ACCOUNTS = select(*(accounts.c[name] for name in Account._fields)).order_by(accounts.c.name)
_AGENTS = select(*(agents.c[name] for name in Agent._fields)).where(agents.c.account_id == bindparam("account"))
_AGENT = _AGENTS.where(agents.c.name == bindparam("name"))
_VAULTS = select(vaults.c.name, vaults.c.private).where(vaults.c.account_id == bindparam("account"))


def all_accounts(tx: Tx) -> list[Account]:
    return [Account(*row) for row in tx.execute(_ACCOUNTS)]


def account_named(tx: Tx, name: str) -> Account | None:
    row = tx.execute(_ACCOUNTS.where(accounts.c.name == name)).first()
    return Account(*row) if row else None


def account(tx: Tx, account_id: int) -> Account:
    return Account(*tx.execute(_ACCOUNTS.where(accounts.c.id == account_id)).one())


def add_account(tx: Tx, name: str) -> Account:
    values = {"name": name, "default_policy": "direct", "created_at": clock.now()}
    return account(tx, tx.execute(insert(accounts).returning(accounts.c.id), values).scalar_one())


def set_default_policy(tx: Tx, account_id: int, policy: Policy) -> None:
    tx.execute(update(accounts).where(accounts.c.id == account_id).values(default_policy=policy))


def all_agents(tx: Tx, account_id: int) -> list[Agent]:
    return [Agent(*row) for row in tx.execute(_AGENTS.order_by(agents.c.name), {"account": account_id})]


def agent_named(tx: Tx, account_id: int, name: str) -> Agent | None:
    row = tx.execute(_AGENT, {"account": account_id, "name": name}).first()
    return Agent(*row) if row else None


def add_agent(tx: Tx, account_id: int, name: str, policy: Policy) -> Agent:
    values = {"account_id": account_id, "name": name, "policy": policy, "grants": [], "created_at": clock.now()}
    return Agent(*tx.execute(insert(agents).returning(*_AGENTS.selected_columns), values).one())


def update_agent(tx: Tx, agent_id: int, **values: Any) -> None:
    tx.execute(update(agents).where(agents.c.id == agent_id).values(values))


def all_vaults(tx: Tx, account_id: int) -> list[Vault]:
    return sorted(Vault(*row) for row in tx.execute(_VAULTS, {"account": account_id}))


def add_vault(tx: Tx, account_id: int, vault: Vault) -> None:
    tx.execute(insert(vaults), {"account_id": account_id, **vault._asdict()})
