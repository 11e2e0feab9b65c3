"""kill -9 at any moment. With --long: 800 writers, 100 imports, 50 migrations and 50 creations."""

import json
import random
import threading
from contextlib import closing, suppress

from sqlalchemy import inspect, select

from alveary.services.transfer import backups
from alveary.store import schema
from alveary.store.database import Store
from alveary.store.tables import versions
from tests.faults import victims
from tests.faults.every_row import all_rows
from tests.faults.journal import Workload
from tests.faults.victims import Victim
from tests.support.soundness import assert_sound

chance = random.Random(9)


def test_killed_writers_lose_nothing_and_repeat_nothing(world, journal, long):
    survivor = Workload(world.agent("ada"), journal, "survivor")
    for turn in range(400 if long else 10):
        pair = [Victim(victims.write, world.app.settings, journal, f"w{turn}{side}") for side in "ab"]
        for victim in [victim.wait_until_ready() for victim in pair]:
            assert victim.kill(after=chance.uniform(0, 0.03))
        survivor.retry()
        survivor.write()
    journal.check(world.app)
    cut_short = len(set(journal.marks("begun"))) - len(set(journal.marks("done")))
    print(f"\n{len(journal.marks('done')):,} writes were acknowledged, and {cut_short} cut short")
    assert cut_short
    assert world.app.index.drain() is None


def test_a_killed_server_process_has_kept_what_it_answered(world, journal):
    workload = Workload(world.agent("ada", door="stdio"), journal, "real")
    for _ in range(5):
        workload.write()
    threading.Timer(0.3, workload.client.process.kill).start()
    with suppress(ConnectionError):
        while True:
            workload.write()
    journal.check(world.app)


def test_a_killed_import_ends_whole_when_it_is_run_again(world, long):
    kills, expected = 0, []
    while kills < (100 if long else 3):
        values = [f"Row {len(expected) + number} of the ledger" for number in range(400)]
        path = world.scratch / "rows.jsonl"
        path.write_text("".join(json.dumps({"key": value.split()[1], "value": value}) + "\n" for value in values))
        expected += values
        # Each attempt lives a little longer, so that the kills fall all along the import on any machine.
        delay = chance.uniform(0.05, 0.2)
        while Victim(victims.import_file, world.app.settings, path).wait_until_ready().kill(after=delay):
            kills, delay = kills + 1, delay * 1.4
    print(f"\n{kills} kills, {len(expected):,} rows")
    with world.app.store.read() as tx:
        assert sorted(tx.scalars(select(versions.c.value))) == sorted(expected)
        assert_sound(tx)


def test_a_store_whose_creation_was_killed_is_created_by_the_next_process(fresh, long):
    kills = 0
    while kills < (50 if long else 3):
        settings = fresh()
        kills += _kill_until_done(settings)
        with closing(Store(settings)) as store, store.read() as tx:
            assert set(schema.metadata.tables) <= set(inspect(tx).get_table_names())
            assert_sound(tx)
    print(f"\n{kills} kills")


def test_a_killed_migration_leaves_the_old_format_or_the_new(world, journal, fresh, long):
    workload = Workload(world.agent("ada"), journal, "before")
    for _ in range(30):
        workload.write()
    world.app.index.drain()
    backups.back_up(world.app.settings, world.human, file := world.scratch / "before.db", lambda *_: None)
    kills = 0
    while kills < (50 if long else 3):
        backups.restore(settings := fresh(), world.human, file, lambda *_: None)
        with closing(Store(settings)) as old:
            before = all_rows(old)
            born = _born(old)
        kills += _kill_until_done(settings, later=True)
        with victims.later_program(), closing(Store(settings)) as new:
            assert all_rows(new) | {"accounts": None} == before | {"accounts": None}
            assert _born(new) == born + 1
            with new.read() as tx:
                assert set(tx.exec_driver_sql("SELECT colour FROM memories").scalars()) == {"blue"}
                assert_sound(tx)
    print(f"\n{kills} kills")


def _born(store):
    with store.read() as tx:
        return tx.exec_driver_sql("SELECT created_at FROM accounts").scalar_one()


def _kill_until_done(settings, later=False):
    kills, delay = 0, chance.uniform(0.02, 0.06)
    while Victim(victims.open_store, settings, later).wait_until_ready().kill(after=delay):
        kills, delay = kills + 1, delay * 1.5
    return kills
