"""`backup`, its restore, and `move`."""

import json
import stat
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest

from alveary.errors import Conflict, InvalidInput, NotFound, StoreError
from alveary.services.auth import keys, sign_in
from alveary.services.transfer import backups
from alveary.settings import Settings
from tests.faults import every_row
from tests.faults.every_row import all_rows
from tests.faults.journal import Workload, stored_marks
from tests.support.soundness import assert_sound


def quiet(done, total):
    pass


@contextmanager
def writing_meanwhile(world, journal):
    """Two agents write until the block ends, or until they are refused."""

    def write(workload):
        with suppress(AssertionError):
            while not over.wait(0.02):
                workload.write()

    over = threading.Event()
    workloads = [Workload(world.agent(name), journal, name) for name in ("ada", "bob")]
    for workload in workloads * 5:
        workload.write()
    threads = [threading.Thread(target=write, args=(workload,)) for workload in workloads]
    for thread in threads:
        thread.start()
    try:
        yield threads
    finally:
        over.set()
        for thread in threads:
            thread.join()


def test_a_backup_taken_while_agents_write_restores_all_that_was_acknowledged(world, journal, fresh, settle):
    with writing_meanwhile(world, journal) as writers:
        acknowledged = journal.so_far()
        file = json.loads(world.cli("backup", "--json").stdout)["place"]
        assert all(writer.is_alive() for writer in writers)
    (copy,) = (world.home / "backups").iterdir()
    assert (str(copy), stat.S_IMODE(copy.stat().st_mode)) == (file, 0o600)

    restored = settle(fresh())
    restored.cli("backup", "--restore", file, "--yes")

    journal.check(restored.app, acknowledged)


def test_a_restored_store_has_every_row(world, fresh, settle):
    every_row.fill(world)
    backups.back_up(world.app.settings, world.human, file := world.scratch / "all.db", quiet)
    backups.restore(settings := fresh(), world.human, file, quiet)
    restored = settle(settings)

    assert all_rows(restored.app.store) == all_rows(world.app.store)
    every_row.assert_works(restored)


@pytest.mark.sqlite_only
def test_a_running_agent_carries_on_in_the_restored_store(world, settle, fresh):
    ada = world.agent()
    ada.remember(key="old", value="The boiler is serviced in May.")
    backups.back_up(world.app.settings, world.human, file := world.scratch / "then.db", quiet)
    ada.forget(key="old")
    ada.remember(key="new", value="Mozart wrote piano sonatas.")
    assert ada.search_memories(query="piano")["count"] == 1

    aside = backups.restore(world.app.settings, world.human, file, quiet).set_aside

    ada.remember(key="next", value="Penguins eat krill.")
    for query, found in {"boiler": ["old"], "piano": [], "krill": ["next"]}.items():
        assert [item["key"] for item in ada.search_memories(query=query)["items"]] == found
    backups.restore(settings := fresh(), world.human, aside, quiet)
    assert "piano" in settle(settings).agent().recall(key="new").text


@pytest.mark.sqlite_only
def test_a_write_during_a_restore_is_in_the_store_or_in_what_was_set_aside(world, journal, settle, fresh):
    backups.back_up(world.app.settings, world.human, file := world.scratch / "then.db", quiet)
    with writing_meanwhile(world, journal):
        aside = backups.restore(world.app.settings, world.human, file, quiet).set_aside
    backups.restore(settings := fresh(), world.human, aside, quiet)

    with world.app.store.read() as after, settle(settings).app.store.read() as before:
        halves = stored_marks(before), stored_marks(after)
    for kind, done in journal.so_far().items():
        assert set(done) <= {*halves[0][kind], *halves[1][kind]}


@pytest.mark.sqlite_only
def test_a_restore_mends_a_damaged_store_and_keeps_its_bytes(world, settle):
    world.add("kept", "Safe in the backup.")
    human, settings = world.human, world.app.settings
    backups.back_up(settings, human, file := world.scratch / "good.db", quiet)
    world.close()
    (world.home / "alveary.db").write_bytes(b"rubbish" * 1000)

    assert backups.restore(settings, human, file, quiet).set_aside.read_bytes() == b"rubbish" * 1000
    assert "Safe" in settle(settings).agent().recall(key="kept").text


