"""The PostgreSQL dialect: any number of replicas, with a lock for each account as their queue."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus
from sqlalchemy import create_engine
from sqlalchemy.exc import DBAPIError

from alveary.errors import InvalidInput, StoreError
from alveary.store import schema
from alveary.store.database import Busy, Damaged, Tx, require_current
from alveary.store.postgres.link import LOCK_KEY, Link, connect, driver, send
from alveary.store.postgres.listener import CHANNEL, Listener
from alveary.store.postgres.retrieval import IndexedRetrieval

_POOL_SIZE = 40
"""One for each of a server's threads. One past the pool is closed after use, and the next must plan everything anew."""
_RECONNECT_SECONDS = 15
_RETRY_SECONDS = 0.2
_BEGIN_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
_BEGIN_WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED"
_VERSION = "SELECT version_num FROM alembic_version"
_LOCK = f"SELECT version_num, pg_advisory_xact_lock({LOCK_KEY}) FROM alembic_version"
_TRY_LOCK = f"SELECT version_num, pg_try_advisory_xact_lock({LOCK_KEY}) FROM alembic_version"
_ERASABLE = {
    *("value", "data", "opening", "title", "tags", "tag", "digest", "basis", "detail", "summary", "refs", "body"),
    *("label", "text", "terms", "term", "vector", "embedding"),
}
"""Columns that the planner may keep no samples of, since those would outlive a redaction."""


class PostgreSQL:
    driver_error: type[Exception] = psycopg.Error

    def __init__(self, url: str) -> None:
        self.url = url.replace("postgresql+psycopg://", "postgresql://", 1)
        self.name = _name(self.url)
        self.engine = create_engine(
            "postgresql+psycopg://",
            creator=lambda: connect(self.url),
            pool_size=_POOL_SIZE,
            max_overflow=5,
            pool_timeout=120,
            pool_use_lifo=True,
            hide_parameters=True,
            use_native_hstore=False,
        )
        self.retrieval = IndexedRetrieval(self.url)
        self._listener = Listener(self.url)

    def prepare(self) -> None:
        with self.engine.connect() as tx:
            version = _stored_version(driver(tx))
            if schema.is_behind(version):
                from alveary.store import migrations

                tx.begin()
                version = _exclude_others(driver(tx))
                if schema.is_behind(version):
                    _require_fit(driver(tx), self.name, is_new=version is None)
                    version = migrations.upgrade(tx)
                    _fix_statistics(driver(tx))
                tx.commit()
            require_current(version)

    def reading(self) -> AbstractContextManager[Tx]:
        return self._transaction(_BEGIN_READ, _RECONNECT_SECONDS)

    @contextmanager
    def writing(self, account_id: int | None, *, wait: bool) -> Iterator[Tx]:
        """Each statement after the lock sees all that the last holder wrote, so ids rise in the order of commits."""
        with self._transaction(_BEGIN_WRITE, _RECONNECT_SECONDS if wait else 0) as tx:
            link = driver(tx)
            # Reading the version also holds a lock on it, which a migration has to wait for.
            version, taken = link.execute(_LOCK if wait else _TRY_LOCK, [account_id or 0]).fetchone() or (None, None)
            if taken is False:
                raise Busy("The store is busy.")
            require_current(version)
            link.stale.clear()
            tx.begin()
            yield tx
            self.retrieval.flush(tx)
            self._commit(tx)

    def announce(self, tx: Tx, account_id: int) -> None:
        driver(tx).execute("SELECT pg_notify(%s, %s)", [CHANNEL, str(account_id)])

    def watch(self, account_id: int) -> AbstractContextManager[Callable[[float], bool]]:
        return self._listener.watch(account_id)

    def note_erasure(self, tx: Tx) -> None:
        """No query can reach the deleted rows. Their bytes last until the server reuses the space."""

    def scrub(self, *, wait: bool) -> bool:
        return True

    def explain(self, error: BaseException) -> StoreError:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        match error:
            case errors.LockNotAvailable() | errors.DeadlockDetected():
                return Busy("Another process has kept the account busy for too long. Nothing was changed; try again.")
            case errors.DiskFull():
                return StoreError(f"The disk of {self.name} is full. Nothing was changed; free some space.")
            case errors.ReadOnlySqlTransaction():
                return StoreError(f"{self.name} is read-only. Nothing was changed; connect to the primary server.")
            case errors.UndefinedTable() | errors.DataCorrupted() | errors.IndexCorrupted():
                return Damaged(f"{self.name} is damaged ({reason}). It was left as it is; restore a backup.")
        return StoreError(f"{self.name} failed: {reason}.")

    def close(self) -> None:
        self._listener.close()
        self.engine.dispose()

    @contextmanager
    def _transaction(self, begin: str, patience: float) -> Iterator[Tx]:
        with self._begun(begin, patience) as tx:
            link = driver(tx)
            try:
                yield tx
            finally:
                # Behind the driver's back, since it answers a rollback by forgetting its prepared statements.
                if link.pgconn.transaction_status in (TransactionStatus.INTRANS, TransactionStatus.INERROR):
                    with suppress(psycopg.Error):
                        send(link, "ROLLBACK")

    def _begun(self, begin: str, patience: float) -> Tx:
        """BEGIN doubles as the test of a pooled connection. Nothing has happened yet, so a restart can be sat out."""
        deadline = time.monotonic() + patience
        while True:
            try:
                tx = self.engine.connect()
            except DBAPIError:
                if time.monotonic() >= deadline:
                    raise
                time.sleep(_RETRY_SECONDS)
                continue
            if _began(tx, begin):
                return tx

    def _commit(self, tx: Tx) -> None:
        # The server would answer COMMIT with a silent rollback.
        if driver(tx).pgconn.transaction_status != TransactionStatus.INTRANS:
            raise StoreError(f"{self.name} gave up the change. Nothing was changed; try again.")
        try:
            tx.commit()
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
            raise StoreError(
                f"The connection to {self.name} broke during the commit. The change was made either whole or not "
                "at all: read it back before you repeat it."
            ) from None


