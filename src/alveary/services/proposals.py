"""Entries that wait for the human: queueing them, and what their authors may do with them."""

import json
from dataclasses import astuple, dataclass
from typing import Any

from alveary import clock, limits
from alveary.caller import Caller
from alveary.errors import Conflict, Forbidden, NotFound
from alveary.services import access, addressing, validation
from alveary.services.app import App
from alveary.services.ledger import REOPENED, Ledger, changing, digest_of
from alveary.store import memories
from alveary.store.database import Tx
from alveary.store.records import LIVE, OPEN_SPACE, Content, Memory, State, Vault
from alveary.text import check_text, quoted
from alveary.tokens import fingerprint

_SETTLED_OR_WAITING: tuple[State, ...] = ("pending", "withdrawn", "forgotten", "rejected", "redacted", "merged")
_KNOWN_AS: dict[State, State] = {"merged": "confirmed", "hidden": "forgotten"}


@dataclass(frozen=True)
class Proposal:
    content: str
    title: str | None = None
    vault: str | None = None
    tags: list[str] | None = None
    supersedes: str | None = None
    everywhere: bool = False


def propose(app: App, caller: Caller, proposal: Proposal, client_id: str | None = None) -> tuple[Memory, bool]:
    """The entry as it stands now, and whether it was there already."""
    validation.check_sizes(None, proposal.title, proposal.content)
    check_text("'client_id'", client_id or "", limits.KEY_CHARS)
    call_digest = fingerprint(json.dumps(astuple(proposal)))
    with changing(app, caller) as ledger:
        if client_id and (retry := memories.retried(ledger.tx, caller, client_id)):
            if retry[0] != call_digest:
                raise Conflict(f"Conflict: client_id {quoted(client_id)} was used for other content. Use a new one.")
            return _as_known(caller, retry[1], proposal), True
        entry, duplicate = _propose(ledger, proposal)
        if client_id:
            memories.add_retry(ledger.tx, caller, client_id, call_digest, entry)
        return entry, duplicate


def queue(ledger: Ledger, key: str | None, content: Content, *, target: Memory | None, older: Memory | None) -> Memory:
    """The caller's newer edit of a memory, or newer write to a free key, replaces its older one."""
    if target or key:
        same = {"target_pk": target.pk} if target else {"key": key, "space": content.space}
        for earlier in memories.own_proposals(ledger.tx, ledger.caller, state="pending", **same):
            ledger.blank(earlier, "dropped", "replaced")
    links = {"target_pk": target and target.pk, "supersedes_pk": older and older.pk, "basis": basis_of(target, older)}
    return ledger.create(key, content, "pending", "proposed edit" if target else "proposed", None, **links)


def discard(app: App, caller: Caller, entry_id: str) -> Memory:
    with changing(app, caller) as ledger:
        for entry in memories.own_proposals(ledger.tx, caller, id=entry_id, state="pending"):
            return ledger.blank(entry, "dropped", "discarded")
        memory, _ = _entry(ledger.tx, caller, entry_id)
        raise Forbidden(
            f"Only your own pending entry can be discarded. {memory.id} is {memory.public_state}, by {memory.author}."
        )


def look_up(app: App, caller: Caller, entry_id: str) -> tuple[Memory, str]:
    """An entry in any state that the caller may know of, with its text. An approved edit gives what it changed."""
    with app.store.read() as tx:
        return _entry(tx, caller, entry_id)


def basis_of(*seen: Memory | None) -> str:
    """Changes whenever one of the memories that an approval would touch does."""
    return fingerprint(repr([memory and (memory.pk, memory.number, memory.is_live) for memory in seen]))[:10]


def default_vault(superseded: Memory | None) -> Vault:
    """What replaces a private memory is private too."""
    return Vault(superseded.vault, True) if superseded and superseded.space != OPEN_SPACE else access.DEFAULT_VAULT


def require_no_erasure_request(memory: Memory) -> None:
    """A new version would bring the memory back, with the very history that an agent asked to erase."""
    if memory.state == "hidden":
        raise Conflict(f"An agent asked to erase {quoted(memory.name)}. Approve or reject {memory.id} first.")


def confirmed_now() -> dict[str, Any]:
    return {"state": "confirmed", "confirmed_at": clock.now(), **REOPENED}


def without_agent_expiry(content: Content, target: Memory | None) -> Content:
    """An expiry that the human had given the target stays."""
    if not content.expiry_by_agent:
        return content
    human_set = target.expires_at if target and not target.expiry_by_agent else None
    return content._replace(expires_at=human_set, expiry_by_agent=False)


def _propose(ledger: Ledger, proposal: Proposal) -> tuple[Memory, bool]:
    tx, caller = ledger.tx, ledger.caller
    older = addressing.to_change(tx, caller, proposal.supersedes) if proposal.supersedes else None
    vault = _vault(tx, caller, proposal.vault, older)
    project = None if proposal.everywhere else caller.project
    tags = validation.clean_tags(proposal.tags or [])
    content = Content(vault.name, vault.space, project, proposal.title, tags, value=proposal.content)
    validation.check_content(None, content)
    if twin := _twin(tx, caller, content, older):
        return twin, True
    return queue(ledger, None, content, target=None, older=older), False


def _as_known(caller: Caller, entry: Memory, proposal: Proposal) -> Memory:
    """A retry finds its entry wherever that is now, and must not tell of a private vault that it was moved to."""
    if entry.space not in (OPEN_SPACE, *caller.grants):
        entry = entry._replace(vault=(proposal.vault or access.DEFAULT_VAULT.name).strip().lower())
    return entry._replace(state=_KNOWN_AS.get(entry.state, entry.state))


def _vault(tx: Tx, caller: Caller, name: str | None, older: Memory | None) -> Vault:
    if name is None:
        return default_vault(older)
    if name.strip().lower() == access.PRIVATE_VAULT.name:
        return access.PRIVATE_VAULT
    return access.find_vault(tx, caller, name)


def _twin(tx: Tx, caller: Caller, content: Content, older: Memory | None) -> Memory | None:
    digest = digest_of(content.value)
    same_text = memories.with_digest(tx, caller, digest) + memories.own_proposals(tx, caller, digest=digest)
    twins = [
        memory
        for memory in same_text
        if memory.state in ("confirmed", "rejected", "pending", "noted")
        and memory.space == content.space
        and memory.project in (None, content.project)
        and (older is None or memory.supersedes_pk == older.pk or memory.pk == older.pk)
    ]
    return min(twins, key=lambda memory: (memory.state != "confirmed", memory.pk), default=None)


def _entry(tx: Tx, caller: Caller, entry_id: str) -> tuple[Memory, str]:
    found = addressing.first_matches(tx, caller, entry_id, (LIVE, _SETTLED_OR_WAITING))
    memory = found[0] if found else None
    if memory and memory.state == "merged" and (target := memories.by_pk(tx, caller, memory.target_pk)):
        return _entry(tx, caller, target.id)
    if memory is None or memory.state == "merged" or not _may_know(tx, caller, memory):
        raise NotFound(f"No entry found for id {quoted(entry_id)}.")
    return memory, memory.preview if memory.is_blob else memories.value(tx, memory)


def _may_know(tx: Tx, caller: Caller, memory: Memory) -> bool:
    if memory.target_pk and not memories.shows_target(tx, caller, memory):
        return False
    return caller.is_human or memory.state != "rejected" or memory.author == caller.name
