"""Read several paths as one import, in which no two records have the same key."""

from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from alveary import clock, limits
from alveary.formats import files
from alveary.formats.records import Exported, Item, Items, Place, Record, Skip
from alveary.formats.source import Source
from alveary.tokens import fingerprint


class Reading:
    """Files are read once to count and to find repeated keys, and again to import.

    Between the passes only eight bytes a key are held, so memory stays flat.
    """

    def __init__(self, found: Sequence[Source | Skip]) -> None:
        self._found = found
        self.files = sum(isinstance(source, Source) for source in found)
        self.total = 0
        hashes = array("q")
        for item in self._as_written():
            self.total += isinstance(item, Record | Exported)
            if isinstance(item, Record) and item.key:
                hashes.append(hash(item.key))
        self._hashes = np.frombuffer(hashes, np.int64)
        self._hashes.sort()
        self._repeated = set(self._hashes[1:][self._hashes[1:] == self._hashes[:-1]].tolist())

    @classmethod
    def of(cls, paths: Sequence[Path]) -> "Reading":
        return cls([source for path in paths for source in files.find(path)])

    def __iter__(self) -> Items:
        last_lines = self._last_lines()
        claims: dict[str, dict[str, str]] = {}
        now = clock.now()
        for item in self._as_written():
            if not isinstance(item, Record):
                yield item
            elif skip := _replaced(item, last_lines) or _unwanted(item, now):
                yield skip
            else:
                if item.key and hash(item.key) in self._repeated:
                    self._claim(item, item.key, claims.setdefault(item.key, {}))
                yield item

    def _as_written(self) -> Iterator[Item]:
        for source in self._found:
            yield from files.read(source) if isinstance(source, Source) else [source]

    def _last_lines(self) -> dict[tuple[str, str | None], Place]:
        records = (item for item in (self._as_written() if self._repeated else ()) if isinstance(item, Record))
        contested = (record for record in records if record.last_wins and hash(record.key) in self._repeated)
        return {(record.place.file, record.key): record.place for record in contested}

    def _claim(self, record: Record, key: str, keys_by_text: dict[str, str]) -> None:
        """The first text keeps the key. Each other text gets a suffix, the same one at every run."""
        text = fingerprint(record.value)
        if text not in keys_by_text:
            keys_by_text[text] = self._suffixed(key, len(keys_by_text) + 1, text) if keys_by_text else key
        if keys_by_text[text] != key:
            record.key = keys_by_text[text]
            record.warnings.append("An earlier record has the same key, so this one's key got a suffix.")

    def _suffixed(self, key: str, number: int, text: str) -> str:
        candidate = f"{key} ({number})"
        place = int(self._hashes.searchsorted(hash(candidate)))
        taken = place < len(self._hashes) and self._hashes[place] == hash(candidate)
        if taken or len(candidate) > limits.KEY_CHARS >= len(key):
            return f"{key[: limits.KEY_CHARS - 15]} ({text[:12]})"
        return candidate


def _replaced(record: Record, last_lines: dict[tuple[str, str | None], Place]) -> Skip | None:
    last = last_lines.get((record.place.file, record.key), record.place) if record.last_wins else record.place
    if last == record.place:
        return None
    return Skip(record.place, "replaced", f"Line {last.line} has the same key, and the last line wins.", record.key)


def _unwanted(record: Record, now: int) -> Skip | None:
    if record.gone:
        return Skip(record.place, *record.gone, record.key)
    if not record.value.strip():
        return Skip(record.place, "empty", "It has no text.", record.key)
    if record.expires_at is not None and record.expires_at <= now:
        return Skip(record.place, "expired", f"It expired on {clock.iso(record.expires_at)}.", record.key)
    return None
