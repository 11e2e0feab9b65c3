"""A memory as passages: pieces that the model can read whole, each with its terms."""

import re
import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from alveary.search import analyzer, traits
from alveary.store.passages import Passage
from alveary.store.records import QUEUED_LONG, QUEUED_SHORT

PASSAGE_CHARS = 450
"""About the length that sentence models are trained on. A fact in a longer piece drowns in the rest."""
SHORT_PASSAGES = 12
"""A value of no more passages is embedded in its own write."""

_UNSPACED_CHARS = 200
"""Such a character is a token or two, where an English token has four characters."""
_BREAKS = ("\n\n", "\n", ". ", "。", "? ", "! ", "; ", ", ", "，", " ")
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|(?= (?:The|Our|My) [a-z])|$)", re.MULTILINE)
_KEY_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


class Text(NamedTuple):
    key: str | None
    title: str | None
    value: str


def analyze(text: Text) -> list[Passage]:
    """At least one passage, the first with the terms of the key and the title too. None has a vector yet."""
    pieces = list(split(text.value)) or [""]
    queue = QUEUED_SHORT if len(pieces) <= SHORT_PASSAGES else QUEUED_LONG
    first = _passage(pieces[0], _label(text), f"{text.key or ''} {text.title or ''}", queue)
    if len(pieces) == 1:
        return [first]
    parts = [first, *_with_asides_apart([_passage(piece, "", "", queue) for piece in pieces[1:]], first)]
    return [part._replace(traits=part.traits | traits.PART) for part in parts]


def tagged(parts: list[Passage], tags: list[str]) -> list[Passage]:
    """Every passage gets the terms that filter by tag, and the first gets the tags' words."""
    if not tags:
        return parts
    marks = _packed(Counter(map(analyzer.tag_term, tags)))
    words = counts_of(parts[0].terms) + Counter(_terms(analyzer.tokens(" ".join(tags))))
    return [part._replace(terms=part.terms + marks) for part in (parts[0]._replace(terms=_packed(words)), *parts[1:])]


def split(value: str) -> Iterator[str]:
    """Cut at the strongest break in the second half of each window, so that a sentence seldom spans two pieces."""
    start = 0
    while start < len(value):
        window = value[start : start + _UNSPACED_CHARS]
        most = _UNSPACED_CHARS if len(window.encode()) > 2 * len(window) else PASSAGE_CHARS
        # A little over is better than a scrap at the end.
        end = len(value) if len(value) - start <= most * 1.2 else start + most
        if end < len(value):
            found = ((value.rfind(mark, start + most // 2, end), mark) for mark in _BREAKS)
            end = next((at + len(mark) for at, mark in found if at >= 0), end)
        if piece := value[start:end].strip():
            yield piece
        start = end


def _with_asides_apart(parts: list[Passage], first: Passage) -> Iterator[Passage]:
    """A sentence in words that the text uses nowhere else gets a passage of its own, or the rest would drown it."""
    spread = Counter(entry >> 8 for part in (first, *parts) for entry in _entries(part.terms))

    # In a short text, many sentences have words of their own.
    usual = 0.25 if first.model == QUEUED_LONG else 0.05

    def novelty(text: str) -> float:
        terms = set(_terms(analyzer.tokens(text)))
        return sum(spread[term] == 1 for term in terms) / max(len(terms), 4)

    for part in parts:
        new = sum(spread[entry >> 8] == 1 for entry in _entries(part.terms))
        sentences = _SENTENCE.findall(part.text) if 3 <= new <= len(part.terms) // 8 * 0.6 else []
        aside = max(sentences, key=novelty, default="")
        if aside and novelty(aside) >= 0.6 and novelty(part.text.replace(aside, " ")) <= usual:
            pieces = filter(None, map(str.strip, part.text.partition(aside)))
            yield from (_passage(piece, "", "", part.model) for piece in pieces)
        else:
            yield part


def _passage(piece: str, label: str, names: str, queue: int) -> Passage:
    tokens = analyzer.tokens(piece)
    counts = Counter(_terms(tokens + analyzer.tokens(names)))
    counts.update(traits.marks(tokens))
    size = len(tokens) + (0 if piece.isascii() else sum(len(run) // 2 for run in filter(analyzer.is_unspaced, tokens)))
    return Passage(label, piece, _packed(counts), size, traits.of(piece), queue)


def _label(text: Text) -> str:
    """Serial numbers and hashes in a key would only blur the vector."""
    return text.title or " ".join(word for word in _KEY_BREAK.split(text.key or "") if word.isalpha() and len(word) > 1)


def _terms(tokens: list[str]) -> Iterable[int]:
    return chain.from_iterable(map(analyzer.terms, tokens))


def _packed(counts: Counter[int]) -> bytes:
    return struct.pack(
        f"<{len(counts)}q", *[term << 8 | (count if count < 256 else 255) for term, count in counts.items()]
    )


def counts_of(terms: bytes) -> Counter[int]:
    """The reverse of what `Passage.terms` holds."""
    return Counter({entry >> 8: entry & 255 for entry in _entries(terms)})


def _entries(terms: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(terms) // 8}q", terms)
