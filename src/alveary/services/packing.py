"""Many memories as one text: packed into a budget, or digested."""

import math
from collections.abc import Callable, Iterable
from typing import Literal

from alveary import clock, limits
from alveary.caller import Caller
from alveary.errors import InvalidInput
from alveary.search import packer
from alveary.search.packer import Hit
from alveary.services import search
from alveary.services.app import App
from alveary.store import listings, memories
from alveary.text import check_text, plural, quoted

Ordering = Literal["relevance", "recency", "relevance+recency"]

MOST_TOKENS = 100_000
_SMALLEST_ENTRY_TOKENS = 12
_RECENCY_BONUS = 0.05
_RECENCY_HALF_LIFE = 30 * clock.DAY

_PACK_SHARE = 0.15
_SUMMARY_SHARE = 0.35
_STAND_IN_SHARE = 0.6

_SUMMARY_MEMORIES = 200
_SUMMARY_TOPIC_HITS = 40
_SUMMARY_ENTRY_CHARS = 400
_SUMMARY_BYTES = 12_000


def pack(app: App, caller: Caller, topic: str, budget: int, ordering: Ordering) -> str:
    """What is most relevant and fits. `ordering` says how to arrange it."""
    budget = limits.clamp(budget, MOST_TOKENS)
    found = search.search(app, caller, topic, limit=max(48, budget // _SMALLEST_ENTRY_TOKENS))
    name, notice = quoted(topic, 300), [found.notice] if found.notice else []
    if packer.tokens(name) > budget / 3:
        name = quoted(topic, max(20, budget // 10))
    frame = packer.tokens("\n".join([_heading(name, len(found.hits), budget), "", *notice]))
    if frame > budget:
        raise InvalidInput(f"'budget_tokens' leaves no room even for the heading. Give at least {frame + 50:.0f}.")

    def cost(hit: Hit) -> float:
        return packer.tokens(packer.entry(hit, caller.project) + "\n")

    # In a small budget, the gist of many long memories is worth more than a whole passage of a few.
    hits = packer.without_repeats(_near_best(found.hits, _PACK_SHARE))
    hits = [hit.narrowed(topic, max(240, budget // 4)) if hit.is_excerpt else hit for hit in hits]
    if hits and cost(hits[0]) > budget - frame:
        # Part of the best hit, or else only what is nearly as good: the rest would pass for the answer.
        parts = (hits[0].narrowed(topic, most) for most in range(len(hits[0].text), 20, -20))
        part = next((each for each in parts if cost(each) <= budget - frame), None)
        hits = [part, *hits[1:]] if part else _near_best(hits, _STAND_IN_SHARE)
    chosen, room = _fitting(hits, cost, budget - frame)
    chosen = _widened(app, caller, chosen, cost, room)
    body = "\n".join(
        ["", *(packer.entry(hit, caller.project) for hit in _arranged(chosen, ordering)), *[""] * len(notice), *notice]
    )
    used = math.ceil(packer.tokens(_heading(name, len(chosen), budget) + body))
    return _heading(name, len(chosen), used) + body


def summarize(app: App, caller: Caller, topic: str, progress: search.Progress) -> str:
    """The memories with this tag or else on this topic: grouped, the latest first, and never reworded."""
    check_text("The topic", topic, limits.QUERY_CHARS)
    progress(1, 2, "retrieve")
    hits, total = _tagged(app, caller, topic.strip())
    basis, notice = "with this tag", None
    if not hits:
        hits, notice = search.search(app, caller, topic, limit=_SUMMARY_TOPIC_HITS)
        hits = _near_best(hits, _SUMMARY_SHARE)
        basis, total = "that best match", len(hits)
    progress(2, 2, "synthesise")
    if not hits:
        return "\n".join(filter(None, [f"No memories found for topic {quoted(topic)}.", notice]))
    distinct = packer.without_repeats(hits)
    narrow = (hit.narrowed(topic, _SUMMARY_ENTRY_CHARS) for hit in distinct)
    shown, _ = _fitting(narrow, lambda hit: len(packer.entry(hit, caller.project).encode()) + 40, _SUMMARY_BYTES)
    repeats = len(hits) - len(distinct)
    lines = [
        f"## Summary of {quoted(topic, 200)}",
        f"{len(shown):,} of {plural(total, 'memory', 'memories')} {basis}. "
        f"Left out: {plural(repeats, 'repeat')}, and {total - repeats - len(shown):,} for lack of room.",
    ]
    for title, group in _grouped(shown).items():
        lines += ["", f"### {title}", *(packer.entry(hit, caller.project) for hit in group)]
    return "\n".join([*lines, "", notice] if notice else lines)


def whole(app: App, caller: Caller, hits: list[Hit], room: int) -> list[Hit]:
    """The hits with their whole values in place of excerpts, as far as `room` more characters go."""
    return _widened(app, caller, hits, lambda hit: len(hit.text), room)


def _heading(name: str, count: int, tokens: int) -> str:
    return f"## Context for {name} ({count} memories, ~{tokens} tokens)"


def _near_best(hits: list[Hit], share: float) -> list[Hit]:
    """An entry shows no score, so a weak hit would look as good as the best."""
    return [hit for hit in hits if hit.score >= share * hits[0].score]


def _fitting(hits: Iterable[Hit], cost: Callable[[Hit], float], room: float) -> tuple[list[Hit], float]:
    """Skip what does not fit, and go on. Also gives the room that is left."""
    chosen = []
    for hit in hits:
        if (price := cost(hit)) <= room:
            chosen.append(hit)
            room -= price
        if room < _SMALLEST_ENTRY_TOKENS:
            break
    return chosen, room


def _widened(app: App, caller: Caller, hits: list[Hit], cost: Callable[[Hit], float], room: float) -> list[Hit]:
    """Spend the room that is left on giving excerpts whole."""
    widened = []
    with app.store.read() as tx:
        for hit in hits:
            may_fit = hit.is_excerpt and (hit.memory.length - len(hit.text)) / 4 <= room
            if may_fit and memories.by_pk(tx, caller, hit.memory.pk) == hit.memory:
                whole = hit._replace(text=memories.value(tx, hit.memory), is_excerpt=False)
                if (extra := cost(whole) - cost(hit)) <= room:
                    hit, room = whole, room - extra
            widened.append(hit)
    return widened


def _arranged(hits: list[Hit], ordering: Ordering) -> list[Hit]:
    if ordering == "relevance":
        return hits
    if ordering == "recency":
        return sorted(hits, key=lambda hit: (-hit.memory.updated_at, -hit.memory.pk))
    latest = max((hit.memory.updated_at for hit in hits), default=0)

    def worth(hit: Hit) -> float:
        return hit.score + _RECENCY_BONUS * math.pow(0.5, (latest - hit.memory.updated_at) / _RECENCY_HALF_LIFE)

    return sorted(hits, key=worth, reverse=True)


def _tagged(app: App, caller: Caller, tag: str) -> tuple[list[Hit], int]:
    selection = listings.Selection(tag=tag)
    with app.store.read() as tx:
        found = listings.page(tx, caller, selection, limit=_SUMMARY_MEMORIES)
        total = listings.count(tx, caller, selection) if len(found) == _SUMMARY_MEMORIES else len(found)
    return _arranged([Hit.at_start(memory, 1.0) for memory in found], "recency"), total


def _grouped(hits: list[Hit]) -> dict[str, list[Hit]]:
    """By day and vault, so that the reader can tell which of two statements is the later."""
    groups: dict[str, list[Hit]] = {}
    for hit in _arranged(hits, "recency"):
        groups.setdefault(f"{clock.iso(hit.memory.updated_at)[:10]}, {hit.memory.vault}", []).append(hit)
    return groups
