"""Search for a query that is still being typed."""

from alveary.caller import Caller
from alveary.services import search
from alveary.services.app import App
from alveary.store import listings
from alveary.store.listings import Selection

_NEWEST = 10_000


def find(app: App, caller: Caller, query: str, selection: Selection, *, limit: int) -> search.Found:
    """The ranked hits, then those of the newest memories that hold the query literally: the index has no half words."""
    caller.require_human()
    found = search.search(
        app,
        caller,
        query,
        limit=limit,
        tags=[selection.tag] if selection.tag else [],
        vaults=[selection.vault] if selection.vault else [],
        author=selection.author,
        project=selection.project,
        state=selection.states[0] if len(selection.states) == 1 else None,
    )
    if len(found.hits) == limit:
        return found
    with app.store.read() as tx:
        literal = listings.containing(tx, caller, selection, query, among=_NEWEST, limit=limit)
    ranked = {hit.memory.pk for hit in found.hits}
    more = [search.Hit.at_start(memory, 0.0) for memory in literal if memory.pk not in ranked]
    return found._replace(hits=[*found.hits, *more][:limit])
