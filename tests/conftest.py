import os

import pytest
from hypothesis import HealthCheck, settings

from alveary.cli.seat import AGENT_SHELL_MARKERS
from alveary.services.app import App
from alveary.settings import Settings
from tests.support.browser import browser, page  # noqa: F401
from tests.support.commands import run  # noqa: F401
from tests.support.postgres import database, postgres, pytest_terminal_summary  # noqa: F401
from tests.support.world import World

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_AMBIENT = (*AGENT_SHELL_MARKERS, "CLAUDE_PROJECT_DIR", "WORKSPACE_FOLDER_PATHS")
_SETTINGS = ("ALVEARY_HOME", "ALVEARY_AGENT", "ALVEARY_ACCOUNT", "ALVEARY_MODEL", "ALVEARY_DATABASE_URL")
for _name in _AMBIENT + _SETTINGS:
    os.environ.pop(_name, None)


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the fault suite in full: 1,000 kills, an hour's soak")


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The real model, downloaded if it is not cached."""
    with App(Settings(tmp_path_factory.mktemp("model"))) as app:
        app.index.drain()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test can reach a real store."""
    monkeypatch.setenv("ALVEARY_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def door():
    return "direct"


@pytest.fixture
def world(tmp_path, home, door, model):
    (scratch := tmp_path / "scratch").mkdir()
    world = World(scratch, door)
    yield world
    world.close()
