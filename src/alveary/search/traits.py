"""What kind of statement a passage is, apart from its topic, and what kind a query calls for."""

import re

from alveary.search import analyzer

OF_SELF = 2
"""It speaks more of its writer than of its reader."""
OF_READER = 4
TIME = 8
NAME = 16
NUMBER = 32
RULE = 64
"""A standing instruction or a preference."""
PART = 128
"""It is one of several passages of its memory."""

_TIME_WORDS = analyzer.word_set(
    """yesterday tomorrow tonight ago recently lately weekend week month year january february march april june july
    august september october november december monday tuesday wednesday thursday friday saturday sunday"""
)
_SELF = frozenset({"i", "my", "me", "we", "our"})
_READER = frozenset({"you", "your"})
_WORD = re.compile("[a-z]+")
_STATED = {
    TIME: re.compile(r"(?:19|20)\d\d\b"),
    NAME: re.compile(" (?<=[a-z] )[A-Z][a-z]"),
    NUMBER: re.compile(r" (?<=[a-z] )\W?\d"),
    RULE: re.compile(r"^(?:[\w ]{1,20}: )?(?:Always|Never|Do not|Don't|Prefer)\b| prefer"),
}
_ASKED = {
    TIME: re.compile(r"\b(?:when|how long|(?:what|which|many) (?:year|month|week|day|date|time)s?)\b"),
    NAME: re.compile(r"\b(?:where|who|which|names?)\b"),
    NUMBER: re.compile(r"\bhow (?:many|much|long|often|old)\b"),
    RULE: re.compile(r"\b(?:should|suggest|recommend|advice|how (?:do|can) (?:i|we)|how to|can i|help me)\b"),
    OF_READER: re.compile(r"\b(?:did you|you (?:\w{3,}ed|said|told|gave|wrote))\b"),
}


def of(text: str) -> int:
    words = _WORD.findall(text.lower())
    leaning = sum(map(_SELF.__contains__, words)) - sum(map(_READER.__contains__, words))
    found = OF_SELF if leaning > 0 else OF_READER if leaning < 0 else 0
    found |= 0 if _TIME_WORDS.isdisjoint(words) else TIME
    return found | sum(trait for trait, pattern in _STATED.items() if pattern.search(text))


def asked_for(query: str) -> int:
    """`When` calls for a time, `who` for a name, `should` for a rule, and `you said` for a reply."""
    lower = query.lower()
    return sum(trait for trait, pattern in _ASKED.items() if pattern.search(lower))


def marks(tokens: list[str]) -> list[int]:
    """A term for what the passage is about, which is most often its first word of substance."""
    return next(([subject_term(terms[0])] for terms in map(analyzer.terms, tokens) if terms), [])


def subject_term(term: int) -> int:
    return term ^ 1
