"""Tools for the start of a conversation."""

from typing import Annotated

from alveary import clock, limits, services
from alveary.caller import READ
from alveary.store.records import Memory
from alveary.text import excerpt
from alveary.tools import capsule_rendering
from alveary.tools.definition import Call, Json, Reply, tool
from alveary.tools.rendering import project_of, standing, within_budget

_EXCERPT_CHARS = 200
_DIGEST_BYTES = 18_000
_NOTES_BYTES = 7_000


@tool()
def ping(call: Call) -> Reply:
    """Check that the memory server answers."""
    return Reply("ok")


@tool(READ, core=True)
def get_context(call: Call, limit: Annotated[int, "Entries a vault; default 8, to 30"] = 8) -> Reply:
    """Call first in a conversation: pinned and recent confirmed memories for this project, recent unconfirmed notes,
    and whether handed-on work waits. It is only a sample. To look something up, use `search_memories`."""
    found = services.digest.digest(call.app, call.caller, limits.clamp(limit, 30))
    digest = within_budget(map(_entry, found.confirmed), _DIGEST_BYTES)
    notes = within_budget((_entry(note) | standing(note) for note in found.notes), _NOTES_BYTES)
    waiting = capsule_rendering.waiting(services.together.resuming.waiting(call.app, call.caller), call.offered)
    return Reply.of({"digest": digest, "total": len(digest), "pending": found.pending, "notes": notes, **waiting})


def _entry(memory: Memory) -> Json:
    entry = {"id": memory.id, "title": memory.heading, "vault": memory.vault, "tags": memory.tags, **project_of(memory)}
    return entry | {"timestamp": clock.iso(memory.updated_at), "excerpt": excerpt(memory.preview, _EXCERPT_CHARS)}
