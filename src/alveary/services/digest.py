"""What an agent should know when it starts: this project's entries, and those with no project."""

from collections import Counter
from dataclasses import dataclass

from alveary.caller import Caller
from alveary.services import access
from alveary.services.app import App
from alveary.store import listings
from alveary.store.listings import Selection
from alveary.store.records import Memory, State

_ACTIVE: tuple[tuple[State, str], ...] = (("confirmed", "current"), ("confirmed", "todo"))
_PINNED_MOST = 30


@dataclass(frozen=True)
class Digest:
    confirmed: list[Memory]
    notes: list[Memory]
    pending: int


def digest(app: App, caller: Caller, limit: int) -> Digest:
    """Pinned entries, then the latest `limit` of each active vault, and apart from them the latest `limit` notes."""
    with app.store.read() as tx:
        noted: tuple[tuple[State, str], ...] = tuple(
            ("noted", vault.name) for vault in access.visible_vaults(tx, caller) if vault.name != "archive"
        )
        pinned = listings.pinned(tx, caller, _PINNED_MOST)
        recent = listings.recent(tx, caller, _ACTIVE + noted, limit + len(pinned))
        pending = listings.count(tx, caller, Selection(("pending",)))
    confirmed = [memory for memory in recent if memory.state == "confirmed" and memory not in pinned]
    by_vault = sorted(_first_of_each_vault(confirmed, limit), key=lambda memory: memory.vault)
    return Digest(pinned + by_vault, [memory for memory in recent if memory.state == "noted"][:limit], pending)


def _first_of_each_vault(found: list[Memory], limit: int) -> list[Memory]:
    taken: Counter[str] = Counter()
    kept = []
    for memory in found:
        taken[memory.vault] += 1
        if taken[memory.vault] <= limit:
            kept.append(memory)
    return kept
