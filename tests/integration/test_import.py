import io
import json
import os

import pytest

from alveary import clock, limits
from alveary.errors import Forbidden, InvalidInput
from alveary.services import access, erasure, forgetting
from alveary.services.transfer import importing
from alveary.services.transfer.importing import Options
from alveary.store import activity, listings
from tests.support.reading import json_lines, write
from tests.support.world import SHARED, needs_shared

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
KILN = {"key": "kiln", "value": "The kiln fires at noon.", "tags": ["studio"], "created_at": "2024-05-06T07:08:09Z"}
KEYLESS = {"value": "Glaze dries overnight."}


@pytest.fixture
def run(world):
    def run(*records, **options):
        path = write(world.scratch / "in.jsonl", json_lines(*records))
        return importing.import_paths(world.app, world.human, [path], Options(**options))

    return run


def stored(world):
    with world.app.store.read() as tx:
        return listings.page(tx, world.human, listings.Selection(), limit=1_000, oldest_first=True)


def events(world):
    with world.app.store.read() as tx:
        return activity.latest(tx, world.account_id, limit=None)


def test_an_import_is_confirmed_keeps_its_times_and_is_found_by_meaning(world, run):
    filler = "The invoices are filed by month. " * 200
    report = run(KILN, {"key": "long", "value": filler + "Our dog sleeps on the sofa all afternoon. " * 40})
    memory = stored(world)[0]
    assert (report.done, report.model_problem) == ({"added": 2}, None)
    assert (memory.state, memory.author, memory.tags, memory.project) == ("confirmed", "human", ["studio"], None)
    assert clock.iso(memory.created_at) == clock.iso(memory.updated_at) == KILN["created_at"]
    assert world.agent().search_memories(query="puppy napping couch")["items"][0]["key"] == "long"


def test_imported_memories_have_tags_history_and_activity_like_any_other(world, run):
    run(KILN, KEYLESS)
    assert [item["key"] for item in world.agent().list_memories(tag="studio")["items"]] == ["kiln"]
    assert {event.memory_pk for event in events(world) if event.action == "imported"} == {m.pk for m in stored(world)}
    world.add("kiln", "Changed.")
    assert world.agent().memory_history(key="kiln")["versions"][0]["value"] == KILN["value"]


def test_a_second_run_changes_nothing_even_if_the_file_was_touched(world, run):
    assert run(KILN, KEYLESS, KEYLESS).done == {"added": 2, "unchanged": 1}
    before = stored(world), events(world)
    os.utime(world.scratch / "in.jsonl")
    assert importing.import_paths(world.app, world.human, [world.scratch], Options()).done == {"unchanged": 3}
    assert (stored(world), events(world)) == before


@pytest.mark.parametrize("options", [{}, {"inbox": True}, {"replace": True}])
def test_a_dry_run_foretells_the_real_one_across_batches(world, run, monkeypatch, options):
    monkeypatch.setattr(importing, "_BATCH_RECORDS", 2)
    world.add("kiln", "Mine.")
    records = [KEYLESS, KILN, {"value": ""}, {"key": "a", "value": "b"}, KEYLESS, KEYLESS]
    before = events(world)
    rehearsed = run(*records, dry_run=True, **options)
    assert events(world) == before
    real = run(*records, **options)
    assert (rehearsed.done, rehearsed.skips) == (real.done, real.skips)
    assert real.done["unchanged"] == 2


def test_a_memory_that_differs_is_kept_unless_replacing_is_asked_for(world, run):
    world.add("kiln", "Mine.", vault="reference")
    assert [(skip.place.line, skip.kind, skip.key) for skip in run(KILN).skips] == [(1, "differs", "kiln")]
    assert world.agent().recall(key="kiln").text == "Mine."
    assert run(KILN, replace=True).done == {"replaced": 1}
    assert [(memory.opening, memory.vault) for memory in stored(world)] == [(KILN["value"], "reference")]
    assert world.agent().memory_history(key="kiln")["versions"][0]["value"] == "Mine."


def test_a_write_that_lands_while_a_batch_is_embedded_is_not_overwritten(world, run, monkeypatch):
    prepare = world.app.index.prepare

    def prepare_while_another_writes(texts, **options):
        monkeypatch.setattr(world.app.index, "prepare", prepare)
        world.add("kiln", "Mine.")
        return prepare(texts, **options)

    monkeypatch.setattr(world.app.index, "prepare", prepare_while_another_writes)
    assert run(KILN).skipped == {"differs": 1}
    assert [memory.opening for memory in stored(world)] == ["Mine."]


def test_the_inbox_takes_new_facts_and_edits_once(world, run):
    world.add("kiln", "Mine.")
    assert run(KILN, KEYLESS, inbox=True).done == {"queued": 2}
    assert [memory.opening for memory in stored(world)] == ["Mine."]
    edit, fact = world.inbox()
    assert (edit.kind, fact.kind) == ("edit", "fact")
    world.approve(edit.entry.id)
    world.reject(fact.entry.id)
    assert run(KILN, KEYLESS, inbox=True).done == {"unchanged": 2}
    assert [memory.opening for memory in stored(world)] == [KILN["value"]]


