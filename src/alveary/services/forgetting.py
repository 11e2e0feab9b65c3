"""Forgetting, which can be taken back, and the trash."""

from alveary import clock
from alveary.caller import HUMAN, Caller
from alveary.errors import Forbidden, InvalidInput
from alveary.services import addressing
from alveary.services.app import App
from alveary.services.ledger import REOPENED, Ledger, change, changing
from alveary.store import listings, memories
from alveary.store.listings import Selection
from alveary.store.records import LIVE, Memory, State

TRASH = Selection(states=("forgotten", "withdrawn", "rejected"), with_expired=True)
_PAGE = 500
_RESTORABLE: tuple[tuple[State, ...], ...] = (("withdrawn",), ("forgotten",), ("rejected",))


def forget(app: App, caller: Caller, name: str, *, entry: bool = False) -> Memory:
    """With `entry`, the name may be that of a pending or forgotten entry, and the answer says so."""
    caller.require_direct()
    with changing(app, caller) as ledger:
        if entry and not addressing.matches(ledger.tx, caller, name):
            return _settled(addressing.to_change(ledger.tx, caller, name, ("pending", "withdrawn", "forgotten")))
        return retire(ledger, addressing.to_change(ledger.tx, caller, name), "forgot")


def forget_tagged(app: App, caller: Caller, tag: str) -> tuple[int, int]:
    """How many were forgotten, and how many an agent had to skip because they are confirmed."""
    caller.require_direct()
    forgettable = Selection(LIVE if caller.is_human else ("noted",), tag=tag.strip())
    forgotten, after = 0, None
    # A transaction a page, so that other writers are not held up by a large tag.
    while True:
        with changing(app, caller) as ledger:
            page = listings.page(ledger.tx, caller, forgettable, limit=_PAGE, after=after)
            for memory in page:
                retire(ledger, memory, "forgot")
            forgotten += len(page)
            if len(page) < _PAGE:
                return forgotten, listings.count(ledger.tx, caller, Selection(("confirmed",), tag=tag.strip()))
            after = page[-1].pk


def retire(ledger: Ledger, memory: Memory, action: str) -> Memory:
    """An agent's forgetting of a confirmed memory stands in the inbox, and the key stays taken meanwhile."""
    needs_consent = memory.state == "confirmed" and not ledger.caller.is_human
    return ledger.close(memory, "withdrawn" if needs_consent else "forgotten", action, prior_state=memory.state)


def restore(app: App, caller: Caller, name: str) -> Memory:
    """Return a forgotten memory to the state that it had."""
    caller.require_direct()
    return change(app, caller, lambda ledger: _restore(ledger, name))


def reinstate(ledger: Ledger, memory: Memory, state: State, action: str) -> Memory:
    if state in LIVE:
        addressing.require_free_key(ledger, memory, memory.space)
    if state in LIVE and memory.has_expired(clock.now()):
        content = memories.content(ledger.tx, memory)._replace(expires_at=None, expiry_by_agent=False)
        return ledger.revise(memory, content, action, None, state=state, author=memory.author, **REOPENED)
    return ledger.move(memory, state, action, **REOPENED)


def empty_trash(app: App, caller: Caller) -> int:
    """Delete for good what is forgotten or rejected. What waits for the human's consent stays."""
    caller.require_human()
    selection = Selection(("forgotten", "rejected"), with_expired=True)
    deleted = 0
    while True:
        with changing(app, caller) as ledger:
            page = listings.page(ledger.tx, caller, selection, limit=_PAGE)
            for memory in page:
                for edit in memories.edits_of(ledger.tx, memory):
                    if edit.state == "merged":
                        memories.delete_memory(ledger.tx, edit)
                memories.delete_memory(ledger.tx, memory)
            deleted += len(page)
            if len(page) < _PAGE:
                ledger.log("emptied the trash", f"{deleted:,} deleted")
                return deleted


def sweep_expired(ledger: Ledger) -> None:
    for memory in listings.expired(ledger.tx, ledger.caller, _PAGE):
        ledger.expire(memory)


def _restore(ledger: Ledger, name: str) -> Memory:
    tx, caller = ledger.tx, ledger.caller
    found = addressing.first_matches(tx, caller, name, _RESTORABLE, expired=caller.is_human)
    known = [memory for memory in found if memory.state != "rejected" or caller.name in (HUMAN, memory.author)]
    memory = addressing.only(name, known)
    if memory is None:
        return _settled(addressing.to_change(tx, caller, name, ("pending", *LIVE)))
    if memory.closed_by == HUMAN and not caller.is_human:
        raise Forbidden(f"The human {'rejected' if memory.state == 'rejected' else 'forgot'} this, so it stays so.")
    return reinstate(ledger, memory, memory.prior_state or "pending", "restored")


def _settled(memory: Memory) -> Memory:
    """Asking for the state that a memory already has is no error, so a retry is safe."""
    if memory.state == "pending":
        raise InvalidInput(f"{memory.id} is pending, so it cannot be forgotten or restored. Its author can discard it.")
    return memory
