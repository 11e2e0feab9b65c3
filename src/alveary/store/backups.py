"""A backup is one SQLite file, whichever database it came from, and can be restored into either."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, insert, select

from alveary.errors import InvalidInput, StoreError
from alveary.settings import Settings
from alveary.store import copying
from alveary.store.copying import Counts, Progress
from alveary.store.database import Damaged, OtherFormat, Store, Tx
from alveary.store.search_tables import passage_changes
from alveary.store.sqlite import files as sqlite_files
from alveary.store.sqlite.dialect import FILE_NAME, SQLite, require_not_moved, set_moved
from alveary.store.sqlite.retrieval import LOG_LENGTH
from alveary.store.tables import accounts, facts

_MOVED_TO = select(facts.c.value).where(facts.c.name == "moved")
_LEAP = 10 * LOG_LENGTH
"""More than others can write before the restore has the lock."""


def back_up(store: Store, path: Path, progress: Progress) -> Counts:
    """One snapshot, while others go on writing."""
    with TemporaryDirectory(prefix=".backup-", dir=path.parent) as folder:
        draft = Path(folder, FILE_NAME)
        if isinstance(store.dialect, SQLite):
            with store.read() as tx:
                require_not_moved(tx.execute(_MOVED_TO).scalar())
            with store.explained(), _room_for(path):
                sqlite_files.copy_database(store.dialect.path, draft)
        with closing(Store(Settings(draft.parent))) as copy:
            if not isinstance(store.dialect, SQLite):
                with store.read() as tx:
                    copying.copy_store(tx, copy, progress)
            with copy.read() as tx:
                counts = copying.count_rows(tx)
        with sqlite_files.drafting(path) as final:
            draft.replace(final)
    return counts


def restore(settings: Settings, path: Path, aside: Path, progress: Progress) -> Counts:
    """What SQLite holds now goes to `aside`. PostgreSQL must be empty."""
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _opened(path, settings.home) as (backup, file):
        with backup.read() as tx:
            counts = copying.count_rows(tx)
            if settings.database_url:
                with closing(Store(settings)) as target:
                    return copying.copy_store(tx, target, progress)
        if not _overwrite(settings, backup, file, aside):
            _replace(settings.home / FILE_NAME, file, aside)
    return counts


def reopen(file: Path) -> None:
    with closing(sqlite_files.connect(file)) as connection:
        set_moved(connection, None)


@contextmanager
def _opened(path: Path, home: Path) -> Iterator[tuple[Store, Path]]:
    """A checked copy, migrated if it is of an older format. The backup itself is only read."""
    with TemporaryDirectory(prefix=".restore-", dir=home) as folder:
        file = Path(shutil.copyfile(path, Path(folder, FILE_NAME)))
        try:
            sqlite_files.require_intact(file)
            backup = Store(Settings(file.parent))
        except (sqlite3.DatabaseError, Damaged):
            raise InvalidInput(f"{path} is not a whole Alveary backup. Nothing was changed.") from None
        with closing(backup):
            reopen(file)
            yield backup, file


def _overwrite(settings: Settings, backup: Store, file: Path, aside: Path) -> bool:
    """Under the database's own lock, so that running agents carry on in the restored store. False if it is unfit."""
    live = settings.home / FILE_NAME
    if not live.exists():
        return False

    def set_aside(status: int, remaining: int, total: int) -> None:
        # From its first step the copy holds the write lock, and others still read the old content: no write can
        # fall between the two files.
        if status == sqlite3.SQLITE_OK and not aside.exists():
            sqlite_files.copy_database(live, aside)

    try:
        with closing(Store(settings)) as store, store.explained():
            with store.read() as tx:
                _look_newer(backup, copying.counters(tx), _last_change(tx))
            with closing(sqlite_files.connect(file)) as source, closing(sqlite_files.connect(live)) as target:
                source.backup(target, pages=16, progress=set_aside)
    except (Damaged, OtherFormat):
        return False
    return True


def _look_newer(backup: Store, counters: dict[str, int], seq: int) -> None:
    """Running processes must meet no id twice, and must find themselves so far behind that they load all again."""
    with backup.write(None) as tx:
        copying.raise_counters(tx, counters | {"passages": counters["passages"] + _LEAP})
        if account_id := tx.execute(select(func.min(accounts.c.id))).scalar():
            leap = {"seq": max(seq, _last_change(tx)) + _LEAP, "account_id": account_id, "first_id": 0, "last_id": 0}
            tx.execute(insert(passage_changes), leap)


def _last_change(tx: Tx) -> int:
    return tx.execute(select(func.max(passage_changes.c.seq))).scalar() or 0


def _replace(live: Path, file: Path, aside: Path) -> None:
    """The unfit files are kept. The store's name never stands empty, or a process would make a new store there."""
    if live.exists():
        shutil.copy(live, aside)
    for ending in sqlite_files.LOGS:
        if (log := Path(f"{live}{ending}")).exists():
            log.replace(f"{aside}{ending}")
    with _room_for(live):
        sqlite_files.copy_database(file, live)


@contextmanager
def _room_for(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise StoreError(f"Cannot write {path}: {error}.") from None
