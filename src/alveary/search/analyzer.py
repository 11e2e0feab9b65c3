"""Text as terms: stems, identifiers whole and in parts, and bigrams for scripts without spaces.

Stored text and queries go through the same code, and a query is never syntax.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise
from typing import Any

import Stemmer  # type: ignore[import-not-found]

from alveary.store.retrieval import TERM_BITS


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


STOP_WORDS = word_set(
    """a about after again all also am an and any are as at be because been before being both but by can could did do
    does doing for from had has have having he her here hers herself him himself his how i if in into is it its itself
    just me might more most must my myself no nor not of on once only or other our ours out over own same shall she
    should so some such than that the their theirs them then there these they this those through to too up us very
    was we were what when where which while who whom whose why will with would you your yours yourself
    der das und ist ein eine einen dem wie wo wer welche nicht mit von zu im auf wir ich
    и в во не на что как с со по для это где из к у о мы я"""
)

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
_JOINED = r"{0}++(?:(?:[-.'@]|[/\\]\.?|::?){0}++)*+(?:\+\+|#(?!\w))?"
_ASCII_TOKEN = re.compile(_JOINED.format(r"\w"), re.ASCII)
_ANY_TOKEN = f"[{_UNSPACED}]+|" + _JOINED.format(rf"(?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])")
"""Indic vowel signs belong to their words. This takes 10 ms to compile, so it waits until it is needed."""
_ACCENTS = re.compile("[\u0300-\u036f]+")
_PLAIN = {0x2019: "'", 0x2010: "-", 0xDF: "ss", 0x111: "d", 0x110: "D", 0xF8: "o", 0xD8: "O", 0x142: "l", 0x141: "L"}
_CONTRACTION = re.compile(r"(?i)(?:^\w+n't|'(?:s|m|d|re|ve|ll))$")
_COMPOUNDS = [re.compile(pattern) for pattern in (".+", r"[^/\\:@]+", r"[^/\\:@.]+", r"[^\W_]+")]
"""A token whole, then cut ever finer: `src/get_user.py` gives `get_user.py` and `get_user` too."""
_PART = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_VERSION = re.compile(r"^v(?=\d+\.)")
_EXACT = re.compile(
    r"[^\W\d]\d|\d[^\W\d]\w{2}|[_/\\+#@]|[a-z][A-Z]|\w[.:]\w|-\d|^(?!(?:19|20)\d\d$)\d{4}|^[A-Z]{5}|-\w+-"
)
_LONGEST = 200

_IRREGULAR = {
    form: forms[0]
    for forms in map(
        str.split,
        """become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
        child children, choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, feel felt,
        find found, fly flew flown, forget forgot forgotten, get got gotten, give gave given, go went gone goes,
        grow grew grown, hear heard, hold held, keep kept, know knew known, lose lost, make made, meet met, pay paid,
        run ran, say said, see saw seen, sell sold, send sent, sing sang sung, sleep slept, speak spoke spoken,
        spend spent, take took taken, teach taught, tell told, think thought, throw threw thrown, wear wore worn,
        win won, woman women, write wrote written""".split(","),  # noqa: SIM905
    )
    for form in forms
}

_stemmers = threading.local()


def tokens(text: str) -> list[str]:
    """Words, identifiers and runs of unspaced script, without accents but in their own case."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).translate(_PLAIN)
    return re.findall(_ANY_TOKEN, plain)


@lru_cache(maxsize=8_192)
def terms(token: str) -> tuple[int, ...]:
    """The term for the whole token, then those of its parts. Nothing for a stop word."""
    return tuple(map(term, dict.fromkeys(_forms(token))))


def term(form: str) -> int:
    return int.from_bytes(blake2b(form.encode("utf-8", "replace"), digest_size=TERM_BITS // 8).digest())


def tag_term(tag: str) -> int:
    return term(f"tag {tag}")


def is_exact(token: str) -> bool:
    """Whether it looks like an identifier, a path, a version or a code, which one means letter for letter."""
    return bool(_EXACT.search(token))


def is_unspaced(token: str) -> bool:
    return not token.isascii() and bool(re.match(f"[{_UNSPACED}]", token))


def stem(word: str) -> str:
    return stems([_IRREGULAR.get(word, word)])[0]


def stems(words: list[str]) -> list[str]:
    """Of lower-case words in one script."""
    language = "russian" if "\u0400" <= words[0][-1] <= "\u04ff" else "english"
    # A stemmer keeps state, so each thread has its own.
    known: dict[str, Any] = _stemmers.__dict__
    if language not in known:
        known[language] = Stemmer.Stemmer(language, 0)
    return list(known[language].stemWords(words))


def _forms(token: str) -> Iterator[str]:
    if is_unspaced(token):
        yield from map("".join, pairwise(token))
        # A Chinese character is often a word. A kana or a letter is not.
        yield from (character for character in token if "\u3400" <= character <= "\u9fff" or len(token) == 1)
        return
    token = _CONTRACTION.sub("", token[:_LONGEST])
    parts = [hump for part in _PART.findall(token) for hump in (_HUMP.findall(part) if part.isascii() else [part])]
    if parts == [token]:
        yield from _word(token)
    elif parts:
        for compound in (found for pattern in _COMPOUNDS for found in pattern.findall(token)):
            if compound not in parts:
                whole = _VERSION.sub("", compound.lower().replace("\\", "/"))
                yield stem(whole) if whole.isalpha() else whole
        for part in parts:
            if len(part) > 1:
                yield from _word(part)


def _word(word: str) -> Iterator[str]:
    lower = word.lower()
    # IT, US and WHO are names.
    if lower not in STOP_WORDS or (word.isupper() and len(word) > 1):
        yield stem(lower)
