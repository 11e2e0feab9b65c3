"""Fresh databases on the server that ALVEARY_TEST_DATABASE_URL names. With it set, the whole suite runs there."""

import os
import secrets
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from alveary.settings import Settings
from alveary.store.database import Store
from alveary.store.schema import VERSION

SERVER_URL = os.environ.get("ALVEARY_TEST_DATABASE_URL")
NO_SERVER = "needs PostgreSQL"

_EMPTY_ALL = f"""DO $$ DECLARE name text; BEGIN
    PERFORM pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND application_name = 'alveary';
    SET LOCAL synchronous_commit = off;
    SET LOCAL session_replication_role = replica;
    FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
        EXECUTE format('DELETE FROM %I', name);
    END LOOP;
    FOR name IN SELECT indexname FROM pg_indexes WHERE starts_with(indexname, 'graph_') LOOP
        EXECUTE format('DROP INDEX %I', name);
    END LOOP;
    PERFORM setval(oid, 1, false) FROM pg_class WHERE relkind = 'S';
    INSERT INTO alembic_version VALUES ('{VERSION}');
END $$"""


class Server:
    def __init__(self, url):
        self.url = url
        self._reused = self._shared = None
        self._made = []

    def run(self, statement, url=None):
        import psycopg

        with psycopg.connect(url or self.url, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def database(self, options=""):
        """The URL of a new database with nothing in it."""
        self._made.append(name := f"alveary_test_{secrets.token_hex(6)}")
        self.run(f"CREATE DATABASE {name} TEMPLATE template0 {options}")
        return urlsplit(self.url)._replace(path=name).geturl()

    def empty(self):
        """The URL of a place with no store yet: a new schema, which costs far less than a database."""
        if self._shared is None:
            self._shared = self.database()
            self.run("CREATE EXTENSION vector", self._shared)
        name = f"s{secrets.token_hex(6)}"
        self.run(f"CREATE SCHEMA {name}", self._shared)
        return f"{self._shared}{'&' if '?' in self._shared else '?'}options=-csearch_path%3D{name},public"

    def store(self):
        """The URL of a store as new. It is always the same one, since emptying it is far quicker than making one."""
        if self._reused is None:
            self._reused = self.database()
            Store(Settings(Path(), self._reused)).close()
        self.run(_EMPTY_ALL, self._reused)
        return self._reused

    def drop_all(self):
        for name in self._made:
            self.run(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="session")
def postgres():
    if not SERVER_URL:
        pytest.skip(NO_SERVER)
    server = Server(SERVER_URL)
    yield server
    server.drop_all()


@pytest.fixture(autouse=True)
def database(request, monkeypatch):
    """The URL of the test's own store, which every process of the test will use. None on SQLite."""
    marked = request.node.get_closest_marker
    if marked("postgres_only"):
        request.getfixturevalue("postgres")
    if not SERVER_URL or marked("sqlite_only") or "unit" in request.path.relative_to(request.config.rootpath).parts:
        return None
    monkeypatch.setenv("ALVEARY_DATABASE_URL", url := request.getfixturevalue("postgres").store())
    return url


def pytest_terminal_summary(terminalreporter):
    if not SERVER_URL:
        skipped = sum(NO_SERVER in str(report.longrepr) for report in terminalreporter.stats.get("skipped", []))
        terminalreporter.write_line(
            f"Ran on SQLite only, and skipped {skipped} tests that need PostgreSQL. "
            "To run everything there: ALVEARY_TEST_DATABASE_URL=$(.ci/postgres) pytest"
        )
