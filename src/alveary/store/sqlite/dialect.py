"""The SQLite dialect: one file that many processes share, with the database's own lock as their queue."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import cast

import orjson
from sqlalchemy import Engine, QueuePool, create_engine

from alveary.errors import StoreError
from alveary.store import schema
from alveary.store.database import Busy, Damaged, Moved, Tx, require_current
from alveary.store.sqlite.files import PATIENCE_MS, connect, copy_database, drafting

FILE_NAME = "alveary.db"
_READER_PATIENCE_MS = 2_000
_POLL_SECONDS = 0.04
_BEFORE_A_WRITE = """SELECT (SELECT version_num FROM alembic_version),
    (SELECT value FROM facts WHERE name = 'moved'), (SELECT value FROM facts WHERE name = 'scrub')"""

# Rows that share a value of the column, of a million. Any other column is taken to be nearly unique.
_CROWDS = {"account_id": 1_000_000, "state": 200_000, "vault": 50_000, "project": 10_000, "tag": 1_000, "actor": 10_000}
_CROWDS |= {"agent_id": 100_000, "persona": 100_000, "recipient": 100_000, "audience": 20_000, "fleet_id": 20_000}
_CROWDS |= {"worktree": 1_000, "branch": 1_000}


class SQLite:
    driver_error: type[Exception] = sqlite3.Error

    def __init__(self, home: Path) -> None:
        from alveary.store.sqlite.retrieval import MirroredRetrieval

        self.retrieval = MirroredRetrieval()
        self.path = home / FILE_NAME
        self.name = str(self.path)
        self.engine = _engine(self.path)
        # Threads queue here, since SQLite's own waiting is a sleep of up to 100 ms.
        self._turn = threading.Lock()

    def prepare(self) -> None:
        try:
            if not self.path.exists():
                self._create()
            with self.engine.connect() as tx:
                version = _stored_version(driver(tx))
            require_current(self._migrate() if version and schema.is_behind(version) else version)
        except OSError as error:
            raise StoreError(f"Cannot set up the store in {self.path.parent}: {error.strerror}.") from None

    @contextmanager
    def reading(self) -> Iterator[Tx]:
        with self.engine.connect() as tx:
            driver(tx).execute("BEGIN")
            yield tx

    @contextmanager
    def writing(self, account_id: int | None, *, wait: bool) -> Iterator[Tx]:
        if not self._turn.acquire(blocking=wait):
            raise Busy("The store is busy.")
        try:
            with self.engine.begin() as tx:
                with nullcontext() if wait else _patience(driver(tx), 0):
                    driver(tx).execute("BEGIN IMMEDIATE")
                version, moved_to, scrub_due = driver(tx).execute(_BEFORE_A_WRITE).fetchone()
                require_current(version)
                require_not_moved(moved_to)
                yield tx
        finally:
            self._turn.release()
        if scrub_due:
            self.scrub(wait=False)

    def announce(self, tx: Tx, account_id: int) -> None:
        """Every commit changes the number that `watch` polls."""

    @contextmanager
    def watch(self, account_id: int) -> Iterator[Callable[[float], bool]]:
        with self.engine.connect() as tx:
            connection = driver(tx)
            seen = connection.execute("PRAGMA data_version").fetchall()

            def changed(seconds: float) -> bool:
                nonlocal seen
                time.sleep(min(seconds, _POLL_SECONDS))
                before, seen = seen, connection.execute("PRAGMA data_version").fetchall()
                return seen != before

            yield changed

    def note_erasure(self, tx: Tx) -> None:
        driver(tx).execute("INSERT OR REPLACE INTO facts VALUES ('scrub', 'rebuild ' || hex(randomblob(8)))")

    def scrub(self, *, wait: bool) -> bool:
        # The erasure itself is committed, so a failure here (a full disk, say) only leaves the mark for the next write.
        with suppress(sqlite3.OperationalError), closing(connect(self.path)) as connection:
            return _scrub(connection, _READER_PATIENCE_MS if wait else 0)
        return False

    def explain(self, error: BaseException) -> StoreError:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith("SQLITE_BUSY"):
            return Busy("Another process has kept the store busy for too long. Nothing was changed; try again.")
        if name == "SQLITE_FULL":
            return StoreError(f"The disk that holds {self.path} is full. Nothing was changed; free some space.")
        if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
            return StoreError(f"Cannot open {self.path} for writing. Check the permissions of it and its folder.")
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or "no such table" in str(error):
            return Damaged(f"The store {self.path} is damaged ({error}). It was left as it is; restore a backup.")
        return StoreError(f"The store {self.path} failed: {error}.")

    def close(self) -> None:
        self.engine.dispose()

    def _setting_up(self) -> AbstractContextManager[object]:
        """The database's own lock will not do: there may be no database, and a migration may outlast its patience."""
        from filelock import FileLock

        return FileLock(self.path.with_suffix(".lock"), mode=0o600)

    def _create(self) -> None:
        """Build the file aside and rename it, so that a file under the real name is whole or damaged, never new."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._setting_up():
            if self.path.exists():
                return
            if Path(f"{self.path}-wal").exists():
                raise StoreError(f"{self.path} is missing but its log is there. Put it back, or restore a backup.")
            with drafting(self.path) as draft, _restructuring(draft) as tx:
                _upgrade(tx)

    def _migrate(self) -> str | None:
        with self._setting_up(), _restructuring(self.path) as tx:
            version = _stored_version(driver(tx))
            if not schema.is_behind(version):
                return version
            copy_database(self.path, self.path.with_name(f"before-migration-{version}.db"))
            return _upgrade(tx)


def driver(tx: Tx) -> sqlite3.Connection:
    return cast(sqlite3.Connection, tx.connection.driver_connection)


def require_not_moved(place: str | None) -> None:
    if place:
        raise Moved(
            f"This store has moved to {place}, so nothing was done. Set ALVEARY_DATABASE_URL to that database and "
            "restart."
        )


def set_moved(connection: sqlite3.Connection, place: str | None) -> None:
    """While a place is named, the store refuses every write."""
    connection.execute("DELETE FROM facts WHERE name = 'moved'")
    if place:
        connection.execute("INSERT INTO facts VALUES ('moved', ?)", (place,))


@contextmanager
def _restructuring(path: Path) -> Iterator[Tx]:
    """One transaction, without foreign keys: SQLite alters a table by dropping it, which would cascade."""
    engine = _engine(path)
    try:
        with engine.begin() as tx:
            driver(tx).execute("PRAGMA foreign_keys=OFF")
            driver(tx).execute("BEGIN IMMEDIATE")
            yield tx
    finally:
        engine.dispose()


def _upgrade(tx: Tx) -> str:
    from alveary.store import migrations

    version = migrations.upgrade(tx)
    if broken := driver(tx).execute("PRAGMA foreign_key_check").fetchone():
        raise StoreError(f"The migration would leave rows of '{broken[0]}' without their owner, so it was undone.")
    _fix_statistics(driver(tx))
    return version


def _stored_version(connection: sqlite3.Connection) -> str | None:
    row = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    return row[0] if row else None


def _engine(path: Path) -> Engine:
    return create_engine(
        "sqlite://",
        creator=lambda: connect(path),
        poolclass=QueuePool,
        max_overflow=-1,
        pool_use_lifo=True,
        hide_parameters=True,
        json_deserializer=orjson.loads,
    )


@contextmanager
def _patience(connection: sqlite3.Connection, milliseconds: int) -> Iterator[None]:
    connection.execute(f"PRAGMA busy_timeout={milliseconds}")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA busy_timeout={PATIENCE_MS}")


def _scrub_mark(connection: sqlite3.Connection) -> str | None:
    row = connection.execute("SELECT value FROM facts WHERE name = 'scrub'").fetchone()
    return row[0] if row else None


def _scrub(connection: sqlite3.Connection, patience_ms: int) -> bool:
    """Each step moves the mark on only if no later erasure has replaced it."""
    mark = _scrub_mark(connection)
    if mark is None:
        return True
    if mark.startswith("rebuild"):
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