def test_what_the_human_put_away_does_not_come_back(world, run):
    records = [KILN, KEYLESS, {"key": "phone", "value": "Call 555 0100."}]
    run(*records)
    kiln, keyless, phone = stored(world)
    forgetting.forget(world.app, world.human, kiln.id)
    forgetting.forget(world.app, world.human, keyless.id)
    erasure.redact(world.app, world.human, phone.id)
    assert run(*records).skipped == {"deleted": 2, "redacted": 1}
    assert stored(world) == []
    assert run(*records, replace=True).done == {"added": 3}


@pytest.mark.parametrize("options", [{}, {"inbox": True}, {"dry_run": True}])
def test_an_erased_memory_without_a_key_does_not_come_back(world, run, options):
    records = [KEYLESS, {"value": "Call 555 0100."}]
    run(*records)
    erasure.redact(world.app, world.human, stored(world)[1].id)
    report = run(*records, {"value": "A new fact."}, **options)
    assert [(skip.place.line, skip.kind) for skip in report.skips] == [(2, "redacted")]
    assert report.done.total() == 2
    run(*records, replace=True)
    assert run(*records).done == {"unchanged": 2}


def test_the_old_text_of_an_edited_memory_without_a_key_does_not_come_back(world, run):
    run(KEYLESS)
    world.add(stored(world)[0].id, "Glaze dries in two days.")
    assert run(KEYLESS).skipped == {"differs": 1}
    assert [run(KEYLESS, inbox=True).done for _ in range(2)] == [{"queued": 1}, {"unchanged": 1}]
    assert [card.kind for card in world.inbox()] == ["edit"]
    assert [memory.opening for memory in stored(world)] == ["Glaze dries in two days."]


def test_another_text_in_the_same_place_is_a_new_memory(world, run):
    dated = {"value": "Call 555 0100.", "created_at": "2024-05-06"}
    assert run(dated).done == run(dated | {"value": "Call 555 0199."}).done == {"added": 1}
    erasure.redact(world.app, world.human, stored(world)[0].id)
    assert run({"value": "Another day, another fact.", "created_at": "2024-05-07"}).done == {"added": 1}


def test_an_agents_note_with_the_same_text_becomes_confirmed_and_lasting(world, run):
    world.agent().remember(key="kiln", value=KILN["value"], tags=["studio"], ttl_seconds=60)
    assert run(KILN).done == {"confirmed": 1}
    assert [(memory.state, memory.expires_at) for memory in stored(world)] == [("confirmed", None)]


def test_an_expired_memory_gives_up_its_key(world, run, monkeypatch):
    world.add("kiln", "Brief.", ttl_seconds=1)
    later = clock.now() + clock.HOUR
    monkeypatch.setattr(clock, "now", lambda: later)
    assert run(KILN).done == {"added": 1}


def test_a_credential_or_a_limit_refuses_only_its_record_and_is_not_echoed(world, run):
    bad = [{"value": TOKEN}, {"key": TOKEN, "value": "v"}, {"key": "k" * 513, "value": "v"}, {"value": "a\0"}]
    report = run(*bad, {"value": "x" * (limits.VALUE_BYTES + 1)}, KILN)
    assert (report.done, report.skipped, report.failed) == ({"added": 1}, {"invalid": 5}, False)
    assert "GitHub token" in report.skips[0].reason and TOKEN not in repr(report)


def test_a_private_vault_takes_a_credential_and_a_later_open_import_does_not_expose_it(world, run):
    assert run({"key": "token", "value": TOKEN}, KILN, KEYLESS, vault="private").done == {"added": 3}
    assert run(KILN, KEYLESS).done == {"unchanged": 2}
    assert world.agent().list_memories()["items"] == []


def test_asking_for_a_private_vault_tells_of_a_copy_that_is_open(run):
    run(KILN)
    assert "in the vault 'current'" in run(KILN, vault="private").skips[0].reason


def test_a_missing_path_stops_the_import_before_it_starts(world):
    good = write(world.scratch / "good.txt", "A fact")
    with pytest.raises(InvalidInput, match="no file or folder"):
        importing.import_paths(world.app, world.human, [good, world.scratch / "typo"], Options())
    assert stored(world) == []


@pytest.mark.parametrize("name", ["note.md", "../../note.md", "C:\\Users\\me\\note.md"])
def test_an_upload_has_the_same_key_every_time(world, name):
    for outcome in ("added", "unchanged"):
        report = importing.import_upload(world.app, world.human, name, io.BytesIO(b"A note"), Options())
        assert report.done == {outcome: 1}
    assert stored(world)[0].key == "upload/note"


def test_an_agent_cannot_import(world):
    agent = access.agent(world.app, world.account_id, "ada")
    with pytest.raises(Forbidden):
        importing.import_paths(world.app, agent, [world.scratch], Options())
    with pytest.raises(Forbidden):
        importing.import_upload(world.app, agent, "a.json", io.BytesIO(json.dumps(KILN).encode()), Options())


@needs_shared
def test_every_sample_imports_once(world):
    folders = sorted((SHARED / "formats").iterdir())
    assert importing.import_paths(world.app, world.human, folders, Options()).done == {"added": 81}
    assert importing.import_paths(world.app, world.human, folders, Options()).done == {"unchanged": 81}
