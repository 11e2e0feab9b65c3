"""What kind of statement a passage is, apart from its topic."""

import re

from alveary.search import analyzer

ASKS = 1
"""It ends in a question."""
FIRST_PERSON = 2
DATED = 4
"""It says when something happened."""

_PATTERNS = {
    ASKS: re.compile(r"[?？]\W*$"),
    FIRST_PERSON: re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b"),
    DATED: re.compile(r"(?i)\b(?:yesterday|tomorrow|ago|recently|(?:last|next) \w+|(?:19|20)\d\d)\b"),
}


def of(text: str) -> int:
    return sum(trait for trait, pattern in _PATTERNS.items() if pattern.search(text))


def marks(tokens: list[str]) -> list[int]:
    """A term for what the passage is about, which is most often its first word of substance."""
    return next(([subject_term(terms[0])] for terms in map(analyzer.terms, tokens) if terms), [])


def subject_term(term: int) -> int:
    return term ^ 1
