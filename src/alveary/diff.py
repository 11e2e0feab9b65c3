"""What changed between two texts, word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from os.path import commonprefix
from typing import Literal

Change = tuple[Literal["same", "removed", "added"], str]

_WORDS = re.compile(r"\w+|\s+|[^\w\s]")
_MOST_PIECES = 1_200
"""Matching is quadratic or worse, so a larger rewrite is compared by lines, or else shown whole."""


def changes(old: str, new: str) -> list[Change]:
    """The `same` and `removed` parts spell the old text, and the `same` and `added` parts the new."""
    return [change for change in _as_phrases(_word_changes(old, new)) if change[1]]


def _as_phrases(words: list[Change]) -> Iterator[Change]:
    """Changes with only a space between them are joined, or a rewritten sentence would show as shuffled words."""
    between = range(1, len(words) - 1)
    runs = groupby(enumerate(words), lambda at: at[1][0] != "same" or (at[1][1] == " " and at[0] in between))
    for changed, run in runs:
        parts = [part for _, part in run]
        if changed:
            yield "removed", "".join(text for kind, text in parts if kind != "added")
        yield "added" if changed else "same", "".join(text for kind, text in parts if kind != "removed")


def _word_changes(old: str, new: str) -> list[Change]:
    head, old_lines, new_lines, tail = _trimmed(old.splitlines(keepends=True), new.splitlines(keepends=True))
    old, new = "".join(old_lines), "".join(new_lines)
    short = max(len(old), len(new)) < 100 * _MOST_PIECES
    by_words = _matched(_WORDS.findall(old), _WORDS.findall(new)) if short else None
    middle = by_words or _matched(old_lines, new_lines) or [("removed", old), ("added", new)]
    found: list[Change] = [("same", head), *middle, ("same", tail)]
    return [change for change in found if change[1]]


def _trimmed(old: list[str], new: list[str]) -> tuple[str, list[str], list[str], str]:
    start = len(commonprefix([old, new]))  # noqa: RUF071
    end = len(commonprefix([old[start:][::-1], new[start:][::-1]]))  # noqa: RUF071
    return (
        "".join(old[:start]),
        old[start : len(old) - end],
        new[start : len(new) - end],
        "".join(old[len(old) - end :]),
    )


def _matched(old: list[str], new: list[str]) -> list[Change] | None:
    head, old, new, tail = _trimmed(old, new)
    if max(len(old), len(new)) > _MOST_PIECES:
        return None
    found: list[Change] = [("same", head)]
    for verb, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        before, after = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        found += [("same", before)] if verb == "equal" else [("removed", before), ("added", after)]
    return [*found, ("same", tail)]
