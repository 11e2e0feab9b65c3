"""Who may do what: accounts, agents, their policies and vault grants."""

import re
from typing import Any

from alveary import clock
from alveary.caller import ALL_SCOPES, HUMAN, SYSTEM, Caller, Policy
from alveary.errors import Conflict, Forbidden, InvalidInput, NotFound
from alveary.project import Workspace
from alveary.services.app import App
from alveary.store import accounts, activity, listings
from alveary.store.database import Tx
from alveary.store.records import Account, Agent, Vault
from alveary.text import quoted

LOCAL_ACCOUNT = "default"
DEFAULT_VAULT = Vault("current", private=False)
PRIVATE_VAULT = Vault("private", private=True)
_FIRST_VAULTS = [DEFAULT_VAULT, *(Vault(name, False) for name in ("todo", "reference", "archive")), PRIVATE_VAULT]
_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")


def clean_name(name: str, kind: str) -> str:
    """Names are plain lower-case ASCII, so that none can be made to look like another."""
    cleaned = name.strip().lower()
    if not name.isascii() or not _NAME.fullmatch(cleaned):
        raise InvalidInput(
            f"{quoted(name, 64)} cannot name {kind}. Use up to 64 letters, digits, dots, dashes or underscores."
        )
    return cleaned


def clean_agent_name(name: str) -> str:
    cleaned = clean_name(name, "an agent")
    if cleaned in (HUMAN, SYSTEM):
        raise InvalidInput(f"The name '{cleaned}' is reserved. Give the agent another.")
    return cleaned


def find_account(app: App, name: str | None = None) -> Account:
    """The local account is made on first use. Any other must exist."""
    name = clean_name(name or LOCAL_ACCOUNT, "an account")
    with app.store.read() as tx:
        found = accounts.account_named(tx, name)
    if found:
        return found
    if name != LOCAL_ACCOUNT:
        raise NotFound(f"There is no account '{name}'.")
    with app.store.write(None) as tx:
        return accounts.account_named(tx, name) or open_account(tx, name)


def open_account(tx: Tx, name: str) -> Account:
    account = accounts.add_account(tx, name)
    for vault in _FIRST_VAULTS:
        accounts.add_vault(tx, account.id, vault)
    return account


def human(app: App, account_id: int) -> Caller:
    with app.store.read() as tx:
        return human_of(tx, account_id)


def human_of(tx: Tx, account_id: int) -> Caller:
    private = frozenset(vault.name for vault in accounts.all_vaults(tx, account_id) if vault.private)
    return Caller(account_id, HUMAN, grants=private)


def agent(
    app: App,
    account_id: int,
    name: str,
    *,
    scopes: frozenset[str] = ALL_SCOPES,
    workspace: Workspace | None = None,
    window: str = "",
) -> Caller:
    """The agent as it stands now. Call this for every request, so that a revocation or a grant holds at once."""
    name = clean_agent_name(name)
    with app.store.read() as tx:
        found = accounts.agent_named(tx, account_id, name)
    if found is None:
        with app.store.write(account_id) as tx:
            found = register(tx, account_id, name)
    return caller_of(found, account_id, scopes, workspace, window)


def caller_of(
    found: Agent, account_id: int, scopes: frozenset[str], workspace: Workspace | None, window: str
) -> Caller:
    if found.revoked_at:
        raise Forbidden(f"The human has revoked the agent '{found.name}'.")
    return Caller(
        account_id,
        found.name,
        found.id,
        scopes,
        found.policy,
        frozenset(found.grants),
        workspace,
        window,
        found.default_fleet_id,
    )


def register(tx: Tx, account_id: int, name: str) -> Agent:
    """The agent of this name. A new one takes the account's default policy."""
    if found := accounts.agent_named(tx, account_id, name):
        return found
    activity.log(tx, account_id, name, "registered")
    return accounts.add_agent(tx, account_id, name, accounts.account(tx, account_id).default_policy)


