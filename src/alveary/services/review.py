"""The human's inbox: what waits there, and approving or rejecting it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from alveary import clock
from alveary.caller import HUMAN, Caller
from alveary.errors import Conflict, InvalidInput, NotFound, StoreError
from alveary.search.index import Text
from alveary.services import addressing, erasure, forgetting, proposals, search, validation
from alveary.services.app import App
from alveary.services.ledger import Ledger, change
from alveary.store import activity, listings, memories
from alveary.store.database import Tx
from alveary.store.listings import Selection
from alveary.store.records import Content, Memory, State
from alveary.text import quoted

Kind = Literal["fact", "edit", "forget", "redact", "note"]

WAITING = Selection(("pending", "withdrawn", "hidden"), with_expired=True)
NOTES = Selection(("noted",))
_LISTED = "listed the notes"
_KINDS: dict[State, Kind] = {"pending": "fact", "withdrawn": "forget", "hidden": "redact", "noted": "note"}


class StaleApproval(Conflict):
    def __init__(self, entry_id: str) -> None:
        super().__init__(f"{entry_id}, or the memory that it would change, has changed meanwhile. Review it again.")


@dataclass(frozen=True)
class Item:
    kind: Kind
    entry: Memory
    by: str
    """Who asks for it."""
    target: Memory | None = None
    superseded: Memory | None = None
    reason: str | None = None

    @property
    def ref(self) -> str:
        """The id, with a mark of all that the human is shown. A decision on it fails if any of that has changed."""
        shown = proposals.basis_of(self.entry, self.target, self.superseded)
        return f"{self.entry.id}@{self.kind[0]}{shown}"

    @property
    def outdated(self) -> bool:
        """Whether what the entry would change has itself changed since the entry was written."""
        return self.kind in ("fact", "edit") and self.entry.basis != proposals.basis_of(self.target, self.superseded)


@dataclass
class Decided:
    memories: list[Memory]
    batch: str
    """Undoes the decision, but for erasures."""
    erasures: list[erasure.Erasure] = field(default_factory=list)


def inbox(app: App, caller: Caller, selection: Selection, *, limit: int, after: int | None = None) -> list[Item]:
    """WAITING comes oldest first, and NOTES newest first."""
    caller.require_human()
    with app.store.read() as tx:
        page = listings.page(tx, caller, selection, limit=limit, after=after, oldest_first=selection != NOTES)
        return [describe(tx, caller, entry) for entry in page]


def item(app: App, caller: Caller, ref: str) -> Item:
    """By id, or by a `ref` that must still be true."""
    caller.require_human()
    with app.store.read() as tx:
        return _seen(tx, caller, ref)


def texts(app: App, caller: Caller, shown: Item) -> tuple[str, str | None]:
    """The whole text of the entry, and of the memory that it edits."""
    caller.require_human()
    with app.store.read() as tx:
        new, old = (
            memory and (memory.preview if memory.is_blob else memories.value(tx, memory))
            for memory in (shown.entry, shown.target)
        )
    return new or "", old


def similar(app: App, caller: Caller, shown: Sequence[Item]) -> dict[str, list[search.Hit]]:
    """By entry id, the memories in force that each fact, edit or note may repeat or contradict."""
    items = [each for each in shown if each.kind in ("fact", "edit", "note") and not each.entry.is_blob]
    prepared = app.index.prepare([Text(each.entry.key, each.entry.title, each.entry.opening) for each in items])
    return {
        each.entry.id: search.similar(app, caller, text, exclude_pk=(each.target or each.entry).pk)
        for each, text in zip(items, prepared, strict=True)
    }


def approve(
    app: App, caller: Caller, refs: Sequence[str], *, text: str | None = None, keep_expiry: bool = False
) -> Decided:
    """All or none. `text` is the human's own wording, in place of the entry's."""
    caller.require_human()
    decided = _decide(app, caller, refs, lambda ledger, ref: _approve(ledger, _fresh(ledger, ref), text, keep_expiry))
    erased = [memory for memory in decided.memories if memory.state == "redacted"]
    decided.erasures = [erasure.finish(app, memory) for memory in erased]
    return decided


def reject(app: App, caller: Caller, refs: Sequence[str]) -> Decided:
    """All or none. A request to forget or erase is turned down by bringing the memory back."""
    caller.require_human()
    return _decide(app, caller, refs, lambda ledger, ref: _reject(ledger, _seen(ledger.tx, caller, ref)))


def note_listing(app: App, caller: Caller) -> None:
    """Call before listing notes that may then be approved by their bare ids, which say nothing of what was shown."""
    caller.require_human()
    with suppress(StoreError), app.store.write(caller.account_id) as tx:
        if listings.count(tx, caller, NOTES, 1):
            activity.log(tx, caller.account_id, caller.name, _LISTED)


def _decide(app: App, caller: Caller, refs: Sequence[str], decide: Callable[[Ledger, str], Memory]) -> Decided:
    # One lock covers the checks and the changes, so no edit can land between them.
    return change(
        app, caller, lambda ledger: Decided([decide(ledger, ref) for ref in dict.fromkeys(refs)], ledger.batch)
    )


def _fresh(ledger: Ledger, ref: str) -> Item:
    """A bare id stands for a proposal as it was written, and for a note as it was last listed."""
    shown = _seen(ledger.tx, ledger.caller, ref)
    if "@" not in ref and (shown.outdated or _changed_since_listed(ledger.tx, shown)):
        raise StaleApproval(ref)
    return shown


def _changed_since_listed(tx: Tx, shown: Item) -> bool:
    note = shown.entry
    if shown.kind != "note" or note.number == 1:
        return False
    listed = activity.latest(tx, note.account_id, actor=HUMAN, action=_LISTED, since=note.created_at, limit=1)
    return bool(listed) and listed[0].at < note.updated_at


def _approve(ledger: Ledger, shown: Item, text: str | None, keep_expiry: bool) -> Memory:
    entry, target = shown.entry, shown.target
    if shown.kind == "redact":
        return erasure.erase(ledger, entry)
    if shown.kind == "forget":
        return ledger.close(entry, "forgotten", "agreed to forget")
    proposed = memories.content(ledger.tx, entry)
    content = _as_approved(proposed, target, text, keep_expiry)
    validation.check_content(entry.key, content)
    if shown.superseded and shown.superseded != target:
        forgetting.retire(ledger, shown.superseded, "superseded")
    addressing.require_free_key(ledger, target or entry, content.space)
    author = entry.author if content.value == proposed.value else ledger.caller.name
    confirmed = proposals.confirmed_now()
    if target:
        proposals.require_no_erasure_request(target)
        ledger.move(entry, "merged", "merged", target_pk=target.pk)
        return ledger.revise(target, content, "approved edit", None, author=author, **confirmed)
    if content != proposed:
        return ledger.revise(entry, content, "approved", None, author=author, target_pk=None, **confirmed)
    return ledger.move(entry, action="approved", target_pk=None, **confirmed)


def _as_approved(content: Content, target: Memory | None, text: str | None, keep_expiry: bool) -> Content:
    if text is not None:
        content = content._replace(value=text, data=None, content_type=None)
    if not keep_expiry:
        return proposals.without_agent_expiry(content, target)
    if content.expires_at and content.expires_at <= clock.now():
        raise InvalidInput("The expiry that the agent set has passed. Approve without keeping it, or reject.")
    return content._replace(expiry_by_agent=False)


def _reject(ledger: Ledger, shown: Item) -> Memory:
    entry = shown.entry
    if shown.kind == "forget":
        return forgetting.reinstate(ledger, entry, "confirmed", "kept")
    if shown.kind != "redact":
        return ledger.close(entry, "rejected", "rejected", prior_state=entry.state)
    state = entry.hidden_from or "forgotten"
    if (
        state == "noted"
        and entry.key
        and any(holder.space == entry.space for holder in addressing.holders(ledger, entry.key))
    ):
        return ledger.close(entry, "forgotten", "kept in the trash", prior_state="noted", hidden_from=None)
    return ledger.move(entry, state, "kept", hidden_from=None)


def _seen(tx: Tx, caller: Caller, ref: str) -> Item:
    entry_id = ref.partition("@")[0]
    entry = next((memory for memory in memories.addressed(tx, caller, entry_id) if memory.id == entry_id), None)
    if entry is None or (entry.state == "noted" and entry.has_expired(clock.now())):
        raise NotFound(f"No entry found for id {quoted(entry_id)}.")
    if entry.state == "dropped":
        raise Conflict(f"{entry_id} was taken back or replaced by its author. Review the inbox again.")
    if entry.state not in _KINDS:
        raise Conflict(f"{entry_id} is {entry.state} already.")
    shown = describe(tx, caller, entry)
    if ref not in (entry_id, shown.ref):
        raise StaleApproval(entry_id)
    return shown


def describe(tx: Tx, caller: Caller, entry: Memory) -> Item:
    kind = _KINDS[entry.state]
    if kind == "redact":
        events = activity.of_memory(tx, caller.account_id, entry.pk)
        request = next((event for event in events if event.before), None)
        reason = next((event.detail for event in events if event.action == erasure.REASON), None)
        return Item(kind, entry, request.actor if request else entry.author, reason=reason)
    if kind != "fact":
        return Item(kind, entry, entry.closed_by or entry.author)
    now = clock.now()
    older = memories.by_pk(tx, caller, entry.supersedes_pk)
    older = older if older and older.is_live and not older.has_expired(now) else None
    # If the edited memory is gone, or a key was free, the entry meets whatever holds its key now.
    same_key = memories.addressed(tx, caller, entry.key) if entry.key else []
    rivals = [memory for memory in same_key if memory.key == entry.key and memory.space == entry.space]
    candidates = [*memories.by_pks(tx, caller, [entry.target_pk]).values(), *rivals]
    target = next((memory for memory in candidates if memory.holds_key and not memory.has_expired(now)), None)
    return Item("edit" if target else "fact", entry, entry.author, target, older)
