"""Tools around the human's approval. None of them approves."""

from typing import Annotated, Literal

from alveary import clock, limits, services
from alveary.caller import READ, WRITE
from alveary.errors import InvalidInput
from alveary.store.records import Memory
from alveary.text import excerpt
from alveary.tools.definition import Call, Json, Reply, tool
from alveary.tools.fitting import fit
from alveary.tools.rendering import project_of, read_cursor, within_budget, write_cursor
from alveary.tools.writing import Everywhere, Supersedes

_STATE_MESSAGES = {
    "pending": "It waits for the human's review, and is not recalled until they agree.",
    "noted": "It is stored as an unconfirmed note, which the human will see in review.",
    "confirmed": "The human has confirmed it.",
    "rejected": "The human rejected it, so it was not queued again.",
}


@tool(WRITE, core=True)
def propose(
    call: Call,
    content: str,
    title: str | None = None,
    vault: Annotated[str | None, "current (default), todo, reference, archive or private"] = None,
    tags: list[str] | None = None,
    client_id: Annotated[str | None, "Idempotency key"] = None,
    supersedes: Supersedes = None,
    everywhere: Everywhere = False,
) -> Reply:
    """Ask the human to confirm a fact. Success means queued, not stored: no search finds it until they agree. For a
    note that agents can use at once, use `remember`."""
    proposal = services.proposals.Proposal(content, title, vault, tags, supersedes, everywhere)
    entry, duplicate = services.proposals.propose(call.app, call.caller, proposal, client_id)
    state = entry.public_state
    message = ("Already there. " if duplicate else "Queued. ") + _STATE_MESSAGES.get(state, f"It is now {state}.")
    return Reply.of({"id": entry.id, "state": state, "vault": entry.vault, "duplicate": duplicate, "message": message})


@tool(READ, WRITE)
def manage(
    call: Call,
    action: Literal["list_pending", "get_by_id", "forget", "restore", "discard_pending"],
    id: Annotated[str | None, "Needed by all but list_pending"] = None,
    limit: int = 20,
    cursor: str | None = None,
) -> Reply:
    """See what waits for review, check an entry's state, forget or restore a memory by id, or take back your own
    proposal. It cannot approve."""
    call.caller.require_scope(READ if action in ("list_pending", "get_by_id") else WRITE)
    if action == "list_pending":
        return _pending(call, limits.clamp(limit, 100), read_cursor(cursor))
    if id is None:
        raise InvalidInput(f"The action '{action}' needs 'id'.")
    if action == "get_by_id":
        return _described(*services.proposals.look_up(call.app, call.caller, id))
    if action == "forget":
        memory = services.forgetting.forget(call.app, call.caller, id, entry=True)
    elif action == "restore":
        memory = services.forgetting.restore(call.app, call.caller, id)
    else:
        memory = services.proposals.discard(call.app, call.caller, id)
    return Reply.of({"id": memory.id, "state": memory.public_state})


def _pending(call: Call, limit: int, after: int | None) -> Reply:
    selection = services.reading.Selection(("pending",))
    found = services.reading.page(call.app, call.caller, selection, limit=limit + 1, after=after, oldest_first=True)
    pending = within_budget(
        _heading(entry) | {"excerpt": excerpt(entry.preview, 200), "author": entry.author} for entry in found[:limit]
    )
    more = {"next_cursor": write_cursor(found[len(pending) - 1].pk)} if len(pending) < len(found) else {}
    return Reply.of({"pending": pending, "total": services.reading.count(call.app, call.caller, selection), **more})


def _described(memory: Memory, text: str) -> Reply:
    details = _heading(memory) | {
        "state": memory.public_state,
        "content": text[: limits.REPLY_BYTES],
        "tags": memory.tags,
    }
    details |= {"confirmed_at": memory.confirmed_at and clock.iso(memory.confirmed_at), "author": memory.author}
    return Reply.of(fit(details, ("content", "tags"), limits.REPLY_BYTES))


def _heading(memory: Memory) -> Json:
    heading = {"id": memory.id, "title": memory.heading, "vault": memory.vault}
    return heading | {"created": clock.iso(memory.created_at)} | project_of(memory)
