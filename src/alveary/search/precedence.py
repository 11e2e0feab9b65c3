"""Which of two memories that say much the same thing goes first."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from alveary.search import analyzer, traits
from alveary.search.embedder import cosines
from alveary.search.packer import Hit
from alveary.search.query import Query
from alveary.search.request import TextOf
from alveary.search.signals import Evidence
from alveary.store.retrieval import Pool

CONTENDERS = 6
_LEAST_COSINE = 0.42
_NEAR_COPY = 0.82
_SAME_WORDS = 0.4
"""What it adds to the likelihood if the later memory holds as much of the query as the earlier."""
_USUAL_FIT = 0.58
"""How well the fourth-best memory fits in a store of some size. A small store is judged as if it had one."""
_ENOUGH = 1.77


def later_first(order: list[int], query: Query, pool: Pool, evidence: Evidence, text_of: TextOf) -> list[int]:
    """Move a memory just above an earlier one that it seems to correct. Age alone moves nothing."""
    top = order[:CONTENDERS]
    if len(top) < 2 or query.vectors is None or query.about_the_past:
        return order
    rivals = _Rivals(top, query, pool, evidence, text_of)
    placed: list[int] = []
    for each in range(len(top)):
        placed.insert(next((at for at, other in enumerate(placed) if rivals.corrects(each, other)), each), each)
    return [top[each] for each in placed] + order[CONTENDERS:]


def among_equals(hits: Sequence[Hit], project: str | None) -> list[Hit]:
    """Hits with the same words trade places: confirmed before noted, and this project's before another's."""
    places: dict[str, list[int]] = {}
    for place, hit in enumerate(hits):
        places.setdefault(hit.text.strip(" .\n").casefold(), []).append(place)

    def standing(place: int) -> tuple[bool, bool, bool]:
        memory = hits[place].memory
        is_foreign = project is not None and memory.project not in (project, None)
        return is_foreign, memory.state != "confirmed", memory.project != project

    ordered = list(hits)
    for equals in places.values():
        for place, source in zip(equals, sorted(equals, key=standing), strict=True) if len(equals) > 1 else ():
            ordered[place] = hits[source]._replace(score=hits[place].score)
    return ordered


class _Rivals:
    """The best few memories, each known by its place among them."""

    def __init__(self, top: list[int], query: Query, pool: Pool, evidence: Evidence, text_of: TextOf) -> None:
        rows, fits = evidence.rows[top], evidence.signals["words"] + evidence.signals["meaning"]
        self._terms, self._text_of = query.terms, text_of
        self._cosines = cosines(pool.vectors[rows], pool.vectors[rows]).tolist()
        self._written = list(zip(pool.times[rows].tolist(), pool.ids[rows].tolist(), strict=True))
        self._counts = pool.counts[rows].tolist()
        self._literal = evidence.literal[top].tolist()
        self._exact = evidence.signals["exact"][top].tolist()
        self._affinity = pool.affinity[rows].tolist()
        self._is_fact = (pool.traits[rows] & (traits.PART | traits.OF_READER) == 0).tolist()
        crowd = max(np.sort(fits)[-4], _USUAL_FIT) if len(fits) >= 4 else _USUAL_FIT
        self._lead = np.minimum(fits[top] - crowd, 0.6).tolist()

    def corrects(self, later: int, earlier: int) -> bool:
        """Two versions of a fact are alike, the query asks for just that fact, and both stand out from the rest."""
        cosine = self._cosines[later][earlier]
        if cosine < _LEAST_COSINE or not (self._is_fact[later] and self._is_fact[earlier]):
            return False
        if any(column[later] < column[earlier] for column in (self._written, self._exact, self._affinity)):
            return False
        likelihood = cosine + 1.35 * self._lead[later] + 0.95 * self._literal[earlier]
        if self._literal[later] >= self._literal[earlier]:
            likelihood += _ENOUGH if cosine >= _NEAR_COPY else _SAME_WORDS
        return bool(likelihood >= _ENOUGH) and not self._is_sibling(later, earlier)

    def _is_sibling(self, later: int, earlier: int) -> bool:
        """Whether it is about something next to what was asked for: production, and not staging.

        A correction drops a word of the query by rewording. A sibling lacks a name, or has another word in its place.
        """
        holders = list(zip(self._terms, self._counts[later], self._counts[earlier], strict=False))
        lacking = [term for term, in_later, in_earlier in holders if in_earlier and not in_later and term.whole]
        if not lacking or any(term.token[0].isupper() for term in lacking):
            return bool(lacking)
        old, new = (self._words(each) for each in (earlier, later))
        shared = {term.token for term, in_later, in_earlier in holders if in_later and in_earlier}
        for term in lacking:
            noun = analyzer.terms(term.following)[:1] if term.following in shared else ()
            qualified = any(isinstance(before, int) and (word,) == noun for before, word in pairwise(new))
            # A word that only the key holds has no place in the text to compare.
            if qualified or (_is_replaced(term.id, old, new) if term.id in old else noun):
                return True
        return False

    def _words(self, place: int) -> list[int | str]:
        """Terms, and stop words as they are, between two blanks."""
        tokens = analyzer.tokens(self._text_of(self._written[place][1]))
        return ["", *((analyzer.terms(token) or (token.lower(),))[0] for token in tokens), ""]


def _is_replaced(word: int, old: list[int | str], new: list[int | str]) -> bool:
    """Whether the new text has one or two other words between the same two neighbours."""
    at = old.index(word)
    return any(new[start] == old[at - 1] and old[at + 1] in new[start + 2 : start + 4] for start in range(len(new)))
