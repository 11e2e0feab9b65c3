"""The activity log, as the human reads it."""

from alveary import clock
from alveary.caller import Caller
from alveary.services.app import App
from alveary.store import activity, memories
from alveary.store.records import Event, Memory


def recent(
    app: App, caller: Caller, *, actor: str | None = None, since: int = 0, before: int | None = None, limit: int
) -> list[tuple[Event, Memory | None]]:
    """Newest first, each with the memory that it concerns."""
    caller.require_human()
    with app.store.read() as tx:
        events = activity.latest(tx, caller.account_id, actor=actor, since=since, before=before, limit=limit)
        concerned = memories.by_pks(tx, caller, {event.memory_pk for event in events})
    return [(event, concerned.get(event.memory_pk or 0)) for event in events]


def daily_counts(app: App, caller: Caller, days: int, *, actor: str | None = None) -> dict[int, int]:
    """Events by the start of their UTC day, oldest first."""
    caller.require_human()
    today = clock.now() // clock.DAY * clock.DAY
    starts = range(today - (days - 1) * clock.DAY, today + 1, clock.DAY)
    with app.store.read() as tx:
        return {
            start: activity.count_between(tx, caller.account_id, start, start + clock.DAY, actor) for start in starts
        }
