"""The migrations, and a saved store of each format."""

import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from alveary.errors import StoreError
from alveary.services.transfer import backups
from alveary.settings import Settings
from alveary.store import copying, migrations, schema
from alveary.store.database import Store
from tests.faults import every_row, victims
from tests.faults.victims import Victim
from tests.support.soundness import assert_sound

VERSIONS = sorted(path.name[:4] for path in migrations.FOLDERS[0].glob("[0-9]*.py"))
POSTGRES_ONLY = {"passage_index", "passage_totals", "term_counts"}


def test_the_migrations_add_up_to_the_schema(fresh):
    assert VERSIONS[-1] == schema.VERSION
    with closing(Store(fresh())) as store, store.read() as tx:
        options = {"include_name": lambda name, kind, _: kind != "table" or name not in POSTGRES_ONLY}
        assert compare_metadata(MigrationContext.configure(tx, opts=options), schema.metadata) == []


def test_they_match_it_in_what_alembic_does_not_compare(fresh):
    """Primary keys, partial indexes, collations and AUTOINCREMENT."""
    with closing(Store(fresh())) as store, store.write(None) as tx:
        migrated = _shape(tx)
        schema.metadata.drop_all(tx)
        schema.metadata.create_all(tx)
        assert _shape(tx) == migrated


def _shape(tx):
    if tx.dialect.name == "sqlite":
        found = tx.exec_driver_sql("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL").scalars()
        return sorted(sorted(line.strip(", \t") for line in statement.splitlines()) for statement in found)
    queries = (
        "SELECT indexdef FROM pg_indexes WHERE schemaname = current_schema()",
        "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint "
        "WHERE connamespace = current_schema()::regnamespace",
        "SELECT table_name, column_name, data_type, collation_name, column_default, is_nullable "
        "FROM information_schema.columns WHERE table_schema = current_schema()",
    )
    return [sorted(map(repr, tx.exec_driver_sql(query))) for query in queries]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_saved_store_of_each_format_opens_whole(version, tmp_path, fresh, settle, model):
    (home := tmp_path / "old").mkdir()
    with closing(sqlite3.connect(home / "alveary.db")) as database:
        database.executescript((every_row.FORMATS / f"{version}.sql").read_bytes().decode())
        database.execute("PRAGMA journal_mode=WAL")
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        saved = {name: database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in names}
    settings = fresh()
    if settings.database_url:
        backups.move(Settings(home), settle(Settings(home)).human, settings.database_url, print, keep_open=False)
    world = settle(settings if settings.database_url else Settings(home))

    with world.app.store.read() as tx:
        counts = copying.count_rows(tx)
        assert_sound(tx)
    assert all(counts[name] == count for name, count in saved.items() if name in counts)
    assert version != schema.VERSION or all(count for name, count in counts.items() if name != "facts")
    every_row.assert_works(world)


def test_opening_a_current_store_does_not_import_alembic(world):
    world.add("k", "v")
    imported = world.cli("list", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "sqlalchemy" in imported
    assert "alembic" not in imported


@pytest.mark.parametrize("later", [False, True], ids=["create", "migrate"])
def test_processes_race_to_set_up_one_store(fresh, later):
    settings = fresh()
    if later:
        Store(settings).close()
    racers = [Victim(victims.open_store, settings, later) for _ in range(4)]
    assert [racer.wait_until_ready().outcome() for racer in racers] == [0] * 4


def test_an_older_program_refuses_a_newer_store_even_if_it_was_running(fresh, settle, model):
    world = settle(settings := fresh())
    ada = world.agent()
    ada.remember(key="before", value="Written in the old format.")

    with victims.later_program():
        Store(settings).close()

    assert "Upgrade Alveary" in ada.fails("remember", key="after", value="Must not land.")
    with pytest.raises(StoreError, match=f"format 9000, and this Alveary knows format {schema.VERSION}"):
        Store(settings)


def test_a_migration_waits_for_a_write_in_flight(fresh, settle):
    world = settle(settings := fresh())
    with world.app.store.write(world.account_id) as tx:
        migration = Victim(victims.open_store, settings, True).wait_until_ready()
        migration.process.join(1)
        assert migration.process.is_alive()
        tx.exec_driver_sql("UPDATE accounts SET created_at = 100")
    assert migration.outcome() == 0
    with world.app.store.read() as tx:
        assert tx.exec_driver_sql("SELECT created_at FROM accounts").scalar_one() == 101


@pytest.mark.sqlite_only
def test_the_backup_before_a_migration_is_the_way_back(world, settle):
    world.add("kept", "From before the migration.")
    settings, human = world.app.settings, world.human
    world.close()
    with victims.later_program():
        Store(settings).close()

    assert backups.restore(settings, human, world.home / f"before-migration-{schema.VERSION}.db", print).set_aside

    assert settle(settings).agent().recall(key="kept").blocks[0]["text"] == "From before the migration."
