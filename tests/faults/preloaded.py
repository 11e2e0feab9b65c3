"""Imported by the process that victims fork from, and by no other."""

import tempfile
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest  # noqa: F401  (each fork imports the main module again)

from alveary.search import embedder
from alveary.services import access
from alveary.services.app import App
from alveary.settings import Settings
from tests.faults import victims
from tests.faults.journal import WRITES, Journal, Workload

if find_spec("psycopg"):
    import_module("alveary.store.postgres.dialect")
    import_module("alveary.store.postgres.view")
    import_module("sqlalchemy.dialects.postgresql")

with tempfile.TemporaryDirectory() as _folder, App(Settings(Path(_folder))) as _app:
    _app.index.drain()
    _client = victims.DirectClient(SimpleNamespace(app=_app, account_id=access.find_account(_app).id), "ada")
    for _kind in WRITES:
        Workload(_client, Journal(Path(_folder, "journal")), "warm").send(_kind, "warm")
    _loaded = _app.index.loaded_model().embedder

embedder.Embedder = lambda *files, **options: _loaded
