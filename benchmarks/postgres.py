"""Filled stores on a PostgreSQL server, each kept in a database of its own until the store's format changes."""

import argparse
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psycopg

from alveary.services.app import App
from alveary.settings import Settings
from benchmarks.folders import CHECKOUT
from benchmarks.stores import store_format

_PREFIX = "alveary_benchmark_"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--server", metavar="URL", help="where to create databases (default: what .ci/postgres starts)")


def server_url(options: argparse.Namespace) -> str:
    return str(options.server or subprocess.check_output([CHECKOUT / ".ci" / "postgres"], text=True).strip())


def query(url: str, statement: str, *values: object) -> list[tuple[Any, ...]]:
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else []


def new_database(server: str, name: str) -> str:
    """Its URL."""
    query(server, f"DROP DATABASE IF EXISTS {_PREFIX}{name} WITH (FORCE)")
    query(server, f"CREATE DATABASE {_PREFIX}{name}")
    return _url(server, name)


def cached_database(server: str, name: str, build: Callable[[App], object]) -> str:
    stamp = "SELECT shobj_description(oid, 'pg_database') FROM pg_database WHERE datname = %s"
    if query(server, stamp, _PREFIX + name) != [(store_format(),)]:
        started, url = time.monotonic(), new_database(server, name)
        with App(Settings(Path(), url)) as app:
            build(app)
        query(url, "VACUUM ANALYZE")
        query(server, "CHECKPOINT")
        query(server, f"COMMENT ON DATABASE {_PREFIX}{name} IS '{store_format()}'")
        print(f"Built the database {name} in {time.monotonic() - started:.0f} s.", flush=True)
    return _url(server, name)


def _url(server: str, name: str) -> str:
    return urlsplit(server)._replace(path=_PREFIX + name).geturl()
