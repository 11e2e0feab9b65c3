"""Which memory a key or an id means."""

from collections.abc import Collection

from alveary import clock
from alveary.caller import Caller
from alveary.errors import Conflict, InvalidInput, NotFound
from alveary.services.ledger import Ledger
from alveary.store import memories
from alveary.store.database import Tx
from alveary.store.records import LIVE, OPEN_SPACE, Memory, State
from alveary.text import quoted


class NoSuchMemory(NotFound):
    def __init__(self, name: str) -> None:
        super().__init__(f"No memory found for key {quoted(name)}.")


def matches(
    tx: Tx, caller: Caller, name: str, states: Collection[State] = LIVE, *, expired: bool = False
) -> list[Memory]:
    """An id means one memory. A key means the newest in each space, private ones first."""
    now = clock.now()
    found = [memory for memory in memories.addressed(tx, caller, name) if memory.state in states]
    found = [memory for memory in found if expired or not memory.has_expired(now)]
    if by_id := [memory for memory in found if memory.id == name]:
        return by_id[:1]
    newest = {memory.space: memory for memory in reversed(found)}
    return sorted(newest.values(), key=lambda memory: (memory.space == OPEN_SPACE, memory.space))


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
    for memory in {memory.pk: memory for memory in memories.addressed(ledger.tx, ledger.caller, name)}.values():
        if memory.holds_key and memory.has_expired(now) and memory.state != "hidden":
            ledger.expire(memory)
        elif memory.holds_key:
            held.append(memory)
    return [memory for memory in held if memory.id == name] or held


def require_free_key(ledger: Ledger, memory: Memory, space: str) -> None:
    """Before `memory` takes its key in `space`."""
    for holder in holders(ledger, memory.key) if memory.key else []:
        if holder.pk != memory.pk and holder.key == memory.key and holder.space == space:
            raise Conflict(
                f"Conflict: the key {quoted(memory.name)} is now held by {holder.id}, written by {holder.author}. "
                "Forget that memory first, or update it instead."
            )
