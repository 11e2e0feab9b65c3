"""Housekeeping that rides on ordinary calls, since no daemon runs."""

from weakref import WeakKeyDictionary

from alveary import clock
from alveary.caller import Caller
from alveary.errors import StoreError
from alveary.services import forgetting
from alveary.services.app import App
from alveary.services.ledger import changing
from alveary.store import accounts
from alveary.store.database import Moved
from alveary.store.together import sql as together

_INTERVAL = clock.MINUTE
_last_visits: WeakKeyDictionary[App, dict[tuple[int, int | None], int]] = WeakKeyDictionary()


def visit(app: App, caller: Caller) -> None:
    """Once a minute: note that the agent is active, and clear away what has expired."""
    visits = _last_visits.setdefault(app, {})
    who, now = (caller.account_id, caller.agent_id), clock.now()
    if now - visits.get(who, 0) < _INTERVAL:
        return
    try:
        with changing(app, caller, wait=False) as ledger:
            if caller.agent_id is not None:
                accounts.update_agent(ledger.tx, caller.agent_id, last_active=now, last_project=caller.project)
            forgetting.sweep_expired(ledger)
            together.sweep_expired(ledger.tx, caller.account_id)
        visits[who] = now
    except StoreError as error:
        # A read must neither wait for a writer nor fail on a full disk. The next call tries again.
        # But an agent would take what a moved store says for today's truth.
        if isinstance(error, Moved) and not caller.is_human:
            raise
