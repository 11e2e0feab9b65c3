"""A record on its way into the store, and what to do with it given what the store already has."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

from alveary import clock, limits
from alveary.caller import HUMAN, SYSTEM, Caller
from alveary.errors import InvalidInput
from alveary.formats.native import STANDING, Entry, Revision
from alveary.formats.records import Exported, Place, Record, Skip, SkipKind
from alveary.services import validation
from alveary.services.ledger import summary
from alveary.store import memories
from alveary.store.database import Tx
from alveary.store.records import OPEN_SPACE, Content, Memory, Vault, Version
from alveary.text import check_text, quoted
from alveary.tokens import id_from, new_id

IMPORTER = "(import)"
"""The author of what is imported into the inbox. No agent can have this name."""

CARRIED = (*(name for name in STANDING if name not in ("key", "state")), "number", "author", "updated_at", "digest")
"""What an arrival brings that an ordinary write would get afresh."""

_BLANK = ("redacted", "dropped")
_NOTHING: dict[str, Any] = dict.fromkeys(Memory._fields)


@dataclass(slots=True)
class Arrival:
    place: Place
    memory: Memory
    """As it would be stored, but for its pk. Only our own exports bring an id."""
    content: Content
    entry: Entry | None = None
    history: tuple[Version, ...] = ()
    origin: str | None = None
    """For a keyless record, an id made of its file's name, its place there and its time.

    A memory that is erased or edited keeps its id, so this is how its record is known again without the text.
    """

    @property
    def size(self) -> int:
        return self.memory.length + sum(len(old.content.data or old.content.value) for old in self.history)

    def skip(self, kind: SkipKind, reason: str) -> Skip:
        return Skip(self.place, kind, reason, self.memory.key)


class Step(NamedTuple):
    action: Literal["added", "queued", "replaced", "confirmed", "unchanged"]
    existing: Memory | None = None


def from_record(record: Record, vault: Vault, *, inbox: bool) -> Arrival:
    tags = validation.clean_tags(record.tags)
    content = Content(vault.name, vault.space, tags=tags, expires_at=record.expires_at, value=record.value)
    validation.check_content(record.key, content)
    fields = {"key": record.key, "number": 1, "created_at": record.created_at, "updated_at": record.updated_at}
    file, line, item = record.place
    origin = None if record.key else id_from("m", f"{PurePath(file).name} {line} {item} {record.created_at}")
    return Arrival(record.place, _memory(content, fields | _imported_standing(inbox)), content, origin=origin)


def from_export(exported: Exported, vaults: Mapping[str, Vault], *, inbox: bool) -> Arrival:
    """For the inbox only the present text is taken, as a new proposal."""
    entry = exported.entry
    *history, current = (_version(entry, revision, vaults) for revision in (*entry.history, entry))
    numbers = [version.number for version in (*history, current)]
    if numbers != sorted(set(numbers)):
        raise InvalidInput("Its versions are out of order.")
    check_text("The reason", entry.erasure_reason or "", limits.REASON_CHARS)
    fields = {name: getattr(entry, name) for name in (*STANDING, "author", "updated_at")} | {"number": entry.version}
    memory = _memory(current.content, fields)
    if inbox:
        fields = {"key": entry.key, "number": 1, "created_at": entry.created_at, "updated_at": entry.updated_at}
        return Arrival(exported.place, _memory(current.content, fields | _imported_standing(inbox)), current.content)
    if entry.state in _BLANK:
        return Arrival(exported.place, memory._replace(digest=""), current.content, entry)
    return Arrival(exported.place, memory, current.content, entry, tuple(history))


class Known:
    """The memories that a batch of arrivals could meet."""

    def __init__(self) -> None:
        self.by_id: dict[str, Memory] = {}
        self._by_key: dict[str | None, dict[str, Memory]] = defaultdict(dict)
        self._by_digest: dict[str, dict[str, Memory]] = defaultdict(dict)

    def load(self, tx: Tx, caller: Caller, arrivals: Iterable[Arrival]) -> "Known":
        wanted: dict[str, set[str]] = {"id": set(), "key": set(), "digest": set()}
        for arrival in arrivals:
            if entry := arrival.entry:
                wanted["id"].update(filter(None, (entry.id, entry.edits, entry.supersedes)))
            if arrival.origin:
                wanted["id"].add(arrival.origin)
            if arrival.memory.key:
                wanted["key"].add(arrival.memory.key)
            elif not entry:
                wanted["digest"].add(arrival.memory.digest)
        for column, values in wanted.items():
            for memory in memories.having(tx, caller, column, values):
                self.add(memory)
        return self

    def add(self, memory: Memory) -> None:
        self.by_id[memory.id] = memory
        self._by_digest[memory.digest][memory.id] = memory
        if memory.key:
            self._by_key[memory.key][memory.id] = memory

    def id_for(self, arrival: Arrival) -> str:
        """For a record that becomes a new memory."""
        return arrival.origin if arrival.origin and arrival.origin not in self.by_id else new_id("m")

    def holder(self, new: Memory) -> Memory | None:
        """What has the key that `new` wants, even if it has expired."""
        same_key = self._by_key.get(new.key, {}).values()
        return next((memory for memory in same_key if memory.holds_key and memory.space == new.space), None)

    def related(self, new: Memory) -> list[Memory]:
        """Those with its key or, if it has none, with its text. What has merely expired does not count."""
        found = self._by_key.get(new.key, {}) if new.key else self._by_digest.get(new.digest, {})
        return [memory for memory in found.values() if not _has_lapsed(memory)]


def decide(arrival: Arrival, known: Known, *, replace: bool) -> Step | Skip:
    new = arrival.memory
    holder = known.holder(new)
    if holder and _has_lapsed(holder):
        holder = None
    if arrival.entry:
        existing = known.by_id.get(new.id) or (holder if new.holds_key else None)
        return _meet(arrival, existing, replace) if existing else Step("added")
    related = known.related(new)
    twins = [memory for memory in related if memory.digest == new.digest]
    if not twins and (earlier := known.by_id.get(arrival.origin or "")):
        related.append(earlier)
        if earlier.is_live and earlier.number > 1 and not _has_lapsed(earlier):
            holder = earlier  # It was corrected here, and the old text must not come back beside it.
    if new.state == "pending":
        if twins:
            return Step("unchanged")
        return Step("queued", holder) if holder else _unless_erased(arrival, related, Step("queued"), replace)
    if holder:
        return _meet(arrival, holder, replace)
    if twin := min(twins, key=lambda twin: (twin.state != "confirmed", not twin.is_live), default=None):
        return _meet_twin(arrival, twin, replace)
    return _unless_erased(arrival, related, Step("added"), replace)


def _meet(arrival: Arrival, existing: Memory, replace: bool) -> Step | Skip:
    """The arrival and a stored memory have one key, or one id."""
    new = arrival.memory
    if existing.state in _BLANK and new.state not in _BLANK:
        return arrival.skip("redacted", "It was erased from this store.")
    alike = (set(new.tags), new.title) == (set(existing.tags), existing.title)
    # Another program's record lacks the tags and the title that the memory has been given here.
    if existing.digest == new.digest and (alike if arrival.entry else set(new.tags) <= set(existing.tags)):
        # Confirming must not vouch for a tag or a title that only an agent gave it.
        confirms = alike and existing.state == "noted" and not arrival.entry
        return Step("confirmed", existing) if confirms else Step("unchanged")
    if replace and new.is_live and existing.is_live and new.space == existing.space:
        return Step("replaced", existing)
    difference = "other tags or another title" if existing.digest == new.digest else "another text"
    return arrival.skip(
        "differs", f"The vault '{existing.vault}' has it with {difference}, and {existing.id} was kept."
    )


def _meet_twin(arrival: Arrival, twin: Memory, replace: bool) -> Step | Skip:
    """The store has the same text, and nothing holds the arrival's key where it is going."""
    if twin.state in ("forgotten", "rejected", "withdrawn", "hidden", "merged"):
        return (
            Step("added")
            if replace
            else arrival.skip("deleted", f"The same text was forgotten or rejected here, as {twin.id}.")
        )
    if arrival.memory.space not in (OPEN_SPACE, twin.space):
        return arrival.skip("differs", f"The store has it in the vault '{twin.vault}' ({twin.id}). Move that one.")
    step = _meet(arrival, twin, False)
    return step if isinstance(step, Step) else Step("unchanged")


