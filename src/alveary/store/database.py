"""The store: one way to read and one way to write, whatever the database."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from alveary.errors import InvalidInput, StoreError
from alveary.settings import Settings
from alveary.store import schema
from alveary.store.retrieval import Retrieval

Tx = Connection

_COPY_SUFFIXES = {".db", ".bak", ".jsonl", ".md", ".zip"}


class Busy(StoreError):
    """Another writer has the lock."""


class Moved(StoreError):
    """The memories live in another database now."""


class Damaged(StoreError):
    """Only a restore helps."""


class OtherFormat(StoreError):
    """A newer Alveary has migrated the store."""


class Dialect(Protocol):
    name: str
    """Where the store is, for messages. It holds no password."""
    engine: Engine
    driver_error: type[Exception]

    @property
    def retrieval(self) -> Retrieval: ...

    def prepare(self) -> None:
        """Create or migrate the database if it needs it. Processes may race to do so."""

    def reading(self) -> AbstractContextManager[Tx]:
        """A connection with one snapshot for all its reads."""

    def writing(self, account_id: int | None, *, wait: bool) -> AbstractContextManager[Tx]:
        """A transaction that no other write to the account overlaps. Raises Busy if it may not wait.

        It checks the format, since a newer program may have migrated the store after this process started.
        """

    def announce(self, tx: Tx, account_id: int) -> None:
        """Wake the account's watchers, in every process, when this transaction commits."""

    def watch(self, account_id: int) -> AbstractContextManager[Callable[[float], bool]]:
        """Yields a function that waits up to so many seconds, holding no transaction, and says whether to look again.

        It misses no announcement made since the block began. It may give up early, or wake for nothing.
        """

    def note_erasure(self, tx: Tx) -> None:
        """Record, in the erasing transaction, that deleted text may linger in the files."""

    def scrub(self, *, wait: bool) -> bool:
        """Clear noted erasures from the files. False if a reader delays that."""

    def explain(self, error: BaseException) -> StoreError:
        """A driver's error as a sentence with a remedy."""

    def close(self) -> None: ...


class Store:
    def __init__(self, settings: Settings) -> None:
        self._home = settings.home
        self.dialect = _dialect_for(settings)
        with self.explained():
            self.dialect.prepare()

    @contextmanager
    def read(self) -> Iterator[Tx]:
        with self.explained(), self.dialect.reading() as tx:
            yield tx

    @contextmanager
    def write(self, account_id: int | None, *, wait: bool = True) -> Iterator[Tx]:
        """One durable transaction, serial within the account. `None` is for rows that belong to no account."""
        with self.explained(), self.dialect.writing(account_id, wait=wait) as tx:
            yield tx

    @contextmanager
    def watch(self, account_id: int) -> Iterator[Callable[[float], bool]]:
        with self.explained(), self.dialect.watch(account_id) as changed:
            yield changed

    def finish_erasure(self) -> tuple[bool, list[Path]]:
        """After its commit: whether the store's files are clean yet, and the copies that it cannot reach.

        Those are the backups and exports in the home folder, and after a move the old store.
        """
        clean = self.dialect.scrub(wait=True)
        found = (path for path in self._home.rglob("*") if path.suffix in _COPY_SUFFIXES)
        return clean, sorted(path.relative_to(self._home) for path in found if str(path) != self.dialect.name)

    def close(self) -> None:
        self.dialect.close()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise self.dialect.explain(error.orig or error) from None
        except self.dialect.driver_error as error:
            raise self.dialect.explain(error) from None
        except PoolTimeout:
            raise Busy("Every connection to the store is in use. Nothing was changed; try again.") from None


def _dialect_for(settings: Settings) -> Dialect:
    if settings.database_url is None:
        from alveary.store.sqlite.dialect import SQLite

        return SQLite(settings.home)
    if not settings.database_url.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
        raise InvalidInput("A database URL must start with postgresql://. For SQLite, set only ALVEARY_HOME.")
    if find_spec("psycopg") is None:
        raise StoreError('PostgreSQL needs the extra `postgres`: in the checkout, run pip install ".[postgres]".')
    from alveary.store.postgres.dialect import PostgreSQL

    return PostgreSQL(settings.database_url)


def require_current(version: str | None) -> None:
    if version is None:
        raise Damaged("The store is damaged: it has lost its format version. It was left as it is; restore a backup.")
    if not version.isdigit():
        raise StoreError("The database holds another program's tables. Give Alveary one of its own.")
    if version != schema.VERSION:
        raise OtherFormat(
            f"The store has format {version}, and this Alveary knows format {schema.VERSION}. "
            "Upgrade Alveary and restart it."
        )
