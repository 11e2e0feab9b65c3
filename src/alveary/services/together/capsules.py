"""Capsules as the human reads and erases them."""

from pathlib import Path

from alveary.caller import Caller
from alveary.errors import NotFound
from alveary.services.app import App
from alveary.services.together.fleets import find
from alveary.store import activity
from alveary.store.together import capsules, fleets
from alveary.store.together.records import Capsule
from alveary.text import quoted


def latest(app: App, caller: Caller, *, fleet: str | None = None, limit: int) -> list[Capsule]:
    """Newest first: those that the account's agents wrote, or all that reach one fleet."""
    caller.require_human()
    with app.store.read() as tx:
        if fleet:
            return capsules.of_fleet(tx, caller.account_id, find(tx, caller, fleet).id, limit)
        return capsules.of_account(tx, caller.account_id, limit)


def get(app: App, caller: Caller, note_id: str) -> Capsule:
    caller.require_human()
    with app.store.read() as tx:
        fleet_ids = [fleet.id for fleet in fleets.of_account(tx, caller.account_id)]
        if found := capsules.visible_to_human(tx, caller.account_id, note_id, fleet_ids):
            return found
    raise NotFound(f"There is no capsule {quoted(note_id, 64)}.")


def delete(app: App, caller: Caller, note_id: str) -> tuple[bool, list[Path]]:
    """Erase a capsule for good. Returns whether the store's files are clean yet, and the copies out of reach."""
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        if not capsules.remove(tx, caller.account_id, note_id):
            raise NotFound(f"None of your agents wrote a capsule {quoted(note_id, 64)}.")
        activity.log(tx, caller.account_id, caller.name, "deleted capsule", detail=note_id)
        app.store.dialect.note_erasure(tx)
    return app.store.finish_erasure()
