"""Tools that change keyed memory."""

import base64
import binascii
from typing import TYPE_CHECKING, Annotated

from alveary import clock, limits, services
from alveary.caller import WRITE
from alveary.errors import InvalidInput
from alveary.text import excerpt, quoted
from alveary.tools.definition import Call, Json, Reply, tool
from alveary.tools.rendering import standing

if TYPE_CHECKING:
    from alveary.search.packer import Hit
    from alveary.services.erasure import Erasure
    from alveary.services.writing import Written

Ttl = Annotated[int | None, "Seconds until it expires"]
Supersedes = Annotated[str | None, "Key or id of an older memory that this replaces"]
Everywhere = Annotated[bool, "True if it holds in all projects, as a preference does"]
VaultName = Annotated[str | None, "current (default), todo, reference or archive"]

_SENTENCES = {
    "stored": "Stored {noun} {name}.",
    "updated": "Updated {noun} {name}.",
    "unchanged": "Memory {name} unchanged.",
    "exists": "Memory {name} already exists — not overwritten.",
    "queued": "Queued {noun} {name} for the human's review. Nothing changes until they agree.",
}
_AWAITS_HUMAN = "It was confirmed, so the human is asked to agree. Until then its key stays taken."


@tool(WRITE, core=True)
def remember(
    call: Call,
    key: Annotated[str, "Short stable name, such as test-command"],
    value: str,
    tags: Annotated[list[str] | None, "On an update, omit to keep and [] to clear"] = None,
    ttl_seconds: Annotated[int | None, "Seconds until it expires; 0 clears"] = None,
    version: Annotated[str | None, "Write only if this is still the version"] = None,
    vault: VaultName = None,
    supersedes: Supersedes = None,
    everywhere: Everywhere = False,
) -> Reply:
    """Save or update a lasting fact, decision or preference for all agents, as an unconfirmed note. Queued means that
    the human must agree first. If a similar memory in the reply is now wrong, supersede it. To have the human vouch
    for a fact, use `propose`."""
    write = services.writing.Write(
        key,
        value,
        tags=tags,
        ttl_seconds=ttl_seconds,
        version=version,
        vault=vault,
        supersedes=supersedes,
        everywhere=everywhere,
    )
    return written_reply(services.writing.remember(call.app, call.caller, write))


@tool(WRITE)
def remember_if_absent(
    call: Call, key: str, value: str, tags: list[str] | None = None, ttl_seconds: Ttl = None
) -> Reply:
    """Save only if the key is free; of racing agents exactly one wins. To update, use `remember`."""
    write = services.writing.Write(key, value, tags=tags, ttl_seconds=ttl_seconds, if_absent=True)
    return written_reply(services.writing.remember(call.app, call.caller, write))


@tool(WRITE)
def remember_blob(
    call: Call,
    key: str,
    data: Annotated[str, "Base64"],
    content_type: Annotated[str, "Such as image/png"],
    tags: list[str] | None = None,
) -> Reply:
    """Save an image or file of up to 10 MiB. Only its key and tags are searched. For text, use `remember`."""
    write = services.writing.Write(key, data=_decoded(data), content_type=content_type.strip(), tags=tags)
    written = services.writing.remember(call.app, call.caller, write)
    if written.outcome == "unchanged" and written.memory.state == "noted" and not call.caller.under_review:
        written.outcome = "updated"  # A blob is either stored or updated, so a retry is answered as one.
    return written_reply(written, "blob memory")


@tool(WRITE, destructive=True, core=True)
def forget(call: Call, key: str) -> Reply:
    """Move a wrong or outdated memory to the trash, by key or id. The text is kept there. To erase a secret, use
    `redact_memory`."""
    memory = services.forgetting.forget(call.app, call.caller, key)
    details = {"id": memory.id, "state": memory.public_state}
    note = {"note": _AWAITS_HUMAN} if memory.state == "withdrawn" else {}
    return Reply.saying(f"Deleted memory {quoted(key)}.", details | note)


@tool(WRITE, destructive=True)
def forget_all(call: Call, tag: str) -> Reply:
    """Move all unconfirmed memories with a tag to the trash. Confirmed ones stay. Preview with `list_memories`."""
    deleted, skipped = services.forgetting.forget_tagged(call.app, call.caller, tag)
    details: Json = {"deleted": deleted, "skipped": skipped}
    if skipped:
        details["note"] = f"Skipped {skipped} confirmed."
    return Reply.saying(f"Deleted {deleted} memories with tag {quoted(tag)}.", details)


@tool(WRITE, destructive=True)
def redact_memory(call: Call, key: str, reason: str | None = None) -> Reply:
    """Erase a memory and its history for good, as for leaked personal data. One that is not wholly your own note is
    hidden until the human agrees. For what is only outdated, use `forget`."""
    return erasure_reply(key, services.erasure.redact(call.app, call.caller, key, reason))


@tool(WRITE)
def restore_memory(call: Call, key: str, version_timestamp: str) -> Reply:
    """Bring back an earlier version listed by `memory_history`, as a new version. For a forgotten memory, use
    `manage`."""
    written = services.writing.restore_version(call.app, call.caller, key, version_timestamp)
    if written.outcome == "queued":
        return written_reply(written)
    return Reply.saying(f"Restored memory {quoted(key)} to version {quoted(version_timestamp)}.", _details(written))


def written_reply(written: "Written", noun: str = "memory") -> Reply:
    sentence = _SENTENCES[written.outcome].format(noun=noun, name=quoted(written.name))
    return Reply.saying(sentence, _details(written) | {"similar": [_hint(hit) for hit in written.similar]})


def erasure_reply(name: str, erasure: "Erasure") -> Reply:
    if erasure.outcome == "already":
        return Reply.saying(f"Memory {quoted(name)} is already redacted.")
    if erasure.outcome == "queued":
        sentence = f"Queued the erasure of memory {quoted(name)}. It is hidden now, and erased when the human agrees."
        return Reply.saying(sentence, {"id": erasure.memory.id})
    details: Json = {"id": erasure.memory.id}
    if not erasure.files_clean:
        details["note"] = "A reader delays clearing the store's files. The next write finishes that."
    if erasure.copies:
        details["not_reached"] = [str(path) for path in erasure.copies[:50]]
        details["warning"] = "Those backups and exports in the store's folder may still hold the text."
    return Reply.saying(f"Redacted memory {quoted(name)}.", details)


def _details(written: "Written") -> Json:
    memory = written.memory
    details: Json = {"id": memory.id, "state": memory.state}
    if memory.is_live:
        details["version"] = memory.version
    if memory.space:
        details["vault"] = memory.vault
    if memory.expires_at:
        details["expires_at"] = clock.iso(memory.expires_at)
    if written.cleared:
        details["cleared"] = written.cleared
    if older := written.superseded:
        details["superseded"] = older.name
        if older.state == "withdrawn":
            details["note"] = _AWAITS_HUMAN
    return details


def _hint(hit: "Hit") -> Json:
    return {"id": hit.memory.id, "key": hit.memory.name, "excerpt": excerpt(hit.text, 160), **standing(hit.memory)}


def _decoded(data: str) -> bytes:
    if len(data) > 2 * limits.VALUE_BYTES:
        raise InvalidInput("The blob is over the limit of 10 MiB. Store where to find it instead.")
    try:
        return base64.b64decode("".join(data.split()), validate=True)
    except (binascii.Error, ValueError):
        raise InvalidInput("'data' is not valid base64. Send standard, padded base64 with no data: prefix.") from None
