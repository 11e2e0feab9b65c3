"""The SQLite dialect: one file that many processes share, with the database's own lock as their queue."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import cast

from sqlalchemy import Engine, QueuePool, create_engine

from alveary.errors import StoreError
from alveary.store import schema
from alveary.store.database import Busy, Tx, require_current
from alveary.store.retrieval import Retrieval

FILE_NAME = "alveary.db"
WAL_BYTES = 8 * 1024 * 1024
_PATIENCE_MS = 120_000
_READER_PATIENCE_MS = 2_000
_COPY_SUFFIXES = {".db", ".bak", ".jsonl", ".md", ".zip"}

# Rows that share a value of the column, of a million. Any other column is taken to be nearly unique.
_CROWDS = {"account_id": 1_000_000, "state": 200_000, "vault": 50_000, "project": 10_000, "tag": 1_000, "actor": 10_000}


class SQLite:
    driver_error: type[Exception] = sqlite3.Error

    def __init__(self, home: Path) -> None:
        from alveary.store.sqlite_retrieval import MirroredRetrieval

        self.retrieval: Retrieval = MirroredRetrieval()
        self.path = home / FILE_NAME
        self.engine = _engine(self.path)
        # Threads queue here, since SQLite's own waiting is a sleep of up to 100 ms.
        self._turn = threading.Lock()
        self._scrub_due = False

    def prepare(self) -> None:
        try:
            if not self.path.exists():
                self._create()
        except OSError as error:
            raise StoreError(f"Cannot create the store in {self.path.parent}: {error.strerror}.") from None
        with self.engine.connect() as tx:
            require_current(self.schema_version(tx))

    def begin_read(self, tx: Tx) -> None:
        driver(tx).execute("BEGIN")

    @contextmanager
    def write_lock(self, tx: Tx, account_id: int | None, *, wait: bool) -> Iterator[None]:
        if not self._turn.acquire(blocking=wait):
            raise Busy("The store is busy.")
        try:
            tx.begin()
            if wait:
                driver(tx).execute("BEGIN IMMEDIATE")
            else:
                with _patience(driver(tx), 0):
                    driver(tx).execute("BEGIN IMMEDIATE")
            self._scrub_due = _scrub_mark(driver(tx)) is not None
            yield
        finally:
            self._turn.release()

    def schema_version(self, tx: Tx) -> str | None:
        row = driver(tx).execute("SELECT version_num FROM alembic_version").fetchone()
        return row[0] if row else None

    def note_erasure(self, tx: Tx) -> None:
        driver(tx).execute("INSERT OR REPLACE INTO facts VALUES ('scrub', 'rebuild ' || hex(randomblob(8)))")

    def scrub(self, *, wait: bool) -> bool:
        """With `wait`, for the erasure just made. Without, only to finish one that a write has found undone."""
        if not wait and not self._scrub_due:
            return True
        # The erasure itself is committed, so a failure here (a full disk, say) only leaves the mark for the next write.
        with suppress(sqlite3.OperationalError), closing(_connect(self.path)) as connection:
            return _scrub(connection, _READER_PATIENCE_MS if wait else 0)
        return False

    def copies(self) -> list[Path]:
        home = self.path.parent
        found = (path for path in home.rglob("*") if path.suffix in _COPY_SUFFIXES and path != self.path)
        return sorted(path.relative_to(home) for path in found)

    def explain(self, error: BaseException) -> StoreError:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith("SQLITE_BUSY"):
            return Busy("Another process has kept the store busy for too long. Nothing was changed; try again.")
        if name == "SQLITE_FULL":
            return StoreError(f"The disk that holds {self.path} is full. Nothing was changed; free some space.")
        if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
            return StoreError(f"Cannot open {self.path} for writing. Check the permissions of it and its folder.")
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or "no such table" in str(error):
            return StoreError(f"The store {self.path} is damaged ({error}). It was left as it is; restore a backup.")
        return StoreError(f"The store {self.path} failed: {error}.")

    def _create(self) -> None:
        """Build the file aside and rename it, so that a file under the real name is whole or damaged, never new."""
        from filelock import FileLock

        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock"), mode=0o600):
            if self.path.exists():
                return
            if Path(f"{self.path}-wal").exists():
                raise StoreError(f"{self.path} is missing but its log is there. Put it back, or restore a backup.")
            draft = self.path.with_suffix(".new")
            for leftover in draft.parent.glob(f"{draft.name}*"):
                leftover.unlink()
            draft.touch(mode=0o600)
            engine = _engine(draft)
            with engine.begin() as tx:
                driver(tx).execute("BEGIN")
                schema.metadata.create_all(tx)
                tx.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
                tx.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (schema.VERSION,))
                _fix_statistics(driver(tx))
            with engine.connect() as tx:
                driver(tx).execute("PRAGMA journal_mode=WAL")
            engine.dispose()
            draft.replace(self.path)
            _sync_folder(self.path.parent)


def driver(tx: Tx) -> sqlite3.Connection:
    return cast(sqlite3.Connection, tx.connection.driver_connection)


def _engine(path: Path) -> Engine:
    return create_engine(
        "sqlite://",
        creator=lambda: _connect(path),
        poolclass=QueuePool,
        max_overflow=-1,
        pool_use_lifo=True,
        hide_parameters=True,
    )


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(
        f"{path.absolute().as_uri()}?mode=rw",
        uri=True,
        timeout=_PATIENCE_MS / 1000,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=512,
    )
    for setting in ("synchronous=FULL", "fullfsync=ON", "foreign_keys=ON", f"journal_size_limit={WAL_BYTES}"):
        connection.execute(f"PRAGMA {setting}")
    return connection


@contextmanager
def _patience(connection: sqlite3.Connection, milliseconds: int) -> Iterator[None]:
    connection.execute(f"PRAGMA busy_timeout={milliseconds}")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA busy_timeout={_PATIENCE_MS}")


def _scrub_mark(connection: sqlite3.Connection) -> str | None:
    row = connection.execute("SELECT value FROM facts WHERE name = 'scrub'").fetchone()
    return row[0] if row else None


def _scrub(connection: sqlite3.Connection, patience_ms: int) -> bool:
    """Each step moves the mark on only if no later erasure has replaced it."""
    mark = _scrub_mark(connection)
    if mark is None:
        return True
    if mark.startswith("rebuild"):
        for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE sql LIKE '%USING fts5%'").fetchall():
            connection.execute(f"INSERT INTO {name}({name}) VALUES ('optimize')")
        # secure_delete is not enough: a page split leaves old copies of rows in a page's unused middle.
        connection.execute("VACUUM")
        rebuilt = mark.replace("rebuild", "truncate")
        connection.execute("UPDATE facts SET value = ? WHERE name = 'scrub' AND value = ?", (rebuilt, mark))
        mark = rebuilt
    with _patience(connection, patience_ms):
        (blocked, _, _) = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if not blocked:
        connection.execute("DELETE FROM facts WHERE name = 'scrub' AND value = ?", (mark,))
    return not blocked


def _fix_statistics(connection: sqlite3.Connection) -> None:
    """Give the planner the shape of a large store. Unaided, it takes `account_id = ?` for a selective filter."""
    connection.execute("ANALYZE sqlite_master")
    connection.execute("DELETE FROM sqlite_stat1")
    for table in schema.metadata.tables:
        for _, index, _, _, partial in connection.execute(f"PRAGMA index_list({table})").fetchall():
            rows = [1_000 if partial and not index.startswith("uq_") else 1_000_000]
            for _, _, column in connection.execute(f"PRAGMA index_info({index})").fetchall():
                rows.append(min(rows[-1], _CROWDS.get(column, 1)))
            connection.execute("INSERT INTO sqlite_stat1 VALUES (?, ?, ?)", (table, index, " ".join(map(str, rows))))


def _sync_folder(folder: Path) -> None:
    """A rename survives power loss only once its folder is synced. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
