"""What a word that no memory holds may have been meant to be."""

import string

from alveary.search import analyzer
from alveary.store.retrieval import View

_CYRILLIC = "абвгдежзиклмнопрстуфхцчшщыьэюя"
_ENDINGS = ("en", "er", "es", "ern", "nen")
"""German inflections, which the English stemmer leaves on."""


def correction(word: str, view: View) -> str | None:
    """The longest stored word that is one edit away. The index keeps no vocabulary, so ask it about each."""
    guesses = _neighbours(word.lower())
    by_stem = dict(zip(analyzer.stems(guesses), guesses, strict=True))
    frequencies = view.statistics([analyzer.term(stem) for stem in by_stem]).frequencies
    held = [(len(stem), frequency, stem) for stem, frequency in zip(by_stem, frequencies, strict=True) if frequency]
    if not held:
        return None
    guess = by_stem[max(held)[2]]
    return guess.capitalize() if word[0].isupper() else guess


def _neighbours(word: str) -> list[str]:
    letters = _CYRILLIC if word[0] in _CYRILLIC else string.ascii_lowercase
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    return [
        *(head + letter + tail for head, tail in cuts for letter in letters),
        *(head + letter + tail[1:] for head, tail in cuts[:-1] for letter in letters),
        *(head + tail[1] + tail[0] + tail[2:] for head, tail in cuts[:-2]),
        *(head + tail[1:] for head, tail in cuts[:-1]),
        *(
            word.removesuffix(ending) if word.endswith(ending) else word + ending
            for ending in _ENDINGS
            if len(word) > 6
        ),
    ]
