"""Keyed writes: what is stored at once, and what waits for the human."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

from alveary import clock, limits
from alveary.caller import Caller
from alveary.errors import Conflict, Forbidden, InvalidInput, NotFound, StoreError
from alveary.project import short_name
from alveary.search.index import Text
from alveary.services import access, addressing, forgetting, proposals, search, validation
from alveary.services.app import App
from alveary.services.ledger import Ledger, change
from alveary.store import memories
from alveary.store.records import OPEN_SPACE, Content, Memory, Vault
from alveary.text import one_line, quoted

Outcome = Literal["stored", "updated", "unchanged", "exists", "queued"]


@dataclass(frozen=True)
class Write:
    """What is None keeps its present value. `key` may be an id, or None for a new keyless memory."""

    key: str | None
    value: str = ""
    data: bytes | None = None
    content_type: str | None = None
    title: str | None = None
    tags: list[str] | None = None
    ttl_seconds: int | None = None
    version: str | None = None
    vault: str | None = None
    supersedes: str | None = None
    everywhere: bool = False
    if_absent: bool = False


@dataclass
class Written:
    outcome: Outcome
    memory: Memory
    """The pending entry, if the write was queued."""
    name: str
    cleared: list[str] = field(default_factory=list)
    superseded: Memory | None = None
    similar: list[search.Hit] = field(default_factory=list)


def remember(app: App, caller: Caller, write: Write) -> Written:
    validation.check_sizes(write.key, write.title, write.value, write.data)
    validation.clean_tags(write.tags or [])
    if not 0 <= (write.ttl_seconds or 0) <= limits.TTL_SECONDS:
        raise InvalidInput(f"'ttl_seconds' must be from 1 to {limits.TTL_SECONDS:,}, or 0 for no expiry.")
    text = Text(write.key, write.title, write.value)
    (prepared,) = app.index.prepare([text])
    written = change(app, caller, lambda ledger: _apply(ledger, write), {text: prepared})
    if written.outcome in ("stored", "updated", "queued") and write.data is None:
        # The write is committed, so a hint that fails must not make it look lost.
        with suppress(StoreError):
            own_pk = written.memory.target_pk or written.memory.pk
            written.similar = search.similar(app, caller, prepared, exclude_pk=own_pk)
    return written


def restore_version(app: App, caller: Caller, name: str, version_timestamp: str) -> Written:
    """Bring back an earlier text, title and tags as a new version. The vault and the expiry stay."""
    moment = clock.parse(version_timestamp, "version_timestamp")
    return change(app, caller, lambda ledger: _restore(ledger, name, moment, version_timestamp))


def _restore(ledger: Ledger, name: str, moment: int, spelled: str) -> Written:
    memory = addressing.to_change(ledger.tx, ledger.caller, name)
    earlier = memories.version_recorded_at(ledger.tx, ledger.caller, memory, moment)
    if earlier is None:
        raise NotFound(
            f"Memory {quoted(name)} has no version {quoted(spelled)}. Copy a version_timestamp from its history."
        )
    _check_move(ledger.caller, earlier.content.space, memory.space)
    placing = ("vault", "space", "project", "expires_at", "expiry_by_agent")
    content = earlier.content._replace(**{name: getattr(memory, name) for name in placing})
    return _commit(ledger, memory.key, memory, content, None)


def _apply(ledger: Ledger, write: Write) -> Written:
    tx, caller = ledger.tx, ledger.caller
    vault = access.find_vault(tx, caller, write.vault) if write.vault else None
    existing = _addressed(ledger, write, vault)
    _check_lock(ledger, write, existing)
    if existing and existing.is_live and write.if_absent:
        return Written("exists", existing, existing.name)
    older = addressing.to_change(tx, caller, write.supersedes) if write.supersedes else None
    if older and existing and older.pk == existing.pk:
        older = None
    current = memories.content(tx, existing) if existing and _may_read(caller, existing) else None
    content = _merged(caller, write, vault, current or _blank(caller, existing, older))
    if existing and existing.is_live and content == current and (existing.state == "confirmed" or not caller.is_human):
        written = _unchanged(ledger, existing, content, older)
    else:
        written = _commit(ledger, existing.key if existing else write.key, existing, content, older)
    if current and written.outcome == "updated":
        written.cleared = ["tags"] * bool(current.tags and not content.tags)
        written.cleared += ["expiry"] * bool(current.expires_at and not content.expires_at)
    return written


def _unchanged(ledger: Ledger, existing: Memory, content: Content, older: Memory | None) -> Written:
    if older and ledger.caller.under_review:
        return _commit(ledger, existing.key, existing, content, older)
    superseded = forgetting.retire(ledger, older, "superseded") if older else None
    return Written("unchanged", existing, existing.name, superseded=superseded)


def _commit(
    ledger: Ledger, key: str | None, existing: Memory | None, content: Content, older: Memory | None
) -> Written:
    caller = ledger.caller
    validation.check_content(key, content)
    if existing and content.space != existing.space:
        _check_move(caller, existing.space, content.space)
        addressing.require_free_key(ledger, existing, content.space)
    if caller.under_review or (existing and existing.state != "noted" and not caller.is_human):
        entry = proposals.queue(ledger, key, content, target=existing, older=older)
        return Written("queued", entry, existing.name if existing else entry.name)
    superseded = forgetting.retire(ledger, older, "superseded") if older else None
    if existing is None:
        memory = ledger.create(key, content, "confirmed" if caller.is_human else "noted", "stored")
        return Written("stored", memory, memory.name, superseded=superseded)
    proposals.require_no_erasure_request(existing)
    standing = proposals.confirmed_now() if caller.is_human else {}
    memory = ledger.revise(existing, content, "updated", **standing)
    return Written("updated", memory, memory.name, superseded=superseded)


def _check_move(caller: Caller, from_space: str, to_space: str) -> None:
    if from_space not in (OPEN_SPACE, to_space) and not caller.is_human:
        raise Forbidden("Only the human moves a memory, or a version of it, out of a private vault.")


def _addressed(ledger: Ledger, write: Write, vault: Vault | None) -> Memory | None:
    if write.key is None:
        return None
    held = addressing.holders(ledger, write.key)
    if not held and addressing.is_id(ledger.tx, ledger.caller, write.key):
        raise InvalidInput(f"{write.key} is the id of an entry that is not in force. Write under a key instead.")
    if vault:
        held = [memory for memory in held if memory.space == vault.space or memory.id == write.key]
    return held[0] if held and write.if_absent else addressing.only(write.key, held)


def _may_read(caller: Caller, memory: Memory) -> bool:
    return memory.state != "hidden" or caller.is_human


def _check_lock(ledger: Ledger, write: Write, existing: Memory | None) -> None:
    caller, name = ledger.caller, quoted(write.key or "")
    if write.version is not None:
        if existing is None or not _may_read(caller, existing):
            raise Conflict(f"Conflict: no memory {name} exists now. Leave out 'version' to store it anew.")
        if write.version != existing.version:
            value = existing.preview + (" … [excerpt]" if existing.is_cut else "")
            raise Conflict(
                f"Conflict: memory {name} was changed by {existing.author}. Merge your change into the current value "
                f"and send it with the current version.\nversion: {existing.version}\nvalue: {value}"
            )
    elif existing and existing.project and caller.project and existing.project != caller.project:
        raise Conflict(
            f"Conflict: the key {name} belongs to the project {one_line(existing.project)}. "
            f"For this project use the key {quoted(_free_key(ledger, caller.project, existing.name))}. "
            f"To change the other project's memory, call remember with version '{existing.version}'."
        )


def _free_key(ledger: Ledger, project: str, key: str) -> str:
    stem = f"{short_name(project)}/{key}"[: limits.KEY_CHARS - 8]
    choices = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    mine = (None, project)
    return next(key for key in choices if all(held.project in mine for held in addressing.holders(ledger, key)))


def _blank(caller: Caller, existing: Memory | None, older: Memory | None) -> Content:
    if existing:
        return Content(existing.vault, existing.space, existing.project)
    vault = proposals.default_vault(older)
    return Content(vault.name, vault.space, caller.project)


def _merged(caller: Caller, write: Write, vault: Vault | None, base: Content) -> Content:
    content = base._replace(value=write.value, data=write.data, content_type=write.content_type)
    if vault:
        content = content._replace(vault=vault.name, space=vault.space)
    if write.title is not None:
        content = content._replace(title=write.title or None)
    if write.tags is not None and set(tags := validation.clean_tags(write.tags)) != set(base.tags):
        content = content._replace(tags=tags)
    if write.everywhere:
        content = content._replace(project=None)
    if write.ttl_seconds is not None:
        expires_at = clock.now() + write.ttl_seconds * clock.SECOND if write.ttl_seconds else None
        content = content._replace(expires_at=expires_at, expiry_by_agent=bool(expires_at) and not caller.is_human)
    elif caller.is_human:
        content = proposals.without_agent_expiry(content, None)
    return content
