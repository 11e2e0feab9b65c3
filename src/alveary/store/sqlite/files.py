"""SQLite's files: opening one, and making one so that it appears whole or not at all."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

WAL_BYTES = 8 * 1024 * 1024
PATIENCE_MS = 120_000
LOGS = ("-journal", "-wal", "-shm")


def connect(path: Path) -> sqlite3.Connection:
    """It never creates the file."""
    connection = sqlite3.connect(
        f"{path.absolute().as_uri()}?mode=rw",
        uri=True,
        timeout=PATIENCE_MS / 1000,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=512,
    )
    try:
        for setting in ("synchronous=FULL", "fullfsync=ON", "foreign_keys=ON", f"journal_size_limit={WAL_BYTES}"):
            connection.execute(f"PRAGMA {setting}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def copy_database(source: Path, target: Path) -> None:
    """One snapshot, taken while others write, and checked. It holds none of the source's free pages."""
    with drafting(target) as draft:
        with closing(connect(source)) as connection:
            connection.execute("VACUUM INTO ?", (str(draft),))
        require_intact(draft)


def require_intact(path: Path) -> None:
    with closing(connect(path)) as connection:
        (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        error = sqlite3.DatabaseError(" ".join(verdict.split()))
        error.sqlite_errorname = "SQLITE_CORRUPT"
        raise error


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """An empty private file beside `path`, which takes that name only when it is whole and on the disk."""
    draft = path.with_name(f"{path.name}.draft")
    _remove_with_logs(draft)
    draft.touch(mode=0o600)
    try:
        yield draft
        with closing(connect(draft)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
        _sync_folder(path.parent)
    finally:
        _remove_with_logs(draft)


def _remove_with_logs(path: Path) -> None:
    for ending in ("", *LOGS):
        Path(f"{path}{ending}").unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    """A rename survives power loss only once its folder is synced. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
