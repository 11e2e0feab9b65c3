"""What only the PostgreSQL dialect has: its lock, its errors, and its candidate retrieval."""

import json
import random
import secrets
import socket
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import mean
from urllib.parse import urlsplit

import numpy as np
import pytest

from alveary.errors import InvalidInput, StoreError
from alveary.search import analyzer
from alveary.services import access, search, writing
from alveary.services.app import App
from alveary.services.auth import accounts
from alveary.services.transfer import backups, importing
from alveary.settings import Settings
from alveary.store import passages
from alveary.store.database import Busy, Store
from alveary.store.retrieval import Filters, Probe
from benchmarks.datasets import Dataset
from tests.support.soundness import assert_sound
from tests.support.stdio import PATIENCE
from tests.support.world import SHARED, needs_shared

pytestmark = pytest.mark.postgres_only

PLACES = ("Lisbon", "Osaka", "Quito", "Tromsø", "Perth", "Lagos", "Cusco")


def opened(url):
    return closing(Store(Settings(Path(), url)))


def bring_in(app, human, folder, rows):
    (file := folder / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    importing.import_paths(app, human, [file], importing.Options())


def test_a_write_waits_only_for_its_own_account(world):
    store, ours = world.app.store, world.account_id
    theirs = accounts.create(world.app, world.human, "other").id
    with store.write(ours):
        with store.write(theirs, wait=False):
            pass
        with pytest.raises(Busy), store.write(ours, wait=False):
            pass


def test_a_transaction_that_the_server_gave_up_is_not_acknowledged(world):
    with pytest.raises(StoreError, match="gave up"), world.app.store.write(world.account_id) as tx:  # noqa: SIM117
        with pytest.raises(Exception, match="division by zero"):
            tx.exec_driver_sql("SELECT 1 / 0")


def test_connections_that_the_server_ended_are_replaced_unnoticed(world, postgres, database):
    ada = world.agent()
    ada.remember(key="k", value="Before.")
    ours = "datname = current_database() AND application_name = 'alveary'"
    assert postgres.run(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {ours}", database)

    assert ada.remember(key="k", value="After.").sentence == "Updated memory 'k'."


@pytest.mark.parametrize(
    ("harm", "said"),
    [
        ("DROP TABLE alembic_version", "damaged store"),
        ("DELETE FROM alembic_version", "damaged store"),
        ("UPDATE alembic_version SET version_num = '0000'", "format is unknown"),
        ("UPDATE alembic_version SET version_num = 'ae1027a6acf'", "another program's"),
        ("DROP TABLE vaults", "is damaged"),
    ],
)
def test_a_harmed_database_is_reported_and_not_made_anew(postgres, harm, said):
    url = postgres.empty()
    with opened(url):
        postgres.run(harm, url)
    with pytest.raises(StoreError, match=said), App(Settings(Path(), url)) as app:
        access.find_account(app)


def test_a_standby_is_named_as_read_only(postgres):
    with opened(url := postgres.empty()):
        standby = Settings(Path(), f"{url}%20-cdefault_transaction_read_only%3Don")
    with pytest.raises(StoreError, match="is read-only"), App(standby) as app:
        access.find_account(app)


def test_an_ordinary_role_needs_only_the_extension_from_a_superuser(postgres, model):
    role, admin = f"alveary_test_{secrets.token_hex(6)}", postgres.database()
    parts = urlsplit(admin)
    url = parts._replace(netloc=f"{role}:{role}@{parts.netloc.rpartition('@')[2]}").geturl()
    postgres.run(f"CREATE ROLE {role} LOGIN PASSWORD '{role}'; ALTER DATABASE {parts.path[1:]} OWNER TO {role}")
    try:
        with pytest.raises(StoreError, match="Have a superuser run"):
            opened(url)
        postgres.run("CREATE EXTENSION vector", admin)
        with App(Settings(Path(), url)) as app:
            human = access.human(app, access.find_account(app).id)
            writing.remember(app, human, writing.Write("editor", "The team edits in Helix."))
            assert search.search(app, human, "which text editor").hits
    finally:
        postgres.run(f"REASSIGN OWNED BY {role} TO CURRENT_USER; DROP ROLE {role}", admin)


def test_an_unfit_database_or_url_is_refused_without_echoing_the_password(postgres):
    with pytest.raises(StoreError, match="encoding LATIN1"):
        opened(postgres.database("ENCODING LATIN1 LOCALE_PROVIDER libc LOCALE 'C'"))
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unheard.getsockname()[1]}"
        for url in (f"postgresql://u:hunter2@{place}/d", f"postgresql://u:hunter2%zz@{place}/d", "mysql://u:hunter2@"):
            with pytest.raises((StoreError, InvalidInput)) as refusal:
                opened(url)
            assert "hunter2" not in str(refusal.value)


def test_no_table_holds_a_trace_of_redacted_text(world, postgres, database):
    ada = world.agent()
    ada.remember(key="other", value="An ordinary note.")
    ada.remember(key="k", value="The zanzibar code.", tags=["zanzibar"])
    ada.remember(key="k", value="The zanzibar code, again.")
    term = analyzer.terms("zanzibar")[0] | world.account_id << 40

    def traces():
        tables = postgres.run(
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public' UNION SELECT 'pg_stats'", database
        )
        holding = "SELECT 1 FROM {} t WHERE t::text ~ 'zanzibar|{}'"
        return {name for (name,) in tables if postgres.run(holding.format(name, term), database)}

    postgres.run("ANALYZE", database)
    assert {"versions", "term_counts", "passage_index"} <= traces()
    ada.redact_memory(key="k")
    assert traces() == set()


def test_the_index_follows_any_sequence_of_changes(world):
    ada, chance = world.agent(), random.Random(1)
    for _ in range(120):
        key = chance.choice("abcde")
        value = " ".join(chance.choices(PLACES, k=chance.choice([1, 3, 150])))
        match chance.randrange(6):
            case 0:
                ada.call("forget", key=key)
            case 1:
                ada.call("redact_memory", key=key)
            case 2:
                world.add(f"{key}-own", value, vault=chance.choice(["private", "todo"]))
            case _:
                ada.call("remember", key=key, value=value, tags=chance.sample(PLACES, 2))
    with world.app.store.read() as tx:
        assert_sound(tx)


def test_a_graph_still_gives_full_results_under_filters_and_beside_a_small_account(world, monkeypatch):
    from alveary.store.postgres import link as postgres_link

    monkeypatch.setattr("alveary.store.postgres.graphs.LARGE", 500)
    # So that the walk gives up long before it has met twelve tagged rows, as it would in a large account.
    monkeypatch.setattr(postgres_link, "_SESSION", f"{postgres_link._SESSION}; SET hnsw.max_scan_tuples = 50")
    app, large = world.app, world.human
    small = access.human(app, accounts.create(app, large, "small").id)
    close = [{"key": f"c{n}", "value": f"Flight {n} to {PLACES[n % 7]} was delayed."} for n in range(600)]
    weaker = [{"key": f"w{n}", "value": f"The plane left {n} hours late.", "tags": ["ops"]} for n in range(12)]
    bring_in(app, large, world.scratch, close + weaker)
    bring_in(app, small, world.scratch, weaker)

    def found(caller, **filters):
        return [hit.memory.key for hit in search.search(app, caller, "delayed flight", **filters).hits]

    def scans():
        with app.store.read() as tx:
            valid = (
                "SELECT indexrelid FROM pg_index WHERE indisvalid AND starts_with(indexrelid::regclass::text, 'graph')"
            )
            graph = tx.exec_driver_sql(valid).scalar()
            with app.store.dialect.retrieval.view(tx, large, app.index.model().tag) as view:
                view.pool(Filters(), Probe(app.index.model().embedder.embed("delayed flight")))
            return graph and tx.exec_driver_sql(f"SELECT pg_stat_get_xact_numscans({graph})").scalar()

    exact, deadline = found(large, tags=["ops"]), time.monotonic() + PATIENCE
    while not scans():
        assert time.monotonic() < deadline
        time.sleep(0.1)

    assert len(exact) == 10
    assert found(large, tags=["ops"]) == exact
    assert [key[0] for key in found(large)] == ["c"] * 10
    assert [key[0] for key in found(small)] == ["w"] * 10


@pytest.mark.parametrize("width", [8, 1_024, 4_096])
def test_vectors_of_any_width_are_found_with_and_without_a_graph(world, width):
    from alveary.store.postgres.graphs import Graph

    chance, app = random.Random(width), world.app
    for number in range(30):
        world.add(f"k{number}", f"Fact {number}.")
    with app.store.write(world.account_id) as tx:
        vectors = {entry.id: chance.randbytes(width) for entry in passages.queued(tx, 7, 100)}
        passages.set_vectors(tx, 7, vectors)
        app.store.dialect.retrieval.changed(tx, world.account_id, list(vectors))
    query = chance.randbytes(width)
    signed = {id_: np.frombuffer(vector, np.int8).astype(int) for id_, vector in vectors.items()}
    best = max(signed, key=lambda id_: signed[id_] @ np.frombuffer(query, np.int8))

    for _ in range(2):
        with app.store.read() as tx, app.store.dialect.retrieval.view(tx, world.human, 7) as view:
            pool = view.pool(Filters(), Probe(query, size=4))
        assert len(pool.ids) == 4
        assert pool.vectors[pool.ids.tolist().index(best)].tobytes() == vectors[best]
        app.store.dialect.retrieval.graphs.build(Graph(world.account_id, 7, width))


@needs_shared
@pytest.mark.sqlite_only
def test_recall_is_that_of_sqlite(world, postgres):
    dataset = Dataset(SHARED / "data", "chat", "26")
    importing.import_paths(world.app, world.human, [dataset.path], importing.Options())
    settings = replace(world.app.settings, database_url=postgres.store())
    backups.move(world.app.settings, world.human, settings.database_url, lambda *_: None, keep_open=True)

    def recall(app):
        found = ((each, search.search(app, world.human, each.question).hits) for each in dataset.questions())
        return mean(each.recall([hit.memory.key for hit in hits]) for each, hits in found)

    assert recall(world.keep(App(settings))) == pytest.approx(recall(world.app), abs=0.02)
