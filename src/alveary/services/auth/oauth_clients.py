"""OAuth clients. Anyone may register one, which grants nothing: only a human's consent does."""

import hmac
from urllib.parse import urlsplit

from alveary import clock
from alveary.errors import InvalidInput, Unauthenticated
from alveary.services.app import App
from alveary.services.auth import throttle
from alveary.services.auth.throttle import Limit
from alveary.store.auth import oauth
from alveary.store.auth.oauth import Client
from alveary.text import excerpt, one_line, quoted
from alveary.tokens import fingerprint

LOOPBACK_HOSTS = frozenset({"localhost", "127.0.0.1", "::1"})

_URI_COUNT = 10
_URI_CHARS = 1_000
_NAME_CHARS = 60
_UNUSED_LIFE = 7 * clock.DAY
_CURSOR_REDIRECT = "cursor://anysphere.cursor-mcp/oauth/callback"


def register(
    app: App, client_id: str, name: str | None, redirect_uris: list[str], secret: str | None, address: str
) -> None:
    if not 1 <= len(redirect_uris) <= _URI_COUNT:
        raise InvalidInput(f"A client needs from 1 to {_URI_COUNT} redirect URIs.")
    for uri in redirect_uris:
        _check_redirect(uri)
    throttle.count(
        app, Limit("registrations", 30, clock.HOUR, address), Limit("registrations", 2_000, clock.HOUR, "anyone")
    )
    shown = one_line(excerpt(name or "", _NAME_CHARS)) or "Unnamed client"
    digest = fingerprint(secret) if secret else None
    with app.store.write(None) as tx:
        oauth.add_client(tx, Client(client_id, shown, redirect_uris, digest, clock.now() + _UNUSED_LIFE))


def find(app: App, client_id: str) -> Client | None:
    with app.store.read() as tx:
        return oauth.client(tx, client_id) if client_id.isprintable() else None


def authenticate(app: App, client_id: str, secret: str) -> Client:
    """A public client has no secret: PKCE and rotation protect its tokens."""
    client = find(app, client_id)
    if not client or (client.secret_digest and not hmac.compare_digest(client.secret_digest, fingerprint(secret))):
        raise Unauthenticated("The client is unknown, or its secret is wrong.")
    return client


def is_registered(uri: str, registered: list[str]) -> bool:
    """An exact match, but a program on the person's own machine listens on whichever port is free."""
    return _without_loopback_port(uri) in map(_without_loopback_port, registered)


def is_loopback(uri: str) -> bool:
    parts = urlsplit(uri)
    return parts.scheme == "http" and parts.hostname in LOOPBACK_HOSTS and "@" not in parts.netloc


def _without_loopback_port(uri: str) -> str:
    parts = urlsplit(uri)
    return parts._replace(netloc=parts.hostname or "").geturl() if is_loopback(uri) else uri


def _check_redirect(uri: str) -> None:
    parts = urlsplit(uri)
    if not (parts.scheme == "https" or is_loopback(uri) or uri == _CURSOR_REDIRECT):
        raise InvalidInput(f"The redirect URI {quoted(uri, 100)} must use HTTPS, or HTTP on loopback.")
    if "#" in uri or "@" in parts.netloc or len(uri) > _URI_CHARS:
        raise InvalidInput(f"A redirect URI has no fragment, no user name and at most {_URI_CHARS:,} characters.")