def test_bad_requests_change_nothing(world):
    world.add("kept", "Still here.")
    settings, human, file = world.app.settings, world.human, world.scratch / "one.db"
    backups.back_up(settings, human, file, quiet)
    whole, before = file.read_bytes(), all_rows(world.app.store)

    with pytest.raises(InvalidInput, match="exists"):
        backups.back_up(settings, human, file, quiet)
    with pytest.raises(NotFound, match="no store"):
        backups.back_up(Settings(world.scratch / "mistyped"), human, None, quiet)
    with pytest.raises(StoreError, match="No such file"):
        backups.restore(settings, human, world.scratch / "absent.db", quiet)
    for broken in (b"", b"not a database" * 100, whole[: len(whole) // 2]):
        file.write_bytes(broken)
        with pytest.raises(InvalidInput, match="not a whole Alveary backup"):
            backups.restore(settings, human, file, quiet)
    assert "Only the human" in world.cli("backup", env={"CLAUDECODE": "1"}, check=False).stderr
    assert all_rows(world.app.store) == before


@pytest.mark.sqlite_only
def test_a_move_takes_everything_along(world, postgres, settle):
    secrets, url = every_row.fill(world), postgres.empty()
    rows = all_rows(world.app.store)

    assert "verified every row" in world.cli("move", url).stdout

    moved = settle(Settings(world.scratch / "elsewhere", url))
    assert all_rows(moved.app.store) == rows
    with moved.app.store.read() as tx:
        assert_sound(tx)
    assert keys.authenticate(moved.app, secrets.key, "any")[1].name == "ada"
    assert keys.authenticate(moved.app, secrets.access_token, world.server.url)[1].name == "remote"
    assert sign_in.signed_in(moved.app, secrets.session)
    assert moved.agent("late").join_fleet(invite_token=secrets.invite)["name"] == "crew"
    every_row.assert_works(moved)


@pytest.mark.sqlite_only
def test_no_write_is_left_behind_by_a_move(world, journal, postgres, settle):
    settings, url = world.app.settings, postgres.empty()
    with writing_meanwhile(world, journal) as writers:
        backups.move(settings, world.human, url, quiet, keep_open=False)
        for writer in writers:
            writer.join()

    journal.check(settle(replace(settings, database_url=url)).app)
    assert "has moved to PostgreSQL" in world.agent().fails("remember", key="late", value="Too late.")
    left_behind = world.agent(door="stdio", env={"ALVEARY_DATABASE_URL": ""})
    assert "has moved to PostgreSQL" in left_behind.fails("search_memories", query="stale")
    assert world.cli("list", env={"ALVEARY_DATABASE_URL": ""}).stdout
    with pytest.raises(StoreError, match="has moved to PostgreSQL"):
        backups.back_up(settings, world.human, None, quiet)
    backups.reopen(settings, world.human)
    world.agent().remember(key="late", value="Back again.")


@pytest.mark.sqlite_only
def test_a_move_that_fails_changes_neither_side(world, postgres, settle, monkeypatch):
    world.add("ours", "In SQLite.")
    settings, url = world.app.settings, postgres.empty()
    target = settle(replace(settings, database_url=url))
    with target.app.store.write(target.account_id) as tx:
        tx.exec_driver_sql(
            "CREATE FUNCTION spoil() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.value = 1; RETURN NEW; END';"
            "CREATE TRIGGER spoil BEFORE INSERT ON versions FOR EACH ROW EXECUTE FUNCTION spoil()"
        )
    before = all_rows(target.app.store)
    with pytest.raises(StoreError, match="'versions' differs"):
        backups.move(settings, world.human, url, quiet, keep_open=False)
    assert all_rows(target.app.store) == before

    target.add("theirs", "In PostgreSQL.")
    with pytest.raises(Conflict, match="in use"):
        backups.move(settings, world.human, url, quiet, keep_open=False)
    world.add("still", "The source takes writes.")


@pytest.mark.sqlite_only
def test_a_move_gives_out_no_number_that_the_log_still_names(world, postgres, settle):
    world.add("first", "Stays.")
    last = world.add("last", "Goes.")
    world.cli("forget", "last")
    world.cli("trash", "--empty", "--yes")
    backups.move(world.app.settings, world.human, url := postgres.empty(), quiet, keep_open=True)

    assert settle(Settings(world.home, url)).add("next", "Comes.").pk > last.pk
    world.add("copy", "The source of a copy takes writes.")
