"""Take changes back: one decision of the human's, or all that an agent did since some time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile

from alveary import clock
from alveary.caller import SYSTEM, Caller
from alveary.errors import Conflict
from alveary.services import access, addressing, erasure
from alveary.services.app import App
from alveary.services.ledger import STANDING, Ledger, change
from alveary.services.together import claims
from alveary.store import activity, memories
from alveary.store.database import Tx
from alveary.store.records import Event, Memory
from alveary.store.together import board, capsules
from alveary.text import plural

UNDID = "undid"

_PAGE = 200


@dataclass
class Undone:
    reverted: list[Memory] = field(default_factory=list)
    left: list[tuple[Memory, str]] = field(default_factory=list)
    """What could not be taken back, and why."""
    messages: int = 0
    claims: int = 0
    capsules: int = 0

    @property
    def summary(self) -> str:
        """What was taken back, as the object of a sentence."""
        counts = {"message": self.messages, "claim": self.claims, "capsule": self.capsules}
        deleted = ", ".join(plural(count, noun) for noun, count in counts.items() if count)
        changes = f"changes to {plural(len(self.reverted), 'memory', 'memories')}"
        return f"{changes}, and for good {deleted}" if deleted else changes


def undo_agent(app: App, caller: Caller, agent: str, since: int, *, dry_run: bool = False) -> Undone:
    """What it wrote goes to the trash, and what it changed or forgot comes back. Later work by others stays.

    Its messages, claims and capsules have no trash, and are deleted.
    """
    caller.require_human()
    with app.store.read() as tx:
        found = access.known_agent(tx, caller, agent)
        events = activity.latest(tx, caller.account_id, actor=found.name, since=since, limit=None)
    undone = _undo(app, caller, events, lambda event: event.actor == found.name and event.at >= since, dry_run)
    with app.store.read() if dry_run else app.store.write(caller.account_id) as tx:
        undone.messages = board.take_back(tx, caller.account_id, found.name, since, dry_run=dry_run)
        undone.claims = claims.take_back(tx, caller.account_id, found.name, since, dry_run=dry_run)
        undone.capsules = capsules.take_back(tx, found.id, since, dry_run=dry_run)
        if not dry_run and (undone.messages or undone.claims or undone.capsules):
            activity.log(tx, caller.account_id, caller.name, UNDID, detail=f"{found.name}: {undone.summary}")
    return undone


def undo_batch(app: App, caller: Caller, batch: str) -> Undone:
    """Take back one of the human's decisions of the last day."""
    caller.require_human()
    with app.store.read() as tx:
        events = activity.latest(tx, caller.account_id, batch=batch, since=clock.now() - clock.DAY, limit=None)
    return _undo(app, caller, events, lambda event: event.batch == batch, False)


def _undo(app: App, caller: Caller, events: list[Event], chosen: Callable[[Event], bool], dry_run: bool) -> Undone:
    # Newest first, so that a memory gives up its key before the one that held it earlier comes back.
    pks = list(dict.fromkeys(event.memory_pk for event in events if event.memory_pk))
    undone = Undone()
    for start in range(0, len(pks), _PAGE):
        page = change(app, caller, partial(_undo_page, pks[start : start + _PAGE], chosen, dry_run))
        undone.reverted += page.reverted
        undone.left += page.left
    return undone


def _undo_page(pks: list[int], chosen: Callable[[Event], bool], dry_run: bool, ledger: Ledger) -> Undone:
    undone = Undone()
    for pk in pks:
        if memory := memories.by_pk(ledger.tx, ledger.caller, pk):
            _undo_memory(ledger, memory, chosen, undone, dry_run)
    return undone


def _undo_memory(
    ledger: Ledger, memory: Memory, chosen: Callable[[Event], bool], undone: Undone, dry_run: bool
) -> None:
    if memory.state in ("redacted", "dropped"):
        if memory.state == "redacted":
            undone.left.append((memory, "it was erased"))
        return
    changes = _changes(ledger.tx, memory)
    run = list(takewhile(chosen, changes))
    if not run:
        undone.left.append((memory, f"{changes[0].actor} changed it later"))
    elif not _stands_as(ledger.tx, memory, run[-1]):
        try:
            undone.reverted.append(memory if dry_run else _revert(ledger, memory, run[-1]))
        except Conflict:
            undone.left.append((memory, "its key is in use again"))


def _changes(tx: Tx, memory: Memory) -> list[Event]:
    """Newest first. An expiry or an earlier undo is nobody's later work."""
    events = activity.of_memory(tx, memory.account_id, memory.pk)
    return [event for event in events if event.actor != SYSTEM and event.action not in (UNDID, erasure.REASON)]


def _stands_as(tx: Tx, memory: Memory, first: Event) -> bool:
    if first.before is None:
        return memory.state in ("forgotten", "rejected") and memory.closed_by != first.actor
    earlier = memories.version(tx, memory, first.before["number"])
    return memory.state == first.before["state"] and earlier.content == memories.content(tx, memory)


def _revert(ledger: Ledger, memory: Memory, first: Event) -> Memory:
    if first.before is None:
        if memory.state == "pending":
            return ledger.close(memory, "rejected", UNDID, prior_state="pending")
        prior_state = "confirmed" if memory.confirmed_at else "noted"
        return ledger.close(memory, "forgotten", UNDID, prior_state=prior_state, hidden_from=None)
    standing = {name: first.before[name] for name in STANDING}
    earlier = memories.version(ledger.tx, memory, first.before["number"])
    if memory._replace(**standing).holds_key:
        addressing.require_free_key(ledger, memory, earlier.content.space)
    if earlier.number == memory.number:
        return ledger.move(memory, action=UNDID, **standing)
    return ledger.revise(memory, earlier.content, UNDID, None, author=earlier.author, **standing)
