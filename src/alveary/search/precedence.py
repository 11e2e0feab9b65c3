"""Which of two memories that say much the same thing goes first."""

from collections.abc import Sequence
from typing import NamedTuple

from alveary.search import traits
from alveary.search.embedder import cosines
from alveary.search.packer import Hit, gist
from alveary.search.signals import Evidence
from alveary.store.retrieval import Pool

CONTENDERS = 6
_ON_POINT = 0.55
"""The share of the query's words that a memory must hold, to be the fact in question."""
_SHORTFALL = 0.35
"""How much worse a correction may match: it often spends words on the reason for the change."""


class _Contender(NamedTuple):
    written: tuple[int, int]
    fit: float
    literal: float
    exact: float
    affinity: int
    traits: int


def later_first(order: list[int], pool: Pool, evidence: Evidence) -> list[int]:
    """Move a memory just above an earlier one that it seems to correct. Age alone moves nothing."""
    top = order[:CONTENDERS]
    if len(top) < 2 or not pool.vectors.shape[1] or evidence.literal[top].max() < _ON_POINT:
        return order
    rows, signals = evidence.rows[top], evidence.signals
    alike = cosines(pool.vectors[rows], pool.vectors[rows]).tolist()
    written = zip(pool.times[rows].tolist(), pool.ids[rows].tolist(), strict=True)
    columns = (signals["words"][top] + signals["meaning"][top], evidence.literal[top], signals["exact"][top])
    rivals = list(
        map(_Contender, written, *(each.tolist() for each in (*columns, pool.affinity[rows], pool.traits[rows])))
    )
    placed: list[int] = []
    for each, rival in enumerate(rivals):
        corrected = (at for at, other in enumerate(placed) if _corrects(rival, rivals[other], alike[each][other]))
        placed.insert(next(corrected, each), each)
    return [top[each] for each in placed] + order[CONTENDERS:]


def among_equals(hits: Sequence[Hit], project: str | None) -> list[Hit]:
    """Hits with the same words trade places: confirmed before noted, and this project's before another's."""
    places: dict[str, list[int]] = {}
    for place, hit in enumerate(hits):
        places.setdefault(gist(hit), []).append(place)

    def standing(place: int) -> tuple[bool, bool, bool]:
        memory = hits[place].memory
        is_foreign = project is not None and memory.project not in (project, None)
        return is_foreign, memory.state != "confirmed", memory.project != project

    ordered = list(hits)
    for equals in places.values():
        for place, source in zip(equals, sorted(equals, key=standing), strict=True) if len(equals) > 1 else ():
            ordered[place] = hits[source]._replace(score=hits[place].score)
    return ordered


def _corrects(later: _Contender, earlier: _Contender, cosine: float) -> bool:
    if later.written < earlier.written or later.exact < earlier.exact or later.affinity < earlier.affinity:
        return False
    are_facts = not (later.traits | earlier.traits) & (traits.PART | traits.OF_READER)
    if not are_facts or earlier.literal < _ON_POINT or earlier.fit - later.fit > _SHORTFALL:
        return False
    # One that lacks a word of the query may be about a sibling: production, where staging was asked for.
    least = 0.58 if later.literal > earlier.literal - 0.1 else 0.76 if earlier.fit - later.fit < 0.3 else 0.86
    return cosine >= least - (0.1 if later.traits & traits.REVISES else 0)