def _began(tx: Tx, begin: str) -> bool:
    """False if the connection had died in the pool."""
    link = driver(tx)
    try:
        send(link, begin)
    except psycopg.OperationalError:
        had_died = link.closed
        tx.invalidate()
        tx.close()
        if had_died:
            return False
        raise
    return True


def _name(url: str) -> str:
    """For messages, so without the password."""
    try:
        parts = conninfo_to_dict(url)
    except psycopg.Error:
        raise InvalidInput(
            "The database URL cannot be read. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "with special characters percent-encoded."
        ) from None
    return f"PostgreSQL ({parts.get('host', 'local')}:{parts.get('port', 5432)}/{parts.get('dbname', '')})"


def _stored_version(link: Link) -> str | None:
    if link.execute("SELECT to_regclass('alembic_version')").fetchall()[0][0] is None:
        return None
    row = link.execute(_VERSION).fetchone()
    return row[0] if row else None


def _exclude_others(link: Link) -> str | None:
    """Begin a transaction that no other migration and no write overlaps, and return the version as it then stands."""
    link.execute("BEGIN; SET LOCAL lock_timeout = 0; SELECT pg_advisory_xact_lock(hashtext('alveary migration'))")
    # A lock on a table makes the session notice the tables that were made while it waited.
    link.execute("SELECT FROM pg_class LIMIT 1")
    if _stored_version(link) is not None:
        link.execute("LOCK TABLE alembic_version")
    return _stored_version(link)


def _fix_statistics(link: Link) -> None:
    """Settings that a revision need not repeat for each new column."""
    columns = "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = current_schema()"
    ours = {*schema.metadata.tables, "passage_index", "term_counts"}
    changes = []
    for table, column in link.execute(columns).fetchall():
        if table in ours and column == "account_id":
            # The planner then takes an account for a small part of a table, and never reads past the others' rows.
            changes.append(f"ALTER TABLE {table} ALTER account_id SET (n_distinct = 100)")
        elif table in ours and column in _ERASABLE:
            changes.append(f'ALTER TABLE {table} ALTER "{column}" SET STATISTICS 0')
    link.execute(";".join(changes))


def _require_fit(link: Link, name: str, *, is_new: bool) -> None:
    facts = """SELECT current_setting('server_encoding'),
        (SELECT string_to_array(coalesce(installed_version, default_version), '.')::int[]
            FROM pg_available_extensions WHERE name = 'vector'),
        (SELECT min(tablename) FROM pg_tables WHERE schemaname = current_schema() AND tablename = ANY(%s))"""
    encoding, pgvector, taken = link.execute(facts, [list(schema.metadata.tables)]).fetchall()[0]
    if encoding != "UTF8":
        raise StoreError(f"{name} has the encoding {encoding}. Create the database with the encoding UTF8.")
    if pgvector is None or pgvector < [0, 8]:
        raise StoreError(f"{name} needs the extension pgvector, version 0.8 or later. Install it on the server.")
    if is_new and taken:
        raise StoreError(
            f"{name} has a table '{taken}' but no format version, so it is a damaged store or another program's "
            "database. It was left as it is; restore a backup, or use an empty database."
        )
    try:
        link.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except errors.InsufficientPrivilege:
        raise StoreError(f"{name} needs pgvector. Have a superuser run `CREATE EXTENSION vector` in it.") from None


def _share_index_conditions() -> None:
    """See `tables.partial_index`."""
    for table in schema.metadata.tables.values():
        for index in table.indexes:
            index.dialect_options["postgresql"]["where"] = index.dialect_options["sqlite"]["where"]


_share_index_conditions()
