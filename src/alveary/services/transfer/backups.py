"""The whole store at once, every account of it: backing it up, restoring it, and moving it to PostgreSQL.

These take settings and not the App, since a restore must work when the store cannot be opened.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from alveary import clock
from alveary.caller import Caller
from alveary.errors import InvalidInput, NotFound, StoreError
from alveary.settings import Settings
from alveary.store import backups, copying
from alveary.store.copying import Counts, Progress
from alveary.store.database import Store
from alveary.store.sqlite import dialect as sqlite


@dataclass(frozen=True)
class Copied:
    rows: Counts
    place: str
    set_aside: Path | None = None


def back_up(settings: Settings, caller: Caller, path: Path | None, progress: Progress) -> Copied:
    """Into a folder, by default the store's `backups`, under a dated name. No file is ever replaced."""
    caller.require_human()
    with closing(_existing(settings)) as store, _explained():
        if path is None or path.is_dir():
            path = _dated(path or settings.home / "backups", "alveary")
        if path.exists():
            raise InvalidInput(f"{path} exists. Choose another name, or name a folder.")
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return Copied(backups.back_up(store, path, progress), str(path.resolve()))


def restore(settings: Settings, caller: Caller, path: Path, progress: Progress) -> Copied:
    caller.require_human()
    aside = _dated(settings.home, "before-restore")
    with _explained():
        rows = backups.restore(settings, path, aside, progress)
    return Copied(rows, str(path), aside if aside.exists() else None)


def move(settings: Settings, caller: Caller, url: str, progress: Progress, *, keep_open: bool) -> Copied:
    """The SQLite store stays as it is, but takes no more writes, which the new store would never see."""
    caller.require_human()
    source = _existing(replace(settings, database_url=None))
    with closing(source), closing(Store(replace(settings, database_url=url))) as target:
        with source.read() if keep_open else source.write(None) as tx:
            rows = copying.copy_store(tx, target, progress)
            if not keep_open:
                sqlite.set_moved(sqlite.driver(tx), target.dialect.name)
        return Copied(rows, target.dialect.name)


def reopen(settings: Settings, caller: Caller) -> None:
    """Let a store that was moved take writes again."""
    caller.require_human()
    with closing(_existing(replace(settings, database_url=None))) as store, store.explained():
        backups.reopen(settings.home / sqlite.FILE_NAME)


def _existing(settings: Settings) -> Store:
    """A mistyped home must not give a backup of a new, empty store."""
    if not settings.database_url and not (settings.home / sqlite.FILE_NAME).exists():
        raise NotFound(f"There is no store in {settings.home}. Check ALVEARY_HOME.")
    return Store(settings)


def _dated(folder: Path, stem: str) -> Path:
    return folder / f"{stem}-{clock.to_datetime(clock.now()):%Y%m%d-%H%M%S-%f}.db"


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"Cannot use {error.filename or 'the file'}: {error.strerror}.") from None
