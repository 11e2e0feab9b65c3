"""Narrowing a passage to the part that a query is about."""

import re

from alveary.search import analyzer

_SENTENCE_START = re.compile(r"(?:^|(?<=[.!?:;])\s+|(?<=[。！？\n]))(?=\S)")


def focus(text: str, query: str, most: int) -> str:
    """At most `most` characters, around the sentences that hold most of the query's terms."""
    if len(text) <= most:
        return text
    wanted, room = _terms(query), most - 2
    starts = _starts(text, room // 2)
    held = [_terms(text[start:end]) & wanted for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
    ends = [*starts[1:], len(text)]

    def worth(first: int) -> tuple[int, int]:
        inside = [terms for terms, end in zip(held[first:], ends[first:], strict=True) if end - starts[first] <= room]
        return len(set().union(*inside)), -first

    start = starts[max(range(len(starts)), key=worth)]
    end = start + room
    if end < len(text):
        end = max(text.rfind(" ", end - 20, end + 1), 0) or end
    return "…" * (start > 0) + text[start:end].strip() + "…" * (end < len(text))


def _starts(text: str, longest: int) -> list[int]:
    """Where sentences start, and a word further on wherever one runs too long."""
    starts = [0]
    for start in [*(match.end() for match in _SENTENCE_START.finditer(text)), len(text)]:
        while start - starts[-1] > longest:
            reach = starts[-1] + longest
            starts.append(text.rfind(" ", reach - longest // 2, reach) + 1 or reach)
        if starts[-1] < start < len(text):
            starts.append(start)
    return starts


def _terms(text: str) -> set[int]:
    return {term for token in analyzer.tokens(text) for term in analyzer.terms(token)}
