"""Queries on OAuth clients and their requests, which belong to no account until a human agrees."""

from typing import Any, NamedTuple

from sqlalchemy import delete, insert, or_, select, update

from alveary import clock
from alveary.store.auth.tables import oauth_clients, oauth_requests
from alveary.store.database import Tx


class Client(NamedTuple):
    id: str
    name: str
    redirect_uris: list[str]
    secret_digest: str | None
    expires_at: int | None
    """None once a human has let the client in."""


def add_client(tx: Tx, client: Client) -> None:
    tx.execute(delete(oauth_clients).where(oauth_clients.c.expires_at <= clock.now()))
    tx.execute(insert(oauth_clients), client._asdict())


def client(tx: Tx, client_id: str) -> Client | None:
    unexpired = or_(oauth_clients.c.expires_at.is_(None), oauth_clients.c.expires_at > clock.now())
    statement = select(*(oauth_clients.c[name] for name in Client._fields))
    row = tx.execute(statement.where(oauth_clients.c.id == client_id, unexpired)).first()
    return Client(*row) if row else None


def keep_client(tx: Tx, client_id: str) -> None:
    tx.execute(update(oauth_clients).where(oauth_clients.c.id == client_id).values(expires_at=None))


def add_request(tx: Tx, digest: str, terms: dict[str, Any], expires_at: int) -> None:
    tx.execute(delete(oauth_requests).where(oauth_requests.c.expires_at <= clock.now()))
    tx.execute(insert(oauth_requests), {"digest": digest, "terms": terms, "expires_at": expires_at})


def request(tx: Tx, digest: str, *, take: bool = False) -> dict[str, Any] | None:
    """With `take` it is removed in the same statement, so that only one answer can get it."""
    live = (oauth_requests.c.digest == digest) & (oauth_requests.c.expires_at > clock.now())
    terms = oauth_requests.c.terms
    statement = delete(oauth_requests).where(live).returning(terms) if take else select(terms).where(live)
    return tx.execute(statement).scalar()
