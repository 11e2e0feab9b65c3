"""An OAuth grant's tokens: each code and refresh token buys the next pair, once."""

from typing import NamedTuple

from alveary import clock
from alveary.caller import SYSTEM
from alveary.errors import Unauthenticated
from alveary.services.app import App
from alveary.services.auth import keys
from alveary.store.auth import credentials
from alveary.store.auth.credentials import Credential, Token, TokenKind
from alveary.tokens import fingerprint

ACCESS_LIFE = clock.HOUR
REFRESH_LIFE = 90 * clock.DAY


class Pair(NamedTuple):
    access: str
    refresh: str


def find(app: App, secret: str, kind: TokenKind, audience: str) -> tuple[Credential, Token] | None:
    """A spent token is found too, so that `exchange` sees its second use."""
    with app.store.read() as tx:
        found = credentials.by_token(tx, fingerprint(secret))
    return found if found and found[1].kind == kind and found[0].audience == audience else None


def exchange(app: App, account_id: int, secret: str, scopes: list[str]) -> Pair:
    """A second use means that two parties hold the token, and nobody can tell which is the client: the grant ends."""
    with app.store.write(account_id) as tx:
        if found := credentials.by_token(tx, fingerprint(secret)):
            grant, token = found
            if token.spent_at is None:
                credentials.spend(tx, token)
                credentials.sweep_tokens(tx, grant)
                credentials.change(tx, grant, expires_at=clock.now() + REFRESH_LIFE)
                return Pair(
                    keys.issue(tx, grant, "access", scopes, ACCESS_LIFE),
                    keys.issue(tx, grant, "refresh", grant.scopes, REFRESH_LIFE),
                )
            keys.withdraw(tx, grant, by=SYSTEM)
    raise Unauthenticated("The code or token was used before, so the grant has ended. Connect again.")


def give_up(app: App, account_id: int, secret: str) -> None:
    """The client revokes one of its tokens, and the whole grant goes with it."""
    with app.store.write(account_id) as tx:
        if found := credentials.by_token(tx, fingerprint(secret)):
            keys.withdraw(tx, found[0], by=found[0].agent)
