import secrets

import pytest

from alveary.settings import Settings
from tests.faults.journal import Journal
from tests.support.world import World


@pytest.fixture
def long(request):
    return request.config.getoption("--long")


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path / "journal")


@pytest.fixture
def fresh(tmp_path, database, request):
    """Makes the settings of a place where no store is yet, on the database that the suite runs on."""
    return lambda: Settings(tmp_path / secrets.token_hex(4), database and request.getfixturevalue("postgres").empty())


@pytest.fixture
def settle(monkeypatch):
    """Points the test, and the processes that it starts from now on, at another store."""

    def settle(settings):
        monkeypatch.setenv("ALVEARY_HOME", str(settings.home))
        monkeypatch.setenv("ALVEARY_DATABASE_URL", settings.database_url or "")
        worlds.append(World(settings.home.parent))
        return worlds[-1]

    worlds = []
    yield settle
    for world in worlds:
        world.close()