def _unless_erased(arrival: Arrival, related: list[Memory], step: Step, replace: bool) -> Step | Skip:
    if not replace and any(memory.state == "redacted" for memory in related):
        which = "with this key" if arrival.memory.key else "that came from this place in the file"
        return arrival.skip("redacted", f"The memory {which} was erased from this store.")
    return step


def _has_lapsed(memory: Memory) -> bool:
    return memory.closed_by == SYSTEM or (memory.state != "hidden" and memory.has_expired(clock.now()))


def _imported_standing(inbox: bool) -> dict[str, Any]:
    if inbox:
        return {"state": "pending", "author": IMPORTER, "confirmed_at": None}
    return {"state": "confirmed", "author": HUMAN, "confirmed_at": clock.now()}


def _memory(content: Content, fields: dict[str, Any]) -> Memory:
    return Memory(**(_NOTHING | summary(content) | fields))


def _version(entry: Entry, revision: Revision, vaults: Mapping[str, Vault]) -> Version:
    vault = vaults.get(revision.vault)
    if vault is None:
        raise InvalidInput(f"Its vault {quoted(revision.vault, 64)} cannot be used here; the warnings say why.")
    check_text("The project", revision.project or "")
    if entry.state in _BLANK:
        validation.check_sizes(entry.key, None, entry.state)
        content = Content(vault.name, vault.space, revision.project)
    else:
        fields = {name: getattr(revision, name) for name in Content._fields if name not in ("vault", "space", "tags")}
        content = Content(vault.name, vault.space, tags=validation.clean_tags(revision.tags), **fields)
        if (content.data is None) != (content.content_type is None) or (content.data and content.value):
            raise InvalidInput("A memory has either 'value', or 'data' and 'content_type'.")
        validation.check_content(entry.key, content)
    return Version(revision.version, revision.author, revision.updated_at, content)