def list_agents(app: App, caller: Caller) -> list[Agent]:
    caller.require_human()
    with app.store.read() as tx:
        return accounts.all_agents(tx, caller.account_id)


def default_policy(app: App, caller: Caller) -> Policy:
    with app.store.read() as tx:
        return accounts.account(tx, caller.account_id).default_policy


def set_default_policy(app: App, caller: Caller, policy: Policy) -> None:
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        accounts.set_default_policy(tx, caller.account_id, policy)
        activity.log(tx, caller.account_id, caller.name, "set default policy", detail=policy)


def set_policy(app: App, caller: Caller, name: str, policy: Policy) -> Agent:
    """An agent that has not connected yet is registered, so that its policy holds from its first call."""
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        found = register(tx, caller.account_id, clean_agent_name(name))
        _change_agent(tx, caller, found, "set policy", policy, policy=policy)
    return found._replace(policy=policy)


def set_grant(app: App, caller: Caller, name: str, vault: str, *, granted: bool) -> None:
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        chosen = find_vault(tx, caller, vault)
        if not chosen.private:
            raise InvalidInput(f"The vault '{chosen.name}' is open: every agent already sees it.")
        # A mistyped name must not pass for a grant taken back.
        found = register(tx, caller.account_id, clean_agent_name(name)) if granted else known_agent(tx, caller, name)
        grants = {*found.grants, chosen.name} if granted else set(found.grants) - {chosen.name}
        _change_agent(tx, caller, found, "granted" if granted else "took back", chosen.name, grants=sorted(grants))


def revoke(app: App, caller: Caller, name: str) -> None:
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        _change_agent(tx, caller, known_agent(tx, caller, name), "revoked", None, revoked_at=clock.now())


def known_agent(tx: Tx, caller: Caller, name: str) -> Agent:
    if found := accounts.agent_named(tx, caller.account_id, clean_agent_name(name)):
        return found
    names = ", ".join(other.name for other in accounts.all_agents(tx, caller.account_id)) or "none yet"
    raise NotFound(f"There is no agent {quoted(name)}. The agents are: {names}.")


def visible_vaults(tx: Tx, caller: Caller) -> list[Vault]:
    every = accounts.all_vaults(tx, caller.account_id)
    return [vault for vault in every if not vault.private or vault.name in caller.grants]


def find_vault(tx: Tx, caller: Caller, name: str) -> Vault:
    """A private vault without the grant gives the same error as one that does not exist."""
    visible = {vault.name: vault for vault in visible_vaults(tx, caller)}
    if found := visible.get(name.strip().lower()):
        return found
    raise NotFound(f"There is no vault {quoted(name, 64)}. Use one of: {', '.join(visible)}.")


def vaults(app: App, caller: Caller) -> list[Vault]:
    with app.store.read() as tx:
        return visible_vaults(tx, caller)


def list_vaults(app: App, caller: Caller) -> dict[Vault, int]:
    """Each vault with the number of memories in it."""
    with app.store.read() as tx:
        counts = listings.count_by_vault(tx, caller)
        return {vault: counts.get(vault.name, 0) for vault in visible_vaults(tx, caller)}


def add_vault(app: App, caller: Caller, name: str, *, private: bool) -> Vault:
    """A Caller made before this does not see a new private vault: ask `human` for a fresh one."""
    caller.require_human()
    vault = Vault(clean_name(name, "a vault"), private)
    with app.store.write(caller.account_id) as tx:
        if any(other.name == vault.name for other in accounts.all_vaults(tx, caller.account_id)):
            raise Conflict(f"The vault '{vault.name}' exists already.")
        accounts.add_vault(tx, caller.account_id, vault)
        activity.log(tx, caller.account_id, caller.name, "added vault", detail=vault.name)
    return vault


def _change_agent(tx: Tx, caller: Caller, found: Agent, action: str, detail: str | None, **values: Any) -> None:
    accounts.update_agent(tx, found.id, **values)
    activity.log(tx, caller.account_id, caller.name, action, detail=f"{found.name}: {detail}" if detail else found.name)
