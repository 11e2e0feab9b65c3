"""A full disk, a read-only folder and a damaged file: a clear error, never a wrong answer, and nothing lost."""

import os
import shutil
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import pytest

from alveary.errors import StoreError
from alveary.services.app import App
from tests.faults.journal import Workload
from tests.support import stdio
from tests.support.world import World

pytestmark = pytest.mark.sqlite_only

BULK = "0123456789abcdef" * 4_000


def started_under(world, monkeypatch, *wrapper):
    """An agent whose process runs inside another command, if this machine allows that command."""
    if not shutil.which(wrapper[0]) or subprocess.run([*wrapper, "true"], capture_output=True).returncode:
        pytest.skip(f"{wrapper[0]} is missing or not permitted here")
    monkeypatch.setattr(stdio, "ALVEARY", [*wrapper, *stdio.ALVEARY])
    return world.agent(door="stdio")


def test_a_full_disk_refuses_writes_serves_reads_and_recovers_with_no_restart(world, monkeypatch):
    world.home.mkdir()
    small_disk = 'mount -t tmpfs -o size=6m tmpfs "$ALVEARY_HOME" && exec "$@"'
    ada = started_under(world, monkeypatch, "unshare", "--map-root-user", "--mount", "sh", "-c", small_disk, "sh")
    ada.remember(key="early", value="The boiler is serviced in May.")
    ballast = Path(f"/proc/{ada.process.pid}/root{world.home}/ballast")
    ballast.write_bytes(bytes(3 * 2**20))

    replies = [ada.call("remember_blob", key=f"k{n}", data=BULK, content_type="a/b") for n in range(60)]
    with suppress(OSError), ballast.open("ab", buffering=0) as file:
        while file.write(bytes(4096)):
            pass

    assert {reply.is_error for reply in replies} == {False, True}
    assert all("is full. Nothing was changed" in reply.text for reply in replies if reply.is_error)
    assert ada.search_memories(query="boiler")["items"][0]["key"] == "early"
    ballast.unlink()
    ada.remember(key="late", value="There is room again.")
    stored = {item["key"] for item in ada.list_memories()["items"]}
    assert stored == {"early", "late", *(f"k{n}" for n, reply in enumerate(replies) if not reply.is_error)}


@pytest.mark.parametrize("used", [False, True], ids=["no store yet", "a store"])
def test_a_read_only_folder_is_named(world, monkeypatch, used):
    world.home.mkdir()
    if used:
        world.add("kept", "Still here.")
        world.close()
    for path in (*world.home.iterdir(), world.home):
        path.chmod(0o500)
    before = _files(world.home)
    # Permissions bind root only once it gives up the right to ignore them.
    wrapper = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ("env",)
    ada = started_under(world, monkeypatch, *wrapper)

    for refusal in (ada.fails("remember", key="k", value="v"), ada.fails("search_memories", query="here")):
        assert str(world.home) in refusal
        assert "ermission" in refusal
    assert _files(world.home) == before

    for path in (world.home, *world.home.iterdir()):
        path.chmod(0o700)
    ada.remember(key="k", value="It works again, with no restart.")


@pytest.mark.parametrize(
    "damage",
    [lambda whole: b"", lambda whole: whole[: len(whole) // 2], lambda whole: bytes(100) + whole[100:]],
    ids=["emptied", "cut in half", "header wiped"],
)
def test_a_damaged_file_is_reported_and_left_as_it_is(world, damage):
    world.add("kept", "Still here.")
    world.close()
    file = world.home / "alveary.db"
    file.write_bytes(broken := damage(file.read_bytes()))

    with pytest.raises(StoreError, match=r"damaged.*restore a backup"):
        App()
    assert file.read_bytes() == broken


def test_every_door_reports_a_damaged_file(world):
    world.home.mkdir()
    (world.home / "alveary.db").write_bytes(b"rubbish" * 1000)
    ada = world.agent(door="stdio")

    done = world.cli("list", check=False)

    assert (done.returncode, done.stdout) == (1, "")
    for refusal in (done.stderr, ada.fails("list_memories"), ada.fails("remember", key="k", value="v")):
        assert "is damaged" in refusal
        assert "Traceback" not in refusal


def test_no_new_store_is_made_over_the_log_of_a_missing_one(world):
    world.add("kept", "In the log only.")
    (world.home / "alveary.db").rename(world.scratch / "mislaid.db")

    with pytest.raises(StoreError, match="missing but its log is there"):
        App()
    assert not (world.home / "alveary.db").exists()


def test_whichever_page_is_wiped_a_read_is_right_or_says_so(world, journal):
    workload = Workload(world.agent(), journal, "w")
    for number in range(12):
        workload.client.remember(key=f"k{number}", value=f"Fact {number}.", tags=["t"])
    workload.send("say", "hello")
    reads = {
        "list_memories": {},
        "list_tags": {},
        "recall": {"key": "k3"},
        "board": {},
        "relate_memories": {"key": "k3"},
    }
    right = {tool: workload.client.call(tool, **arguments).text for tool, arguments in reads.items()}
    model, file = world.app.index.loaded_model(), world.home / "alveary.db"
    world.close()
    whole, noticed = file.read_bytes(), 0

    for start in range(0, len(whole), 4096):
        file.write_bytes(whole[:start] + bytes(4096) + whole[start + 4096 :])
        with closing(World(world.scratch)) as again:
            try:
                again.app.index.loaded_model = again.app.index.model = lambda *tx, **options: model
                answers = {tool: again.agent().call(tool, **arguments).text for tool, arguments in reads.items()}
            except StoreError as error:
                answers = dict.fromkeys(reads, str(error))
        assert all(answer == right[tool] or "is damaged" in answer for tool, answer in answers.items()), start
        noticed += answers != right
    assert noticed >= 10


def _files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
