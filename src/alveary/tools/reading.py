"""Tools that read keyed memory."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from alveary import clock, limits, services
from alveary.caller import READ
from alveary.errors import InvalidInput
from alveary.store.records import LIVE, Memory, Version
from alveary.text import quoted
from alveary.tools.definition import Blob, Call, Json, Reply, tool
from alveary.tools.parameters import NULL_IS_TEXT
from alveary.tools.rendering import read_cursor, standing, within_budget, write_cursor
from alveary.tools.search import recall_by_query

if TYPE_CHECKING:
    from alveary.services.reading import Recalled

_HISTORY_PAGE = 50
_HISTORY_CHARS = 4_000


@tool(READ, core=True)
def recall(
    call: Call,
    key: Annotated[str | None, "Key or id", NULL_IS_TEXT] = None,
    offset: Annotated[int, "With key: next_offset of the last part"] = 0,
    query: Annotated[str | None, NULL_IS_TEXT] = None,
    limit: Annotated[int, "With query; default 10"] = 10,
    compact: Annotated[bool, "With query; false gives longer text"] = True,
    vaults: list[str] | None = None,
) -> Reply:
    """Give exactly one of key and query. With key: that memory's whole value, confirmed or not. With query: only what
    the human confirmed, so no result does not mean that nothing is known. To search agents' notes too, use
    `search_memories`."""
    # Alone, the word null is a key or a query. Beside the other, it is a client's way to leave one out.
    if key is not None and query in (None, "null"):
        return recalled_reply(call, key, offset, vaults or ())
    if query is not None and key in (None, "null"):
        return recall_by_query(call, query, limit, compact, vaults)
    raise InvalidInput("Give exactly one of 'key' (to read one memory) and 'query' (to search confirmed ones).")


@tool(READ)
def list_memories(
    call: Call,
    tag: str | None = None,
    limit: Annotated[int, "Default 100, to 500"] = 100,
    cursor: str | None = None,
    include_redacted: bool = False,
) -> Reply:
    """Browse memories, newest first, all or by tag. A page can be short while has_more is true. To find by meaning,
    use `search_memories`."""
    limit = limits.clamp(limit, 500)
    selection = services.reading.Selection((*LIVE, "redacted") if include_redacted else LIVE, tag=tag)
    found = services.reading.page(call.app, call.caller, selection, limit=limit + 1, after=read_cursor(cursor))
    items = within_budget(map(_listed, found[:limit]))
    has_more = len(items) < len(found)
    next_cursor = write_cursor(found[len(items) - 1].pk) if has_more else None
    return Reply.of({"items": items, "count": len(items), "has_more": has_more, "next_cursor": next_cursor})


@tool(READ)
def list_tags(call: Call) -> Reply:
    """List the tags in use, to reuse one or filter by it."""
    every = services.reading.tags(call.app, call.caller)
    tags = within_budget(every)
    left_out = (
        {"note": f"{len(every) - len(tags):,} more tags do not fit in a reply."} if len(tags) < len(every) else {}
    )
    return Reply.of({"tags": tags, "count": len(tags), **left_out})


@tool(READ)
def memory_history(call: Call, key: str, cursor: str | None = None) -> Reply:
    """List a memory's earlier versions, newest first, with their authors. The current one is in `recall`."""
    _, found = services.reading.history(
        call.app, call.caller, key, before=read_cursor(cursor), limit=_HISTORY_PAGE + 1, chars=_HISTORY_CHARS + 1
    )
    versions = within_budget(map(_earlier, found[:_HISTORY_PAGE]))
    more = {"next_cursor": write_cursor(found[len(versions) - 1].number)} if len(versions) < len(found) else {}
    return Reply.of({"versions": versions, "count": len(versions), **more})


def recalled_reply(call: Call, key: str, offset: int, vaults: Sequence[str] = ()) -> Reply:
    recalled = services.reading.recall(call.app, call.caller, key, vaults)
    memory = recalled.memory
    if memory.state == "redacted":
        return Reply(f"Memory {quoted(key)} was redacted on {clock.iso(memory.closed_at or 0)}. Value removed.")
    if not 0 <= offset < memory.length:
        raise InvalidInput(f"'offset' must be from 0 to {memory.length - 1:,} for this memory.")
    meta = {"id": memory.id, "version": memory.version, **standing(memory)}
    if recalled.data is None:
        part = (
            recalled.value[offset : offset + limits.REPLY_BYTES].encode()[: limits.REPLY_BYTES].decode(errors="ignore")
        )
        text, blob, end = part, None, offset + len(part)
    else:
        data = recalled.data[offset : offset + call.blob_part_bytes]
        blob = Blob(memory.name, memory.content_type or "", data, whole=len(data) == memory.length)
        text, end = "", offset + len(data)
    if end < memory.length:
        meta["next_offset"] = end
    return Reply(text, blob=blob, remark=_remark(recalled, offset, end), meta=meta)


def _remark(recalled: "Recalled", start: int, end: int) -> str | None:
    memory, remarks = recalled.memory, []
    if end - start < memory.length:
        onward = f"next_offset: {end}" if end < memory.length else "This is the last part."
        unit = "bytes" if memory.is_blob else "characters"
        remarks.append(f"[Part of a longer value: {unit} {start} to {end} of {memory.length}. {onward}]")
    if recalled.others:
        others = ", ".join(f"{other.id} in '{other.vault}'" for other in recalled.others)
        remarks.append(f"[This is from the vault '{memory.vault}'. The same key also names {others}.]")
    return "\n".join(remarks) or None


def _listed(memory: Memory) -> Json:
    item: Json = {
        "id": memory.id,
        "key": memory.name,
        "value": memory.preview,
        "tags": memory.tags,
        "version": memory.version,
    }
    item |= standing(memory) | {"updated_at": clock.iso(memory.updated_at)}
    if memory.is_cut:
        item["excerpt"] = True
    if memory.space:
        item["vault"] = memory.vault
    if memory.state == "redacted":
        item |= {"value": "[redacted]", "redacted_at": clock.iso(memory.closed_at or 0)}
    return item


def _earlier(version: Version) -> Json:
    content = version.content
    item: Json = {
        "version_timestamp": clock.iso(version.recorded_at, exact=True),
        "value": f"[{content.content_type}]" if content.content_type else content.value[:_HISTORY_CHARS],
        "tags": content.tags,
        "recorded_at": clock.iso(version.recorded_at),
        "author": version.author,
    }
    return item | {"excerpt": True} if len(content.value) > _HISTORY_CHARS else item
