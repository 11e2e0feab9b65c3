"""What a reader raises. Each becomes a skip, and the import goes on."""


class Unreadable(Exception):
    """A reader cannot go on with its file."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.line = line


class UnknownFormat(Unreadable):
    """The file is sound, but holds no memories in a form that we know."""


class BadRecord(Exception):
    """One record is malformed, and the rest of its file may be fine."""
