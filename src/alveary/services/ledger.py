"""The one way that a memory changes: its row, version, index entry and activity move in one transaction."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from alveary import clock
from alveary.caller import SYSTEM, Caller
from alveary.search.index import Prepared, Text
from alveary.services.app import App
from alveary.store import activity, memories
from alveary.store.database import Tx
from alveary.store.records import OPENING_CHARS, Content, Memory, State, Version
from alveary.tokens import fingerprint, new_id

STANDING = ("state", "prior_state", "hidden_from", "closed_by", "closed_at", "confirmed_at", "target_pk")
"""What the log keeps of a memory before each change, with its version number, so that the change can be undone."""

REOPENED: dict[str, Any] = dict.fromkeys(("prior_state", "hidden_from", "closed_by", "closed_at"))
"""The fields to clear when a memory comes back."""

Result = TypeVar("Result")

_LIGHT = Content._fields[:-2]
_QUICK_CHARS = 10_000
"""Analyzing this much takes about as long as a commit."""


class _Unanalyzed(Exception):
    """Rolls back a change that met long texts."""


class Ledger:
    """Records changes and checks no permission: the services that call it hold the rules."""

    def __init__(self, app: App, tx: Tx, caller: Caller, analyzed: dict[Text, Prepared] | None) -> None:
        self.app = app
        self.tx = tx
        self.caller = caller
        self.batch = new_id("b")
        self.owes_vectors = False
        self.unanalyzed: set[Text] = set()
        self._analyzed = analyzed

    def create(
        self,
        key: str | None,
        content: Content,
        state: State,
        action: str,
        prepared: Prepared | None = None,
        **fields: Any,
    ) -> Memory:
        """`fields` override the defaults, which are those of a write made now by the caller."""
        now = clock.now()
        row: dict[str, Any] = dict.fromkeys(Memory._fields)
        row |= {"id": new_id("m"), "account_id": self.caller.account_id, "key": key, "state": state, "number": 1}
        row |= {"author": self.caller.name, "created_at": now, "updated_at": now}
        row |= {"confirmed_at": now if state == "confirmed" else None, **summary(content), **fields}
        return self.create_all([(Memory(**row), content, prepared)], action)[0]

    def create_all(self, new: Sequence[tuple[Memory, Content, Prepared | None]], action: str) -> list[Memory]:
        """Rows that are complete but for their pks. Together they hold the lock far less long than one by one."""
        stored = memories.insert_all(self.tx, [(memory, content) for memory, content, _ in new])
        for memory, (_, _, prepared) in zip(stored, new, strict=True):
            if memory.is_live:
                self._index(memory, prepared)
        pks = [memory.pk for memory in stored]
        activity.log_creations(self.tx, self.caller.account_id, self.caller.name, action, pks, self.batch)
        return stored

    def revise(
        self, memory: Memory, content: Content, action: str, prepared: Prepared | None = None, **fields: Any
    ) -> Memory:
        """Add a version."""
        # A version is addressed by its time, so two never share one.
        moment = max(clock.now(), memory.updated_at + 1)
        row: dict[str, Any] = {"number": memory.number + 1, "author": self.caller.name, "updated_at": moment}
        after = memory._replace(**(row | summary(content) | fields))
        memories.add_version(self.tx, after, Version(after.number, after.author, after.updated_at, content))
        memories.save(self.tx, memory, after)
        self._follow(memory, after, action, prepared)
        return after

    def move(self, memory: Memory, state: State, action: str, *, actor: str | None = None, **fields: Any) -> Memory:
        """Change the standing and not the text."""
        after = memory._replace(state=state, **fields)
        memories.save(self.tx, memory, after)
        self._follow(memory, after, action, None, actor)
        return after

    def close(self, memory: Memory, state: State, action: str, *, actor: str | None = None, **fields: Any) -> Memory:
        closer = actor or self.caller.name
        return self.move(memory, state, action, actor=actor, closed_by=closer, closed_at=clock.now(), **fields)

    def expire(self, memory: Memory) -> Memory:
        """To the trash, not away: else an agent could destroy another's note by giving it a short life."""
        prior_state = memory.prior_state or memory.state
        return self.close(memory, "forgotten", "expired", actor=SYSTEM, prior_state=prior_state, hidden_from=None)

    def blank(self, memory: Memory, state: State, action: str) -> Memory:
        """Keep the row as a tombstone, with nothing of what it said."""
        memories.delete_versions(self.tx, memory)
        nothing = summary(Content(memory.vault, memory.space, memory.project)) | {"digest": "", "basis": None}
        return self.close(memory, state, action, prior_state=None, hidden_from=None, **nothing)

    def log(self, action: str, detail: str | None, memory: Memory | None = None) -> None:
        pk = memory.pk if memory else None
        activity.log(self.tx, self.caller.account_id, self.caller.name, action, detail=detail, memory_pk=pk)

    def _follow(
        self, before: Memory, after: Memory, action: str, prepared: Prepared | None, actor: str | None = None
    ) -> None:
        if after.is_live:
            self._index(after, prepared)
        elif before.is_live:
            self.app.index.drop(self.tx, before)
        activity.log(
            self.tx,
            after.account_id,
            actor or self.caller.name,
            action,
            memory_pk=after.pk,
            before=standing_of(before),
            batch=self.batch,
        )

    def _index(self, memory: Memory, prepared: Prepared | None) -> None:
        if prepared := prepared or self._analysis(memory):
            self.owes_vectors |= self.app.index.put(self.tx, memory, prepared)

    def _analysis(self, memory: Memory) -> Prepared | None:
        """None for a long text that `change` has yet to analyze."""
        text = Text(memory.key, memory.title, memories.value(self.tx, memory))
        if self._analyzed and text in self._analyzed:
            return self._analyzed[text]
        if self._analyzed is None or len(text.value) <= _QUICK_CHARS:
            return self.app.index.analyze(text)
        self.unanalyzed.add(text)
        return None


@contextmanager
def changing(
    app: App, caller: Caller, *, wait: bool = True, analyzed: dict[Text, Prepared] | None = None
) -> Iterator[Ledger]:
    """For work that puts no text in force, or brings it prepared. Any other goes through `change`."""
    with app.store.write(caller.account_id, wait=wait) as tx:
        ledger = Ledger(app, tx, caller, analyzed)
        yield ledger
        if ledger.unanalyzed:
            raise _Unanalyzed
    if ledger.owes_vectors:
        app.index.catch_up()


def change(
    app: App, caller: Caller, work: Callable[[Ledger], Result], analyzed: dict[Text, Prepared] | None = None
) -> Result:
    """One transaction that never keeps other writers waiting while a long text is analyzed.

    Which texts the work puts in force is known only under the lock. If some are long, it is rolled back, they are
    analyzed, and it runs again, so it must have no effect outside the store.
    """
    analyzed = dict(analyzed or {})
    while True:
        try:
            with changing(app, caller, analyzed=analyzed) as ledger:
                return work(ledger)
        except _Unanalyzed:
            analyzed |= {text: app.index.analyze(text) for text in ledger.unanalyzed}


def standing_of(memory: Memory) -> dict[str, Any]:
    return {name: getattr(memory, name) for name in (*STANDING, "number")}


def summary(content: Content) -> dict[str, Any]:
    """The columns of a memory's row that come from its current version."""
    body = content.value if content.data is None else content.data
    row = {name: getattr(content, name) for name in _LIGHT}
    return row | {"digest": digest_of(body), "length": len(body), "opening": content.value[:OPENING_CHARS]}


def digest_of(body: str | bytes) -> str:
    return fingerprint(body)[:32]
