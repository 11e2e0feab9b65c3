"""An OAuth client asks to come in, and the human decides as whom and with what."""

import itertools
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from alveary import clock
from alveary.caller import ALL_SCOPES, Caller, Policy
from alveary.errors import Conflict, InvalidInput, NotFound
from alveary.services import access
from alveary.services.app import App
from alveary.services.auth import keys, throttle
from alveary.services.auth.throttle import Limit
from alveary.store import accounts, activity
from alveary.store.auth import credentials, oauth
from alveary.store.auth.credentials import Credential
from alveary.store.database import Tx
from alveary.text import check_text
from alveary.tokens import fingerprint, new_id, new_secret

CODE_LIFE = 2 * clock.MINUTE

_REQUEST_LIFE = 30 * clock.MINUTE
_STATE_CHARS = 4_000
_CHALLENGE = re.compile(r"[\w-]{43}", re.ASCII)


class Terms(NamedTuple):
    """What a client asks for. Its name is its own claim; only the redirect is checked."""

    client_id: str
    client_name: str
    redirect_uri: str
    redirect_uri_given: bool
    scopes: list[str]
    state: str | None
    challenge: str
    issuer: str
    audience: str

    @property
    def redirect_host(self) -> str:
        return urlsplit(self.redirect_uri).netloc


class Pending(NamedTuple):
    terms: Terms
    suggested_name: str
    """A name that no agent of the account has."""


def ask(app: App, terms: Terms, address: str) -> str:
    """Keep a request for the human to answer, and return its id. With no scope of ours, it asks for both."""
    if not _CHALLENGE.fullmatch(terms.challenge):
        raise InvalidInput("'code_challenge' must be the SHA-256 of the verifier, in base64url without padding.")
    check_text("'state'", terms.state or "", _STATE_CHARS)
    throttle.count(app, Limit("authorization requests", 100, 10 * clock.MINUTE, address))
    terms = terms._replace(scopes=sorted(ALL_SCOPES.intersection(terms.scopes) or ALL_SCOPES))
    request_id = new_secret("request")
    with app.store.write(None) as tx:
        oauth.add_request(tx, fingerprint(request_id), terms._asdict(), clock.now() + _REQUEST_LIFE)
    return request_id


def pending(app: App, caller: Caller, request_id: str) -> Pending:
    caller.require_human()
    with app.store.read() as tx:
        terms = _terms(tx, request_id)
        taken = {agent.name for agent in accounts.all_agents(tx, caller.account_id)}
    # The suffix also keeps a client off the name that a local agent will register later, such as `claude-code`.
    stem = "-".join([*re.findall(r"[a-z0-9]+", terms.client_name.lower()[:40]), "remote"])
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return Pending(terms, next(name for name in names if name not in taken))


def allow(
    app: App,
    caller: Caller,
    request_id: str,
    agent: str,
    scopes: Iterable[str],
    policy: Policy,
    vaults: Iterable[str] = (),
    *,
    existing: bool = False,
) -> str:
    """Where to send the browser. The agent ends with exactly this policy and these private vaults.

    A name in use needs `existing`: the human's own word that this client is that agent.
    """
    caller.require_human()
    name, granted, now = access.clean_agent_name(agent), keys.clean_scopes(scopes), clock.now()
    if policy not in ("direct", "review"):
        raise InvalidInput("The policy must be 'direct' or 'review'.")
    with app.store.write(caller.account_id) as tx:
        terms = _terms(tx, request_id, take=True)
        if not set(granted) <= set(terms.scopes):
            raise InvalidInput(f"The client asked only for {' and '.join(terms.scopes)}.")
        if not existing and accounts.agent_named(tx, caller.account_id, name):
            raise Conflict(f"You have an agent named '{name}'. Choose another name, or say that this is that agent.")
        label = f"{terms.client_name} ({terms.redirect_host})"
        grant = Credential(new_id("g"), caller.account_id, name, label, granted, now, terms.client_id, terms.audience)
        credentials.sweep(tx, caller.account_id)
        enrolled = keys.enrol(tx, caller, grant._replace(expires_at=now + CODE_LIFE))
        private = sorted({vault.name for each in vaults if (vault := access.find_vault(tx, caller, each)).private})
        accounts.update_agent(tx, enrolled.id, policy=policy, grants=private)
        activity.log(tx, caller.account_id, caller.name, "consented", detail=f"{name}: {', '.join([policy, *private])}")
        oauth.keep_client(tx, terms.client_id)
        return _answer(terms, code=keys.issue(tx, grant, "code", granted, CODE_LIFE, terms._asdict()))


def deny(app: App, caller: Caller, request_id: str) -> str:
    """Where to send the browser."""
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        return _answer(_terms(tx, request_id, take=True), error="access_denied")


def _terms(tx: Tx, request_id: str, *, take: bool = False) -> Terms:
    if found := oauth.request(tx, fingerprint(request_id), take=take):
        return Terms(**found)
    raise NotFound("This request has been answered or has expired. Connect again from the client.")


def _answer(terms: Terms, **fields: str) -> str:
    state = {} if terms.state is None else {"state": terms.state}
    joint = "&" if "?" in terms.redirect_uri else "?"
    return terms.redirect_uri + joint + urlencode({**fields, **state, "iss": terms.issuer})
