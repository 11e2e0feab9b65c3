"""Build the filled Alveary stores that the benchmarks use. Each is kept until the store's format changes."""

import argparse
import functools
import hashlib
import itertools
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from alveary.search.index import Text
from alveary.services import access
from alveary.services.app import App
from alveary.settings import Settings
from benchmarks import agent_set, bulk
from benchmarks.datasets import Dataset, datasets, filler, short_texts, write_lines
from benchmarks.folders import Folders
from benchmarks.systems.product import ALVEARY, new_store, store_folder

SIZES = (1_000, 10_000, 100_000, 1_000_000)
LARGEST_EMBEDDED = 10_000


def sized_store(folders: Folders, count: int) -> Path:
    """The home of a store of chat memories: imported up to LARGEST_EMBEDDED, and with derived vectors beyond."""

    def build(home: Path) -> None:
        if count <= LARGEST_EMBEDDED:
            ALVEARY.command(home, "import", import_file(home, short_texts(folders.data), count))
            return
        with App(Settings(store_folder(home))) as app:
            bulk.fill(app, access.find_account(app).id, count, folders.data)

    return _cached(folders, str(count), build)


def agent_store(folders: Folders) -> Path:
    """10,000 memories about coding: those of the agent set, then pairs of them."""
    texts = [memory["value"] for memory in agent_set.everything()]
    return _cached(folders, "coding", lambda home: ALVEARY.command(home, "import", import_file(home, texts, 10_000)))


def imported_store(folders: Folders, dataset: Dataset) -> Path:
    return _cached(folders, dataset.name, lambda home: ALVEARY.command(home, "import", dataset.path))


@contextmanager
def copy_of(home: Path) -> Iterator[Path]:
    """A throwaway copy of any system's store, for a benchmark that writes."""
    with new_store() as copy:
        shutil.copytree(home, copy, symlinks=True, dirs_exist_ok=True)
        yield copy


def import_file(folder: Path, texts: list[str], count: int) -> Path:
    """With the keys, tags and times that `bulk.fill` gives."""
    start = datetime.now(UTC) - bulk.SPAN
    rows = (
        {
            "key": bulk.key_of(number),
            "value": text,
            "tags": bulk.tags_of(number),
            "created_at": (start + bulk.SPAN * number / count).isoformat(),
        }
        for number, text in enumerate(itertools.islice(filler(texts), count))
    )
    return write_lines(folder / "memories.jsonl", rows)


def _cached(folders: Folders, name: str, build: Callable[[Path], object]) -> Path:
    home = folders.store("alveary", name)
    stamp = home / "format"
    with FileLock(home.with_suffix(".lock")):
        if not stamp.exists() or stamp.read_text() != store_format():
            started = time.monotonic()
            shutil.rmtree(home)
            home.mkdir()
            build(home)
            stamp.write_text(store_format())
            print(f"Built the store {name} in {time.monotonic() - started:.0f} s.", flush=True)
    return home


@functools.cache
def store_format() -> str:
    """A digest of the schema, and of what the product makes of some varied texts."""
    values = [memory["value"] for memory in sorted(agent_set.memories(), key=lambda memory: memory["key"])]
    texts = [Text("a-key", None, value) for value in (*values[::10], "\n".join(values[:60]))]
    with new_store() as home, App(Settings(home)) as app:
        app.index.loaded_model(download=True)
        prepared = app.index.prepare(texts, embed_long=True)
        with closing(sqlite3.connect(next(home.glob("*.db")))) as database:
            schema = database.execute("SELECT sql FROM sqlite_master ORDER BY name").fetchall()
            version = database.execute("SELECT * FROM alembic_version").fetchall()
    return hashlib.sha256(repr((schema, version, prepared)).encode()).hexdigest()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=int, action="append", help="only the store of this many memories")


def run(folders: Folders, options: argparse.Namespace) -> None:
    for count in options.size or SIZES:
        print(sized_store(folders, count), flush=True)
    if not options.size:
        agent_store(folders)
        for dataset in datasets(folders.data):
            imported_store(folders, dataset)
