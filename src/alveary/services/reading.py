"""Keyed reads: one memory, its history, and lists."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from alveary import limits
from alveary.caller import Caller
from alveary.errors import Forbidden, InvalidInput, NotFound
from alveary.project import short_name
from alveary.services import access, addressing
from alveary.services.app import App
from alveary.store import listings, memories
from alveary.store.database import Tx
from alveary.store.listings import Selection as Selection
from alveary.store.records import LIVE, Memory, Version
from alveary.text import one_line, quoted

_FOR_AGENTS = {*LIVE, "redacted", "pending"}


@dataclass(frozen=True)
class Recalled:
    memory: Memory
    value: str
    data: bytes | None
    others: list[Memory]
    """Memories under the same key in other vaults."""


def recall(app: App, caller: Caller, name: str, vaults: Sequence[str] = ()) -> Recalled:
    """The memory in force, or the tombstone of a redacted one. With `vaults`, only from those."""
    with app.store.read() as tx:
        wanted = {access.find_vault(tx, caller, vault).name for vault in vaults}
        found = [each for each in _found(tx, caller, name, any_standing=False) if not wanted or each.vault in wanted]
        if not found:
            raise addressing.NoSuchMemory(name)
        return _whole(tx, found)


def to_edit(app: App, caller: Caller, name: str) -> Recalled:
    """Like `recall`, but the name must mean exactly one memory in force."""
    with app.store.read() as tx:
        return _whole(tx, [addressing.to_change(tx, caller, name)])


def show(app: App, caller: Caller, name: str) -> Recalled:
    """Like `recall`, and for the human also what is in the trash or the inbox."""
    with app.store.read() as tx:
        return _whole(tx, _found(tx, caller, name, any_standing=caller.is_human))


def history(
    app: App, caller: Caller, name: str, *, before: int | None = None, limit: int, chars: int
) -> tuple[Memory, list[Version]]:
    """Versions before the current one, newest first, each with at most `chars` of its text."""
    with app.store.read() as tx:
        memory = _found(tx, caller, name, any_standing=caller.is_human)[0]
        before = memory.number if before is None else before
        return memory, memories.earlier_versions(tx, caller, memory, before=before, limit=limit, chars=chars)


def version(app: App, caller: Caller, memory: Memory, number: int) -> Version:
    """One earlier version with its whole text."""
    with app.store.read() as tx:
        found = memories.earlier_versions(tx, caller, memory, before=number + 1, limit=1, chars=limits.VALUE_BYTES)
    if not found or found[0].number != number:
        raise NotFound(f"Memory {quoted(memory.name)} has no earlier version {number}.")
    return found[0]


def page(
    app: App, caller: Caller, selection: Selection, *, limit: int, after: int | None = None, oldest_first: bool = False
) -> list[Memory]:
    with app.store.read() as tx:
        allowed = _allowed(tx, caller, selection)
        return listings.page(tx, caller, allowed, limit=limit, after=after, oldest_first=oldest_first)


def count(app: App, caller: Caller, selection: Selection, most: int | None = None) -> int:
    with app.store.read() as tx:
        return listings.count(tx, caller, _allowed(tx, caller, selection), most)


def tags(app: App, caller: Caller, limit: int | None = None) -> list[str]:
    with app.store.read() as tx:
        return listings.tags(tx, caller, limit)


def projects(app: App, caller: Caller, limit: int) -> list[str]:
    with app.store.read() as tx:
        return listings.projects(tx, caller, limit)


def complete_key(app: App, caller: Caller, prefix: str, limit: int) -> list[str]:
    with app.store.read() as tx:
        return list(dict.fromkeys(listings.keys_starting(tx, caller, prefix, limit)))


def _found(tx: Tx, caller: Caller, name: str, *, any_standing: bool) -> list[Memory]:
    tiers = addressing.ANY_STANDING if any_standing else (LIVE, addressing.ERASED)
    if found := addressing.first_matches(tx, caller, name, tiers, expired=any_standing):
        return found
    raise addressing.NoSuchMemory(name)


def _whole(tx: Tx, found: list[Memory]) -> Recalled:
    memory, *others = found
    data = memories.content(tx, memory).data if memory.is_blob else None
    return Recalled(memory, memories.value(tx, memory), data, others)


def _allowed(tx: Tx, caller: Caller, selection: Selection) -> Selection:
    if not caller.is_human and (selection.with_expired or not _FOR_AGENTS.issuperset(selection.states)):
        raise Forbidden("Only the human sees the trash.")
    if selection.vault:
        selection = replace(selection, vault=access.find_vault(tx, caller, selection.vault).name)
    if selection.project:
        selection = replace(selection, project=_full_name(tx, caller, selection.project))
    if selection.author:
        selection = replace(selection, author=selection.author.lower())
    return replace(selection, tag=selection.tag.strip()) if selection.tag else selection


def _full_name(tx: Tx, caller: Caller, project: str) -> str:
    """A project may be given by the last part of its name, if no other ends so."""
    if short_name(project) != project:
        return project
    known = listings.projects(tx, caller, None)
    meant = [each for each in known if short_name(each) == project]
    if len(meant) > 1 and project not in known:
        raise InvalidInput(f"Several projects end in {quoted(project)}. Give one of: {one_line(', '.join(meant))}.")
    return meant[0] if len(meant) == 1 else project
