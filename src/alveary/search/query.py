"""A query, understood: its terms and how much each counts, its vectors, and the times that it names."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from itertools import pairwise

import numpy as np

from alveary import clock
from alveary.search import analyzer, dates, spelling, traits
from alveary.search.embedder import Embedder, quantized
from alveary.store.retrieval import Array, Period, Statistics, View

MOST_TERMS = 32
_PART_SHARE = 0.4
_DATE_SHARE = 0.4
_MOST_CORRECTIONS = 2
_FEW = 8
_COMPOUND = re.compile(r"-|^\d{3}$")
_PAST = frozenset({"did", "was", "were", "had", "ever", "originally", "previously", "before", "formerly", "earlier"})


@dataclass(slots=True)
class Term:
    id: int
    token: str
    following: str
    """The query's next token."""
    whole: bool
    """Whether it stands for all of its token, and not for a part."""
    dates: bool = False
    """Whether it only helps to name a time."""
    frequency: int = 0
    weight: float = 0.0
    peculiar: bool = False
    """Whether it is a word that the model has never met, so that only its letters can find it."""

    @property
    def exact(self) -> bool:
        return self.whole and not self.dates and analyzer.is_exact(self.token)

    @property
    def singles_out(self) -> bool:
        """Whether it is an identifier, a compound or a number that only a few passages hold."""
        is_compound = self.whole and not self.dates and len(self.token) > 2 and bool(_COMPOUND.search(self.token))
        return 0 < self.frequency <= _FEW and (self.exact or is_compound)


@dataclass
class Query:
    length: int
    """In words."""
    terms: list[Term]
    periods: list[Period]
    wants: int
    """The traits that an answer is likely to have."""
    about_the_past: bool
    """What happened stays true, whatever was written later."""
    statistics: Statistics
    vectors: Array | None = None
    """The whole query's, then each term's as the model read it in this query. Zeros for a term that has none."""
    noise: float = 0.0


def understand(text: str, view: View, embedder: Embedder | None) -> Query:
    query = _counted(text, view)
    doubtful = [each.token for each in query.terms if _may_be_misspelt(each, embedder)][:_MOST_CORRECTIONS]
    corrected = text
    for word in doubtful:
        corrected = corrected.replace(word, spelling.correction(word, view) or word)
    if corrected != text:
        query = _counted(corrected, view)
    if embedder:
        _read(query, corrected, embedder, asked=text)
    return query


def rarity(frequency: int, statistics: Statistics) -> float:
    """BM25's inverse document frequency. In a store of a few passages, no word has yet shown itself to be common."""
    return math.log(1 + (max(statistics.passages - frequency, 50 - frequency, 0) + 0.5) / (frequency + 0.5))


def _counted(text: str, view: View) -> Query:
    """With each term weighed by its rarity among what the caller may see."""
    now = datetime.now(UTC).astimezone()
    days, rest = dates.named_days(text, now.date())
    tokens = analyzer.tokens(text)
    undated = set(analyzer.tokens(rest) if days else tokens)
    by_id: dict[int, Term] = {}
    for token, following in dict(pairwise([*tokens, ""])).items():
        for place, term in enumerate(analyzer.terms(token)):
            whole = place < max(1, len(token) - 1) if analyzer.is_unspaced(token) else place == 0
            if term not in by_id or (whole and not by_id[term].whole):
                by_id[term] = Term(term, token, following, whole, token not in undated)
    statistics = view.statistics(list(by_id))
    for each, frequency in zip(by_id.values(), statistics.frequencies, strict=True):
        share = (1 if each.whole else _PART_SHARE) * (_DATE_SHARE if each.dates else 1)
        each.frequency, each.weight = frequency, share * rarity(frequency, statistics)
    terms = list(by_id.values())
    if len(terms) > MOST_TERMS:
        terms = sorted(terms, key=lambda each: (not each.frequency, -each.weight))[:MOST_TERMS]
    past = bool(days) or not _PAST.isdisjoint(map(str.lower, tokens))
    return Query(
        max(len(tokens), len(terms)),
        terms,
        [_period(each, now.tzinfo) for each in days],
        traits.asked_for(text),
        past,
        statistics,
    )


def _may_be_misspelt(term: Term, embedder: Embedder | None) -> bool:
    """A name, or a word that the model has never met. `cooking` is no slip for `booking`."""
    word = term.token
    if term.frequency or not term.whole or term.dates or not word.isalpha() or analyzer.is_unspaced(word):
        return False
    if embedder is None or not embedder.knows(word):
        return (4 if word[0].isupper() else 5) <= len(word) <= 24
    return word[0].isupper() and len(word) >= 7


def _read(query: Query, text: str, embedder: Embedder, asked: str) -> None:
    reading = embedder.read(text)
    if reading is None:
        return
    spans = [embedder.span(reading, each.token) for each in query.terms]
    # The longer a token's state, the more the model's own pooling listens to it.
    lengths = np.sqrt(np.einsum("ij,ij->i", reading.states, reading.states)).tolist()
    typical = sum(lengths) / len(lengths)
    vectors = np.zeros((len(spans) + 1, embedder.width), np.float32)
    vectors[0] = reading.states.sum(axis=0)
    for vector, each, span in zip(vectors[1:], query.terms, spans, strict=True):
        if span:
            each.peculiar = each.whole and span.stop - span.start > 1 and len(each.token) > 4 and each.token in asked
            each.weight *= sum(lengths[span]) / len(lengths[span]) / typical
            if each.whole and not each.exact:
                vector[:] = reading.states[span].sum(axis=0)
    query.vectors, query.noise = quantized(vectors), embedder.noise


def _period(days: dates.Days, zone: tzinfo | None) -> Period:
    midnights = (datetime.combine(day, time(), zone) for day in (days[0], days[1] + timedelta(1)))
    start, after = map(clock.from_datetime, midnights)
    return start, after - 1
