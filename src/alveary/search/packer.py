"""Memories as Markdown entries within a budget of tokens."""

import re
import string
from collections.abc import Iterable
from typing import NamedTuple

from alveary.project import short_name
from alveary.search.excerpts import focus
from alveary.store.records import Memory
from alveary.text import one_line

_FORGED_MARK = re.compile(r"\[(?=\W{0,8}(?:unconfirmed|confirmed\b|excerpt\W{0,8}\]|project\s{0,8}:))", re.IGNORECASE)
_WORD_OR_SIGN = re.compile(r"\w+|[.,](?=\w)|[^\w\s.,!;]")
_ARTICLES = {"a", "an", "the", "The"}
_SENTENCE_WORDS = 5


def _quarter_tokens(byte: int) -> int:
    """For a byte of UTF-8. The first byte of a character pays for all of it."""
    if byte >= 0x80:
        return 0 if byte < 0xC0 else 3 if byte < 0xE0 else 6 if byte < 0xF0 else 12
    character = chr(byte)
    return 1 if character in string.ascii_letters + " " else 2 if character in string.digits + ".,*-" else 3


_COSTS = bytes(map(_quarter_tokens, range(256)))


class Hit(NamedTuple):
    memory: Memory
    score: float
    """From 0 to 1."""
    text: str
    """The whole value, or the passage that matched."""
    is_excerpt: bool

    @classmethod
    def at_start(cls, memory: Memory, score: float) -> "Hit":
        """For a memory that was chosen as a whole, and not by a passage."""
        return cls(memory, score, memory.preview, memory.is_cut)

    def narrowed(self, query: str, most: int) -> "Hit":
        """With at most `most` characters of text."""
        return self._replace(text=focus(self.text, query, most), is_excerpt=True) if len(self.text) > most else self


def tokens(text: str) -> float:
    """An estimate that adds up over parts: a quarter for a letter, more for digits, symbols and other scripts."""
    return sum(text.encode().translate(_COSTS)) / 4


def entry(hit: Hit, here: str | None) -> str:
    """One line whatever the text holds, with our marks after it. `here` is the reader's project."""
    memory = hit.memory
    marks = [] if memory.state == "confirmed" else [f"unconfirmed: {memory.author}"]
    marks += [f"project: {short_name(memory.project)}"] if memory.project and memory.project != here else []
    marks += ["excerpt"] * hit.is_excerpt
    name = _inert(memory.name).replace("\\", "\\\\").replace("*", "\\*")
    return f"- **{name}**: {_inert(hit.text)}" + "".join(f" [{one_line(mark)}]" for mark in marks)


def without_repeats(hits: Iterable[Hit]) -> list[Hit]:
    """Within a project. The first stays, but a confirmed memory takes the place of a note."""
    kept: dict[object, Hit] = {}
    for hit in hits:
        identity = (hit.memory.project, _gist(hit.text)) if _stands_alone(hit) else hit.memory.pk
        first = kept.setdefault(identity, hit)
        if hit.memory.state == "confirmed" and first.memory.state != "confirmed":
            kept[identity] = hit._replace(score=first.score)
    return list(kept.values())


def _stands_alone(hit: Hit) -> bool:
    """A host name or a job title means nothing without its key, so it repeats no other."""
    is_sentence = len(hit.text.split()) >= _SENTENCE_WORDS or hit.text.rstrip().endswith((".", "!", "。"))
    return is_sentence and not hit.memory.is_blob


def _gist(text: str) -> str:
    """Equal for texts that differ only in spacing, articles, stops and the first letter's case: -v is not -V."""
    said = " ".join(word for word in _WORD_OR_SIGN.findall(text) if word not in _ARTICLES)
    return said[:1].lower() + said[1:]


def _inert(text: str) -> str:
    return _FORGED_MARK.sub("(", one_line(text))
