"""Storing what an import has decided on."""

from typing import Any

from alveary.search.index import Prepared
from alveary.services import erasure, proposals
from alveary.services.ledger import Ledger, standing_of
from alveary.services.transfer import arrivals
from alveary.services.transfer.arrivals import Arrival, Known, Step
from alveary.store import activity, memories
from alveary.store.records import Content, Memory

_ACTION = "imported"


class Landing:
    """One transaction's worth. Plain new memories, which are nearly all, go in together to keep the lock brief."""

    def __init__(self, ledger: Ledger, known: Known) -> None:
        self._ledger = ledger
        self._known = known
        self._plain: list[tuple[Memory, Content, Prepared | None]] = []

    def take(self, arrival: Arrival, step: Step, prepared: Prepared | None) -> None:
        if not (step.existing or arrival.entry or self._known.holder(arrival.memory)):
            memory = arrival.memory._replace(id=self._known.id_for(arrival), account_id=self._ledger.caller.account_id)
            self._plain.append((memory, arrival.content, prepared))
        else:
            # Memories keep the order of the file, and the one that this step meets may not have a pk yet.
            self.flush()
            step = step._replace(existing=step.existing and self._known.by_id[step.existing.id])
            memory = _apply(self._ledger, self._known, arrival, step, prepared)
        self._known.add(memory)

    def flush(self) -> None:
        if self._plain:
            for memory in self._ledger.create_all(self._plain, _ACTION):
                self._known.add(memory)
            self._plain = []


def _apply(ledger: Ledger, known: Known, arrival: Arrival, step: Step, prepared: Prepared | None) -> Memory:
    new, content, existing = arrival.memory, arrival.content, step.existing
    if existing and not arrival.entry:
        # Other programs know nothing of where the human has filed the memory since.
        content = content._replace(vault=existing.vault, space=existing.space, title=content.title or existing.title)
        content = content._replace(project=existing.project)
    if existing and step.action != "queued":
        fits = (existing.key, content.title) == (new.key, new.title)
        return ledger.revise(existing, content, _ACTION, prepared if fits else None, **proposals.confirmed_now())
    if not existing and new.holds_key and (lapsed := known.holder(new)):
        known.add(ledger.expire(lapsed))
    fields = {name: value for name in arrivals.CARRIED if (value := getattr(new, name)) is not None}
    memory = ledger.create(new.key, content, new.state, _ACTION, prepared, **fields, **_links(known, arrival, step))
    if arrival.entry:
        _restore_past(ledger, memory, arrival)
    return memory


def _links(known: Known, arrival: Arrival, step: Step) -> dict[str, Any]:
    """What a pending entry would edit and supersede, by the pks of this store."""
    entry = arrival.entry
    if entry:
        target, older = (known.by_id.get(linked or "") for linked in (entry.edits, entry.supersedes))
        as_seen = entry.basis == [linked and linked.number for linked in (target, older)]
    else:
        target, older, as_seen = step.existing, None, step.action == "queued"
    basis = proposals.basis_of(target, older) if as_seen else None
    return {"target_pk": target and target.pk, "supersedes_pk": older and older.pk, "basis": basis}


def _restore_past(ledger: Ledger, memory: Memory, arrival: Arrival) -> None:
    for version in arrival.history:
        memories.add_version(ledger.tx, memory, version)
    if not memory.digest:
        memories.delete_versions(ledger.tx, memory)
    if arrival.entry and (asker := arrival.entry.erasure_asked_by):
        # The inbox reads from the log who asked for an erasure, and why.
        before = standing_of(memory._replace(state=memory.hidden_from or "forgotten", hidden_from=None))
        activity.log(ledger.tx, memory.account_id, asker, "asked to redact", memory_pk=memory.pk, before=before)
        if arrival.entry.erasure_reason:
            ledger.log(erasure.REASON, arrival.entry.erasure_reason, memory)
