"""Queries on what agents present over HTTP: API keys and OAuth grants, and their tokens."""

from typing import Any, Literal, NamedTuple

from sqlalchemy import bindparam, delete, insert, or_, select, update

from alveary import clock
from alveary.store.auth.tables import credentials, tokens
from alveary.store.database import Tx
from alveary.store.tables import agents

TokenKind = Literal["key", "code", "access", "refresh"]


class Credential(NamedTuple):
    """An API key or an OAuth grant: one way for one agent to come in."""

    id: str
    account_id: int
    agent: str
    label: str
    """The human's note on a key, or the name that an OAuth client gave itself and where it is answered."""
    scopes: list[str]
    created_at: int
    client_id: str | None = None
    audience: str | None = None
    """The public URL of the server that a grant is good for."""
    last_used_at: int | None = None
    expires_at: int | None = None

    @property
    def kind(self) -> Literal["key", "oauth"]:
        return "oauth" if self.client_id else "key"


class Token(NamedTuple):
    digest: str
    kind: TokenKind
    scopes: list[str]
    expires_at: int | None = None
    spent_at: int | None = None
    terms: dict[str, Any] | None = None
    """The authorization request that a code answers."""


_OF_LIVE_AGENTS = credentials.join(
    agents,
    (agents.c.account_id == credentials.c.account_id)
    & (agents.c.name == credentials.c.agent)
    & agents.c.revoked_at.is_(None),
)
_CREDENTIALS = select(*(credentials.c[name] for name in Credential._fields)).select_from(_OF_LIVE_AGENTS)
_BY_TOKEN = (
    _CREDENTIALS.add_columns(*(tokens.c[name] for name in Token._fields))
    .join(tokens, tokens.c.credential_id == credentials.c.id)
    .where(
        tokens.c.digest == bindparam("digest"),
        or_(tokens.c.expires_at.is_(None), tokens.c.expires_at > bindparam("now")),
    )
)


def add(tx: Tx, credential: Credential) -> None:
    tx.execute(insert(credentials), credential._asdict())


def change(tx: Tx, credential: Credential, **values: Any) -> None:
    tx.execute(update(credentials).where(credentials.c.id == credential.id).values(values))


def remove(tx: Tx, credential: Credential) -> None:
    tx.execute(delete(credentials).where(credentials.c.id == credential.id))


def of_account(tx: Tx, account_id: int) -> list[Credential]:
    """Those that still work, oldest first."""
    unexpired = or_(credentials.c.expires_at.is_(None), credentials.c.expires_at > clock.now())
    statement = _CREDENTIALS.where(credentials.c.account_id == account_id, unexpired)
    return [Credential(*row) for row in tx.execute(statement.order_by(credentials.c.created_at))]


def by_token(tx: Tx, digest: str) -> tuple[Credential, Token] | None:
    """None once the token has expired or its agent is revoked."""
    row = tx.execute(_BY_TOKEN, {"digest": digest, "now": clock.now()}).first()
    split = len(Credential._fields)
    return (Credential(*row[:split]), Token(*row[split:])) if row else None


def add_token(tx: Tx, credential: Credential, token: Token) -> None:
    tx.execute(insert(tokens), {"account_id": credential.account_id, "credential_id": credential.id, **token._asdict()})


def spend(tx: Tx, token: Token) -> None:
    tx.execute(update(tokens).where(tokens.c.digest == token.digest).values(spent_at=clock.now()))


def sweep_tokens(tx: Tx, credential: Credential) -> None:
    tx.execute(delete(tokens).where(tokens.c.credential_id == credential.id, tokens.c.expires_at <= clock.now()))


def sweep(tx: Tx, account_id: int) -> None:
    tx.execute(
        delete(credentials).where(credentials.c.account_id == account_id, credentials.c.expires_at <= clock.now())
    )
