"""Redaction: the text leaves the store for good."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from alveary import limits
from alveary.caller import Caller
from alveary.services import addressing
from alveary.services.app import App
from alveary.services.credentials import refuse_credentials
from alveary.services.ledger import Ledger, changing
from alveary.store import memories
from alveary.store.records import Memory
from alveary.text import check_text

REASON = "gave a reason"
_TELLING_WORD = re.compile(r"\w{4,}|\w*\d\w*")


@dataclass
class Erasure:
    outcome: Literal["redacted", "already", "queued"]
    memory: Memory
    files_clean: bool = True
    """False while a reader keeps old pages alive. The next write finishes the job."""
    copies: list[Path] = field(default_factory=list)


def redact(app: App, caller: Caller, name: str, reason: str | None = None) -> Erasure:
    caller.require_direct()
    check_text("'reason'", reason or "", limits.REASON_CHARS)
    refuse_credentials(reason)
    with changing(app, caller) as ledger:
        memory = _addressed(ledger, name)
        if memory.state == "redacted":
            return Erasure("already", memory)
        reason = reason and _without_quotes(ledger, reason, memory)
        may_erase = caller.is_human or all(_is_own(ledger, each) for each in _carriers(ledger, memory))
        if may_erase:
            memory = erase(ledger, memory)
        elif memory.state != "hidden":
            memory = _hide(ledger, memory)
        if reason:
            ledger.log(REASON, reason, memory)
    return finish(app, memory) if may_erase else Erasure("queued", memory)


def erase(ledger: Ledger, memory: Memory) -> Memory:
    """Call `finish` after the commit."""
    erased = []
    for each in _carriers(ledger, memory):
        erased.append(ledger.blank(each, "redacted" if each.pk == memory.pk else "dropped", "redacted"))
        memories.delete_traces(ledger.tx, each)
    ledger.app.store.dialect.note_erasure(ledger.tx)
    return erased[0]


def finish(app: App, memory: Memory) -> Erasure:
    return Erasure("redacted", memory, *app.store.finish_erasure())


def _addressed(ledger: Ledger, name: str) -> Memory:
    """Of what waits in the inbox or was rejected, an agent reaches only its own."""
    tx, caller = ledger.tx, ledger.caller
    found = addressing.first_matches(tx, caller, name, addressing.ANY_STANDING, expired=caller.is_human)
    if found and found[0].state in ("pending", "rejected") and not caller.is_human:
        found = [memory for memory in found if _is_own(ledger, memory)]
    if memory := addressing.only(name, found or addressing.matches(tx, caller, name, addressing.ERASED)):
        return memory
    raise addressing.NoSuchMemory(name)


def _carriers(ledger: Ledger, memory: Memory) -> list[Memory]:
    """The memory first, then its queued edits, and discarded copies of the same text under the same key."""
    same_key = memories.addressed(ledger.tx, ledger.caller, memory.key) if memory.key else []
    copies = [other for other in same_key if other.digest == memory.digest and not other.holds_key]
    found = [memory, *(copy for copy in copies if copy.space == memory.space)]
    found += [edit for each in found for edit in memories.edits_of(ledger.tx, each) if edit.digest]
    return list({each.pk: each for each in found}.values())


def _is_own(ledger: Ledger, memory: Memory) -> bool:
    return memory.confirmed_at is None and memories.authors(ledger.tx, memory) == {ledger.caller.name}


def _hide(ledger: Ledger, memory: Memory) -> Memory:
    # Who closed a forgotten memory is kept, since it decides who may restore it.
    return ledger.move(memory, "hidden", "asked to redact", hidden_from=memory.state)


def _without_quotes(ledger: Ledger, reason: str, memory: Memory) -> str:
    """The reason outlives the text, so it may not repeat a word of any version."""
    words = {word.casefold() for word in _TELLING_WORD.findall(reason)}
    for each in _carriers(ledger, memory):
        for number in range(1, each.number + 1):
            content = memories.version(ledger.tx, each, number).content
            erased = "\n".join([content.value, content.title or "", *content.tags]).casefold()
            words = {word for word in words if word not in erased}
    return _TELLING_WORD.sub(lambda word: word[0] if word[0].casefold() in words else "…", reason)
