"""Recall@10 on PostgreSQL beside SQLite. Each retrieval set's store is copied over, and asked the same questions."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

from alveary.caller import HUMAN, Caller
from alveary.services import access, search
from alveary.services.app import App
from alveary.services.transfer import backups
from alveary.settings import Settings
from benchmarks import postgres
from benchmarks.datasets import Dataset, datasets
from benchmarks.folders import Folders
from benchmarks.report import Table, verdict
from benchmarks.stores import imported_store
from benchmarks.systems.product import store_folder

add_arguments = postgres.add_arguments


def run(folders: Folders, options: argparse.Namespace) -> None:
    database = postgres.new_database(postgres.server_url(options), "parity")
    postgres.query(database, "CREATE EXTENSION vector")
    scores: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for dataset in datasets(folders.data):
        local = Settings(store_folder(imported_store(folders, dataset)))
        url = _copy(local, database, dataset.name.replace("-", "_"))
        scores[dataset.set] += zip(_recalls(local, dataset), _recalls(Settings(Path(), url), dataset), strict=True)
    table = Table("parity", ["Set", "Questions", "SQLite", "PostgreSQL", "Target", "Result"])
    for name, pairs in scores.items():
        here, there = map(mean, zip(*pairs, strict=True))
        table.add(
            name, f"{len(pairs):,}", f"{here:.3f}", f"{there:.3f}", "within 0.02", verdict(abs(here - there) <= 0.02)
        )
    table.publish(write=options.write)


def _copy(local: Settings, url: str, name: str) -> str:
    """Into a schema of its own, which is far quicker to make than a database."""
    postgres.query(url, f"CREATE SCHEMA {name}")
    url += f"{'&' if '?' in url else '?'}options=-csearch_path%3D{name},public"
    backups.move(local, Caller(0, HUMAN), url, lambda done, total: None, keep_open=True)
    return url


def _recalls(settings: Settings, dataset: Dataset) -> list[float]:
    with App(settings) as app:
        human = access.human(app, access.find_account(app).id)
        found = ((each, search.search(app, human, each.question).hits) for each in dataset.questions())
        return [each.recall([hit.memory.name for hit in hits]) for each, hits in found]
