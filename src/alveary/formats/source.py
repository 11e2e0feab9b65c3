"""One file to read: its text, its place in the folder that was named, and the records made from it."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TextIO

from bs4 import UnicodeDammit

from alveary.formats.faults import UnknownFormat
from alveary.formats.fields import read_tags
from alveary.formats.records import Place, Record
from alveary.formats.times import Times, UnreadableTime

_SAMPLE_BYTES = 4 * 1024 * 1024
_ENCODINGS = ("utf-8", "utf-16le", "utf-16be", "windows-1252")
_UTC = Times()

# Its complaint about a binary file would reach the terminal, without the file's name.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


@dataclass
class Source:
    path: Path
    """Absolute."""
    root: Path
    """The folder that was named, or the one that holds the file that was."""
    shown: str
    """How reports name it."""
    named: bool = True
    """False for a file that was met in a folder."""

    @cached_property
    def modified(self) -> int:
        return self.path.stat().st_mtime_ns // 1000

    @property
    def key_path(self) -> PurePosixPath:
        return PurePosixPath(self.root.name, *self.path.relative_to(self.root).parts)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def encoding(self) -> str:
        with self.path.open("rb") as file:
            sample = file.read(_SAMPLE_BYTES)
        end = len(sample)
        if end == _SAMPLE_BYTES:
            # A cut inside a character would make good UTF-8 look like something else.
            end = next((at for at in range(end, 0, -2) if sample[at - 2 : at].isascii()), 0)
        found = UnicodeDammit(sample[:end] + b"  ", user_encodings=["utf-8", "windows-1252"]).original_encoding
        if found not in _ENCODINGS:
            raise UnknownFormat("It is not text in UTF-8, UTF-16 or Windows-1252.")
        return str(found)

    def head(self) -> str:
        with self._open() as file:
            return file.read(8192).removeprefix("\ufeff")

    def text(self, *, exact: bool = False) -> str:
        """Line ends become `\\n`, unless `exact`."""
        with self._open(newline="" if exact else None) as file:
            return file.read().removeprefix("\ufeff")

    def lines(self) -> Iterator[str]:
        """With their ends. Unlike `splitlines()`, this does not cut at U+2028."""
        with self._open() as file:
            for line in file:
                # Files that were joined with `cat` have a byte-order mark on later lines too.
                yield line.removeprefix("\ufeff")

    def at(self, line: int | None = None, *, item: int | None = None) -> Place:
        return Place(self.shown, line, item)

    def record(
        self,
        place: Place,
        value: str,
        *,
        key: str | None = None,
        tags: object = None,
        created: object = None,
        updated: object = None,
        expires: object = None,
        times: Times = _UTC,
    ) -> Record:
        """Tags and times come as the file spells them. A bad one costs a warning, never the record."""
        warnings: list[str] = []

        def moment(spelled: object, outcome: str, end_of_day: bool = False) -> int | None:
            try:
                return times.read(spelled, end_of_day=end_of_day)
            except UnreadableTime as error:
                warnings.append(f"{error} {outcome}")
                return None

        created_at = moment(created, "The file's time was used.")
        updated_at = moment(updated, "It was left out.")
        if created_at is None:
            created_at = self.modified if updated_at is None else min(self.modified, updated_at)
        return Record(
            place,
            value,
            created_at,
            created_at if updated_at is None else max(created_at, updated_at),
            key=key if key and not key.isspace() else None,
            tags=read_tags(tags, warnings),
            expires_at=moment(expires, "The memory has no expiry.", end_of_day=True),
            warnings=warnings,
        )

    def _open(self, newline: str | None = None) -> TextIO:
        # A stray byte past the sample becomes a lone surrogate, which refuses only its own record.
        return self.path.open(encoding=self.encoding, errors="surrogateescape", newline=newline)
