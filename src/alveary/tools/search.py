"""Tools that find memories by what they say."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Literal

from alveary import clock, limits, services
from alveary.caller import READ
from alveary.text import excerpt
from alveary.tools.definition import Call, Json, Reply, compact, tool
from alveary.tools.rendering import project_of, standing, within_budget

if TYPE_CHECKING:
    from alveary.search.packer import Hit
    from alveary.services.search import Found

_MOST_HITS = 50
_DEFAULT_HITS = 10
_DEFAULT_BYTES = 7_600
_LEAST_CHARS = 120
_FEW_TAGS = 3


@tool(READ, core=True)
def search_memories(
    call: Call,
    query: str,
    top_k: Annotated[int, "Default 10, to 50"] = _DEFAULT_HITS,
    min_score: Annotated[float, "0 to 1"] = 0.0,
    filter_tags: Annotated[list[str] | None, "All must match"] = None,
    since: Annotated[str | None, "ISO date or time"] = None,
    until: str | None = None,
    w_semantic: Annotated[float | None, "Weights: best left out"] = None,
    w_keyword: float | None = None,
    w_recency: float | None = None,
) -> Reply:
    """Find memories by meaning, exact words or a time such as 'last week', confirmed or not. No result means that
    nothing matched these words: try others before you conclude that nothing is known. For the rest of an excerpt, use
    `recall` with its key."""
    given = {"semantic": w_semantic, "keyword": w_keyword, "recency": w_recency}
    weights = {name: weight for name, weight in given.items() if weight is not None}
    found = services.search.search(
        call.app,
        call.caller,
        query,
        limit=limits.clamp(top_k, _MOST_HITS),
        tags=filter_tags or (),
        since=clock.parse(since, "since") if since else None,
        until=clock.parse(until, "until", end_of_day=True) if until else None,
        min_score=min_score,
        weights=services.search.Weights(**weights) if weights else None,
        progress=call.progress,
    )
    return _listing(found, query, _item, ("items", "count"), {"query": _echo(query)}, roomy=top_k > _DEFAULT_HITS)


@tool(READ)
def relate_memories(call: Call, key: str, top_k: Annotated[int, "Default 5"] = 5) -> Reply:
    """Find the memories nearest in meaning to a stored one. Near does not mean that they agree."""
    found = services.search.related(call.app, call.caller, key, limits.clamp(top_k, _MOST_HITS))
    return _listing(found, "", _item, ("items", "count"), {"key": key}, roomy=top_k > _DEFAULT_HITS)


@tool(READ, core=True)
def pack_context(
    call: Call,
    topic: str,
    budget_tokens: Annotated[int, "Default 2000"] = 2_000,
    ordering: Literal["relevance", "recency", "relevance+recency"] = "relevance+recency",
) -> Reply:
    """Get as much about a topic as fits in a token budget, as Markdown; there may be more. For one fact, use
    `search_memories`."""
    return Reply(services.packing.pack(call.app, call.caller, topic, budget_tokens, ordering))


@tool(READ)
def summarize_context(call: Call, topic: Annotated[str, "A tag or a subject"]) -> Reply:
    """Get a dated digest of the memories with a tag or on a subject, latest first. It quotes them, and does not settle
    contradictions."""
    return Reply(services.packing.summarize(call.app, call.caller, topic, call.progress))


def recall_by_query(call: Call, query: str, limit: int, compact: bool, vaults: list[str] | None) -> Reply:
    """Confirmed memories only, with a word on the notes that match too."""
    search, limit, chosen = services.search.search, limits.clamp(limit, _MOST_HITS), vaults or ()
    found = search(call.app, call.caller, query, limit=_MOST_HITS, vaults=chosen)
    extra = {"query": _echo(query)}
    if notes := sum(hit.memory.state != "confirmed" for hit in found.hits):
        count = "1 unconfirmed note matches" if notes == 1 else f"{notes} unconfirmed notes match"
        extra["note"] = f"{count} too: see search_memories."
        found = search(call.app, call.caller, query, limit=limit, vaults=chosen, state="confirmed")
    found = found._replace(hits=found.hits[:limit])
    if not compact:
        found = found._replace(hits=services.packing.whole(call.app, call.caller, found.hits, limits.REPLY_BYTES // 2))
    return _listing(found, query, _result, ("results", "total"), extra, roomy=limit > _DEFAULT_HITS or not compact)


def _item(hit: "Hit") -> Json:
    memory = hit.memory
    item = {"memory_id": memory.id, "key": memory.name, "value": hit.text, "tags": memory.tags}
    item |= {"title": memory.title} if memory.title else {}
    marks = standing(memory) | {"updated_at": clock.iso(memory.updated_at)}
    return item | {"score": round(hit.score, 3)} | marks | ({"vault": memory.vault} if memory.space else {})


def _result(hit: "Hit") -> Json:
    memory = hit.memory
    result = {"id": memory.id, "title": memory.heading, "vault": memory.vault, "tags": memory.tags}
    details = {"timestamp": clock.iso(memory.updated_at), "score": round(hit.score, 3), "content": hit.text}
    return result | details | project_of(memory)


def _echo(query: str) -> str:
    return query if len(query) <= 500 else excerpt(query, 500)


def _listing(
    found: "Found", query: str, render: Callable[["Hit"], Json], names: tuple[str, str], extra: Json, *, roomy: bool
) -> Reply:
    """Where the hits do not fit, the longest texts give way first, then tags, and only then whole hits."""
    extra = extra | {"notice": found.notice} if found.notice else extra

    def reply(items: list[Json], **more: str) -> Reply:
        return Reply.of({names[0]: items, names[1]: len(items), **extra, **more})

    def shown(hit: "Hit") -> Json:
        return render(hit) | {"excerpt": True} if hit.is_excerpt else render(hit)

    budget, hits = limits.REPLY_BYTES if roomy else _DEFAULT_BYTES, found.hits
    while (excess := len((whole := reply([shown(hit) for hit in hits])).text.encode()) - budget) > 0:
        lengths = [len(hit.text) for hit in hits]
        if max(lengths) <= _LEAST_CHARS:
            items = [_with_few_tags(shown(hit)) for hit in hits]
            kept = within_budget(items, budget - len(compact(extra).encode()) - 100)
            return reply(kept, left_out=f"{len(items) - len(kept)} hits do not fit.") if kept != items else reply(kept)
        most = _level(lengths, excess * sum(lengths) // len("".join(hit.text for hit in hits).encode()) + 150)
        hits = [hit.narrowed(query, most) for hit in hits]
    return whole


def _level(lengths: list[int], excess: int) -> int:
    """The length to which the longest texts must be cut, to save this many characters."""
    most = max(lengths)
    while most > _LEAST_CHARS and sum(length - most for length in lengths if length > most) < excess:
        most = max(_LEAST_CHARS, most * 15 // 16)
    return most


def _with_few_tags(item: Json) -> Json:
    tags = item["tags"]
    return item | {"tags": tags[:_FEW_TAGS], "more_tags": len(tags) - _FEW_TAGS} if len(tags) > _FEW_TAGS else item
