"""What the readers yield."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from alveary.formats.native import Entry

SkipKind = Literal["invalid", "unreadable", "ignored", "empty", "expired", "deleted", "redacted", "replaced", "differs"]
"""`invalid` is one bad record, `unreadable` a whole file, and `ignored` a file in a folder that holds no memories."""


class Place(NamedTuple):
    """Where a record stands: on a line, or as the nth item of a JSON document."""

    file: str
    line: int | None = None
    item: int | None = None

    def __str__(self) -> str:
        if self.line:
            return f"{self.file}:{self.line}"
        return f"{self.file}, item {self.item}" if self.item else self.file


@dataclass(slots=True)
class Record:
    """A memory from another program, or from a person's files."""

    place: Place
    value: str
    created_at: int
    updated_at: int
    key: str | None = None
    tags: Sequence[str] = ()
    expires_at: int | None = None
    vault: str | None = None
    last_wins: bool = False
    """Whether a later record of its file with the same key replaces it."""
    gone: tuple[SkipKind, str] | None = None
    """Why it is not to be imported. Such a record still replaces earlier ones."""
    warnings: list[str] = field(default_factory=list)


class Exported(NamedTuple):
    """A memory from one of our own exports."""

    place: Place
    entry: Entry


class Vaults(NamedTuple):
    """The vaults that the memories after it need, each with whether it is private."""

    place: Place
    private: dict[str, bool]


class Skip(NamedTuple):
    place: Place
    kind: SkipKind
    reason: str
    key: str | None = None


class Notice(NamedTuple):
    """Something that the user should know, though no record was lost to it."""

    place: Place
    message: str


Item: TypeAlias = Record | Exported | Vaults | Skip | Notice
Items: TypeAlias = Iterator[Item]
Progress: TypeAlias = Callable[[int, int], None]
"""Told how many memories are done, of how many."""
