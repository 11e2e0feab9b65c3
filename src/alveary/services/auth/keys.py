"""API keys, and what they share with OAuth grants: checking, listing and revoking."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from alveary import clock
from alveary.caller import ALL_SCOPES, Caller
from alveary.errors import Forbidden, InvalidInput, NotFound, StoreError, Unauthenticated
from alveary.project import Workspace
from alveary.services import access
from alveary.services.app import App
from alveary.store import accounts, activity
from alveary.store.auth import credentials
from alveary.store.auth.credentials import Credential, Token, TokenKind
from alveary.store.database import Tx
from alveary.store.records import Agent
from alveary.text import check_text, quoted
from alveary.tokens import fingerprint, new_id, new_secret

_LABEL_CHARS = 100
_USE_NOTED_EVERY = 10 * clock.MINUTE


def create(
    app: App, caller: Caller, agent: str, scopes: Iterable[str] = ALL_SCOPES, label: str = ""
) -> tuple[Credential, str]:
    """The key's record, and the key itself, which cannot be shown again. A new name registers the agent."""
    caller.require_human()
    check_text("The label", label, _LABEL_CHARS)
    name = access.clean_agent_name(agent)
    credential = Credential(new_id("k"), caller.account_id, name, label, clean_scopes(scopes), clock.now())
    with app.store.write(caller.account_id) as tx:
        enrol(tx, caller, credential)
        return credential, issue(tx, credential, "key", credential.scopes)


def list_credentials(app: App, caller: Caller) -> list[Credential]:
    """The keys and OAuth grants that work now."""
    caller.require_human()
    with app.store.read() as tx:
        return credentials.of_account(tx, caller.account_id)


def revoke(app: App, caller: Caller, credential_id: str) -> Credential:
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        for credential in credentials.of_account(tx, caller.account_id):
            if credential.id == credential_id:
                withdraw(tx, credential, by=caller.name)
                return credential
    raise NotFound(f"There is no key or grant {quoted(credential_id, 12)}. Give its id, not the secret.")


def authenticate(app: App, secret: str, audience: str, workspace: Workspace | None = None) -> tuple[Credential, Caller]:
    """Who presents this key or access token. Nothing is cached, so a revocation holds from the next call."""
    with app.store.read() as tx:
        found = credentials.by_token(tx, fingerprint(secret))
        agent = accounts.agent_named(tx, found[0].account_id, found[0].agent) if found else None
    if not (found and agent) or found[1].kind not in ("key", "access") or found[0].audience not in (None, audience):
        raise Unauthenticated("The key or token is unknown, expired or revoked.")
    credential, token = found
    _note_use(app, credential)
    return credential, access.caller_of(agent, credential.account_id, frozenset(token.scopes), workspace, credential.id)


def clean_scopes(scopes: Iterable[str]) -> list[str]:
    chosen = set(scopes)
    if not chosen or not chosen <= ALL_SCOPES:
        raise InvalidInput(f"Choose one or both of the scopes {' and '.join(sorted(ALL_SCOPES))}.")
    return sorted(chosen)


def enrol(tx: Tx, caller: Caller, credential: Credential) -> Agent:
    agent = access.register(tx, caller.account_id, credential.agent)
    if agent.revoked_at:
        raise Forbidden(f"The agent '{agent.name}' is revoked, and a revoked name stays revoked. Choose another.")
    credentials.add(tx, credential)
    activity.log(tx, caller.account_id, caller.name, f"issued {_noun(credential)}", detail=_detail(credential))
    return agent


def withdraw(tx: Tx, credential: Credential, *, by: str) -> None:
    credentials.remove(tx, credential)
    activity.log(tx, credential.account_id, by, f"revoked {_noun(credential)}", detail=_detail(credential))


def issue(
    tx: Tx,
    credential: Credential,
    kind: TokenKind,
    scopes: list[str],
    life: int | None = None,
    terms: dict[str, Any] | None = None,
) -> str:
    secret = new_secret(kind)
    expires_at = None if life is None else clock.now() + life
    credentials.add_token(tx, credential, Token(fingerprint(secret), kind, scopes, expires_at, terms=terms))
    return secret


def _note_use(app: App, credential: Credential) -> None:
    if clock.now() - (credential.last_used_at or 0) > _USE_NOTED_EVERY:
        # A read must neither wait for a writer nor fail on a full disk. The next call tries again.
        with suppress(StoreError), app.store.write(credential.account_id, wait=False) as tx:
            credentials.change(tx, credential, last_used_at=clock.now())


def _noun(credential: Credential) -> str:
    return "key" if credential.kind == "key" else "OAuth grant"


def _detail(credential: Credential) -> str:
    return f"{credential.agent}: {credential.id}"
