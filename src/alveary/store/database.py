"""The store: one way to read and one way to write, whatever the database."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError, IntegrityError

from alveary.errors import StoreError
from alveary.settings import Settings
from alveary.store import schema
from alveary.store.retrieval import Retrieval

Tx = Connection


class Busy(StoreError):
    """Another writer has the lock."""


class Dialect(Protocol):
    engine: Engine
    driver_error: type[Exception]
    retrieval: Retrieval

    def prepare(self) -> None:
        """Create or migrate the database if it needs it. Processes may race to do so."""

    def begin_read(self, tx: Tx) -> None:
        """Give the connection one snapshot for all its reads."""

    def write_lock(self, tx: Tx, account_id: int | None, *, wait: bool) -> AbstractContextManager[None]:
        """Begin a transaction that no other write to the account overlaps. Raises Busy if it may not wait."""

    def schema_version(self, tx: Tx) -> str | None: ...

    def note_erasure(self, tx: Tx) -> None:
        """Record, in the erasing transaction, that deleted text may linger in the files."""

    def scrub(self, *, wait: bool) -> bool:
        """Clear noted erasures from the files. False if a reader delays that."""

    def copies(self) -> list[Path]:
        """Backups and exports in the store's folder, which an erasure cannot reach."""

    def explain(self, error: BaseException) -> StoreError:
        """A driver's error as a sentence with a remedy."""


class Store:
    def __init__(self, settings: Settings) -> None:
        from alveary.store.sqlite import SQLite

        self.dialect: Dialect = SQLite(settings.home)
        with self._explained():
            self.dialect.prepare()

    @contextmanager
    def read(self) -> Iterator[Tx]:
        with self._explained(), self.dialect.engine.connect() as tx:
            self.dialect.begin_read(tx)
            yield tx

    @contextmanager
    def write(self, account_id: int | None, *, wait: bool = True) -> Iterator[Tx]:
        """One durable transaction, serial within the account. `None` is for rows that belong to no account."""
        with self._explained():
            with self.dialect.engine.connect() as tx, self.dialect.write_lock(tx, account_id, wait=wait):
                # A newer program may have migrated the store since this process started.
                require_current(self.dialect.schema_version(tx))
                try:
                    yield tx
                    tx.commit()
                finally:
                    tx.rollback()
            self.dialect.scrub(wait=False)

    def close(self) -> None:
        self.dialect.engine.dispose()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise self.dialect.explain(error.orig or error) from None
        except self.dialect.driver_error as error:
            raise self.dialect.explain(error) from None


def require_current(version: str | None) -> None:
    if version != schema.VERSION:
        raise StoreError(
            f"The store has format {version}, and this Alveary knows format {schema.VERSION}. "
            "Upgrade Alveary and restart it."
        )
