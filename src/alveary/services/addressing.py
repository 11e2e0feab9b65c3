"""Which memory a key or an id means."""

from collections.abc import Collection, Iterable

from alveary import clock, limits
from alveary.caller import Caller
from alveary.errors import Conflict, InvalidInput, NotFound
from alveary.services.ledger import Ledger
from alveary.store import memories
from alveary.store.database import Tx
from alveary.store.records import LIVE, OPEN_SPACE, Memory, State
from alveary.text import check_text, quoted

ERASED: tuple[State, ...] = ("redacted",)
ANY_STANDING: tuple[tuple[State, ...], ...] = (
    LIVE,
    ("withdrawn", "hidden"),
    ("forgotten",),
    ("pending", "rejected"),
    ERASED,
)
"""What the human means by a key: the memory itself before a mere edit of it, and a tombstone last."""


class NoSuchMemory(NotFound):
    def __init__(self, name: str) -> None:
        super().__init__(f"No memory found for key {quoted(name)}.")


def matches(
    tx: Tx, caller: Caller, name: str, states: Collection[State] = LIVE, *, expired: bool = False
) -> list[Memory]:
    """An id means one memory. A key means the newest in each space, private ones first."""
    return first_matches(tx, caller, name, [states], expired=expired)


def first_matches(
    tx: Tx, caller: Caller, name: str, tiers: Iterable[Collection[State]], *, expired: bool = False
) -> list[Memory]:
    """The matches in the first set of states that has any. `expired` lets in expired memories."""
    now, named = clock.now(), _named(tx, caller, name)
    found = [memory for memory in named if (expired or not memory.has_expired(now)) and not _outlived(memory, named)]
    for states in tiers:
        if newest := {memory.space: memory for memory in reversed(found) if memory.state in states}:
            return sorted(newest.values(), key=lambda memory: (memory.space == OPEN_SPACE, memory.space))
    return []


def is_id(tx: Tx, caller: Caller, name: str) -> bool:
    return any(memory.id == name for memory in _named(tx, caller, name))


def to_change(tx: Tx, caller: Caller, name: str, states: Collection[State] = LIVE, *, expired: bool = False) -> Memory:
    if memory := only(name, matches(tx, caller, name, states, expired=expired)):
        return memory
    raise NoSuchMemory(name)


def only(name: str, found: list[Memory]) -> Memory | None:
    if len(found) > 1:
        choices = ", ".join(f"{memory.id} in '{memory.vault}'" for memory in found)
        raise InvalidInput(f"The key {quoted(name)} is in several vaults: {choices}. Give the id in place of the key.")
    return found[0] if found else None


def holders(ledger: Ledger, name: str) -> list[Memory]:
    """What holds this key or id, one for each space. A holder that has expired gives way."""
    now = clock.now()
    held = []
    for memory in _named(ledger.tx, ledger.caller, name):
        if memory.holds_key and memory.has_expired(now) and memory.state != "hidden":
            ledger.expire(memory)
        elif memory.holds_key:
            held.append(memory)
    return held


def require_free_key(ledger: Ledger, memory: Memory, space: str) -> None:
    """Before `memory` takes its key in `space`."""
    for holder in holders(ledger, memory.key) if memory.key else []:
        if holder.pk != memory.pk and holder.key == memory.key and holder.space == space:
            raise Conflict(
                f"Conflict: the key {quoted(memory.name)} is now held by {holder.id}, written by {holder.author}. "
                "Forget that memory first, or update it instead."
            )


def _named(tx: Tx, caller: Caller, name: str) -> list[Memory]:
    """Newest first. In whatever state its memory is, an id wins over a key that is spelled the same."""
    check_text("The key", name, limits.KEY_CHARS)
    found = memories.addressed(tx, caller, name)
    return [memory for memory in found if memory.id == name][:1] or found


def _outlived(memory: Memory, same_key: list[Memory]) -> bool:
    """A tombstone speaks for its key only until the key is used again."""
    if memory.state != "redacted":
        return False
    rivals = (other for other in same_key if other.space == memory.space and other.state not in ("pending", "redacted"))
    return any(max(other.updated_at, other.closed_at or 0) > (memory.closed_at or 0) for other in rivals)
