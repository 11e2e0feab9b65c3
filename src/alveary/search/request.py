"""What a search is asked for, and what the ranker answers."""

from collections.abc import Callable
from typing import NamedTuple

from alveary.store.retrieval import Filters

TextOf = Callable[[int], str]
"""Reads the text of a passage, by its id."""


class Weights(NamedTuple):
    """A caller's own blend, in place of the ranker's. Only their proportions matter."""

    semantic: float = 0.6
    keyword: float = 0.3
    recency: float = 0.1


class Request(NamedTuple):
    text: str
    limit: int
    filters: Filters = Filters()
    weights: Weights | None = None
    strict: bool = False
    """Only what clearly bears on the text, for context that nobody asked for."""


class Ranked(NamedTuple):
    passage_id: int
    score: float
