import base64
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from alveary import Agent
from alveary.errors import AlvearyError, Forbidden, InvalidInput, NotFound
from alveary.services import access
from alveary.tools.catalogue import TOOLS

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "two_agents.py"


def test_the_example_runs_and_the_manual_shows_it_with_its_output(world, capsys):
    runpy.run_path(str(EXAMPLE))
    printed = capsys.readouterr().out
    assert printed == "Staging runs PostgreSQL 16 on port 5433. (noted by researcher)\nNext: Try the restore\n"
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    assert EXAMPLE.read_text() in manual
    assert printed in manual


def test_it_is_an_agent_like_any_other(world):
    world.add("rule", "Tabs.")
    world.add("diary", "Secret.", vault="private")
    with Agent("ada", project=world.repository("web")) as ada:
        assert ada.remember("rule", "Spaces.").text.startswith("Queued")
        assert str(ada.recall("rule")) == "Tabs."
        ada.remember("tests", "Run make.")
        assert ada.recall("tests")["project"] == "example.com/team/web"
        with pytest.raises(NotFound):
            ada.recall("diary")
        with pytest.raises(InvalidInput, match="Unknown argument 'ttl'"):
            ada.call("remember", key="k", value="v", ttl=5)
        access.revoke(world.app, world.human, "ada")
        with pytest.raises(Forbidden):
            ada.ping()
    with pytest.raises(AlvearyError, match="closed"):
        ada.ping()
    with pytest.raises(InvalidInput, match="reserved"):
        Agent("human")


@pytest.mark.sqlite_only
def test_a_named_home_a_blob_and_the_list_for_a_model(home, tmp_path):
    with Agent("ada", home=tmp_path / "elsewhere") as ada:
        ada.remember_blob("logo", base64.b64encode(b"\0\1").decode(), "image/png")
        logo = ada.recall("logo")
        assert (logo.blob, logo.content_type) == (b"\0\1", "image/png")
        assert [each["name"] for each in ada.tools() if hasattr(ada, each["name"])] == list(TOOLS)
    assert not home.exists()


def test_pythons_own_values_work_or_are_refused_by_name(world):
    with Agent("ada") as ada:
        stored = ada.remember("kiln", "It fires at noon.", tags=("studio",))
        assert ("id" in stored, "items" in stored, ada.list_tags()["tags"]) == (True, False, ["studio"])
        with pytest.raises(InvalidInput, match=r"'data'.*base64"):
            ada.remember_blob("logo", b"\0", "image/png")
    with pytest.raises(InvalidInput, match="not a folder"):
        Agent("ada", project=world.scratch / "typo")


def test_importing_the_package_imports_nothing_else():
    code = "import sys; before = set(sys.modules); import alveary; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "alveary\n"
