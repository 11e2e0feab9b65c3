"""How the human gets into the page: a password or a one-time link starts a browser session."""

from alveary import clock, services
from alveary.caller import Caller
from alveary.errors import Forbidden
from alveary.services import access
from alveary.services.app import App
from alveary.services.auth import throttle
from alveary.services.auth.throttle import Limit
from alveary.store import accounts
from alveary.store.auth import sign_ins
from alveary.store.database import Tx
from alveary.text import one_line
from alveary.tokens import fingerprint, new_secret

LINK_LIFE = 10 * clock.MINUTE
SESSION_LIFE = 14 * clock.DAY

_PERIOD = 15 * clock.MINUTE
_WRONG = "The account or the password is wrong."


def new_link(app: App, caller: Caller) -> str:
    """A secret that signs one browser in, once."""
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        return _issue(tx, caller.account_id, "link", LINK_LIFE)


def redeem_link(app: App, link: str) -> str:
    """The secret of a new browser session."""
    with app.store.read() as tx:
        account_id = sign_ins.account_of(tx, "link", fingerprint(link))
    if account_id is not None:
        with app.store.write(account_id) as tx:
            if sign_ins.remove(tx, fingerprint(link)):
                return _issue(tx, account_id, "session", SESSION_LIFE)
    raise Forbidden("This link has been used or has expired.")


def log_in(app: App, account: str, password: str, address: str) -> str:
    """The secret of a new browser session. Attempts are counted before the check, so that a burst gains nothing."""
    name = one_line(account.strip().lower()[:100]).encode("ascii", "replace").decode()
    limits = (
        Limit("failed sign-ins", 10, _PERIOD, f"{name} from {address}"),
        Limit("failed sign-ins", 50, _PERIOD, f"from {address}"),
        Limit("failed sign-ins", 200, _PERIOD, f"as {name}"),
    )
    throttle.count(app, *limits)
    with app.store.read() as tx:
        found = accounts.account_named(tx, name)
        hashed = sign_ins.password_hash(tx, found.id) if found else None
    if not services.auth.accounts.password_matches(hashed, password) or found is None:
        raise Forbidden(_WRONG)
    throttle.forgive(app, *limits)
    with app.store.write(found.id) as tx:
        if sign_ins.password_hash(tx, found.id) != hashed:
            raise Forbidden(_WRONG)
        return _issue(tx, found.id, "session", SESSION_LIFE)


def signed_in(app: App, session: str) -> Caller | None:
    """The human, for a live browser session. No credential of an agent is ever one."""
    with app.store.read() as tx:
        account_id = sign_ins.account_of(tx, "session", fingerprint(session))
        return None if account_id is None else access.human_of(tx, account_id)


def log_out(app: App, session: str, *, everywhere: bool = False) -> None:
    if caller := signed_in(app, session):
        with app.store.write(caller.account_id) as tx:
            if everywhere:
                sign_ins.remove_all(tx, caller.account_id)
            else:
                sign_ins.remove(tx, fingerprint(session))


def _issue(tx: Tx, account_id: int, kind: sign_ins.Kind, life: int) -> str:
    secret = new_secret(kind)
    sign_ins.add(tx, account_id, kind, fingerprint(secret), clock.now() + life)
    return secret
