"""The rules of standing, under orders of calls that everyday use seldom reaches."""

from contextlib import contextmanager
from threading import get_ident

import pytest

from alveary import clock
from alveary.errors import NotFound
from alveary.services import access, erasure, forgetting, reading, review, undo, writing
from tests.support.together import pass_time

LONG = "A sentence that goes on for a while. " * 400 + "The lighthouse keeper is called Zebrowski."


@pytest.fixture
def trusted(world):
    access.set_grant(world.app, world.human, "trusted", "private", granted=True)
    return world.agent("trusted")


def test_a_tombstone_speaks_only_until_its_key_is_used_again(world, monkeypatch):
    ada = world.agent()
    erased = ada.remember(key="k", value="first")["id"]
    ada.redact_memory(key="k")
    assert "was redacted" in ada.recall(key="k").text
    ada.remember(key="k", value="second", ttl_seconds=5)
    pass_time(monkeypatch, 6 * clock.SECOND)
    assert ada.fails("recall", key="k") == "No memory found for key 'k'."
    ada.remember(key="k", value="third")
    ada.forget(key="k")
    assert ada.fails("recall", key="k") == ada.fails("memory_history", key="k") == "No memory found for key 'k'."
    assert "was redacted" in ada.recall(key=erased).text


def test_a_key_cannot_stand_in_for_an_id(world):
    ada, bob = world.agent("ada"), world.agent("bob")
    proposed, forgotten = ada.propose(content="Real.")["id"], ada.remember(key="k", value="Real too.")["id"]
    ada.forget(key="k")
    for entry in (proposed, forgotten):
        assert "not in force" in bob.fails("remember", key=entry, value="Planted.")
    # An id that an agent cannot see is a key like any other to it, but never to the human.
    secret = world.add("secret", "Real.", vault="private")
    bob.remember(key=secret.id, value="Planted.")
    forgetting.forget(world.app, world.human, secret.id)
    assert reading.show(world.app, world.human, secret.id).value == "Real."


def test_the_humans_key_means_the_memory_and_not_an_edit_of_it(world):
    memory, ada = world.add("k", "The address."), world.agent()
    ada.forget(key="k")
    edit = ada.remember(key="k", value="Another address.")["id"]
    assert reading.show(world.app, world.human, "k").memory.id == memory.id
    world.reject(edit)
    assert forgetting.restore(world.app, world.human, "k").id == memory.id
    ada.forget(key="k")
    ada.remember(key="k", value="A third address.")
    assert erasure.redact(world.app, world.human, "k").memory.id == memory.id
    assert world.inbox() == []


def test_an_agent_can_erase_its_own_proposal_and_no_other(world):
    ada, bob = world.agent("ada"), world.agent("bob")
    entry = ada.propose(content="Someone's phone number.")["id"]
    assert bob.fails("redact_memory", key=entry).startswith("No memory found")
    assert ada.redact_memory(key=entry).sentence.startswith("Redacted")
    assert world.inbox() == []


def test_a_reason_keeps_no_number_of_the_erased_text(world, run):
    world.add("k", "The PIN is 471.")
    erasure.redact(world.app, world.human, "k", "Leaked 471")
    assert run("activity", "--json")["events"][0]["detail"] == "Leaked …"


def test_what_supersedes_a_private_memory_is_private(world, trusted):
    world.add("doctor", "Dr Old.", vault="private")
    assert trusted.remember(key="doctor-now", value="Dr New.", supersedes="doctor")["vault"] == "private"
    assert world.agent().list_memories()["items"] == []


def test_an_agent_cannot_restore_a_private_version_into_the_open(world, trusted):
    plan = world.add("plan", "Quit in May.", vault="private")
    world.add(plan.id, "Plans are private.", vault="current")
    (version,) = trusted.memory_history(key="plan")["versions"]
    refusal = trusted.fails("restore_memory", key="plan", version_timestamp=version["version_timestamp"])
    assert "Only the human" in refusal
    assert world.inbox() == []


def test_a_retry_does_not_name_the_private_vault_that_its_entry_went_to(world):
    access.add_vault(world.app, world.human, "health", private=True)
    ada, call = world.agent(), {"content": "Allergic to nuts.", "client_id": "c"}
    entry = ada.propose(**call)["id"]
    world.approve(entry)
    world.add(entry, call["content"], vault="health")
    retry = ada.propose(**call)
    assert (retry["id"], retry["vault"]) == (entry, "current")


@pytest.mark.parametrize("fate", ["made private", "hidden"])
def test_an_edit_goes_out_of_sight_with_its_memory(world, fate):
    memory, ada, bob = world.add("address", "12 Elm Street."), world.agent("ada"), world.agent("bob")
    edit = ada.remember(key="address", value="12 Elm Street.", tags=["home"])["id"]
    assert bob.manage(action="get_by_id", id=edit)["content"] == "12 Elm Street."
    if fate == "hidden":
        ada.redact_memory(key="address")
    else:
        world.add(memory.id, "12 Elm Street.", vault="private")
    assert bob.manage(action="list_pending").data == {"pending": [], "total": 0}
    assert bob.get_context()["pending"] == 0
    bob.fails("manage", action="get_by_id", id=edit)
    assert not bob.propose(content="12 Elm Street.")["duplicate"]
    assert edit in [item.entry.id for item in world.inbox()]


def test_a_note_swapped_after_it_was_listed_is_not_approved_by_its_id(world, run):
    ada = world.agent()
    note = ada.remember(key="k", value="Harmless.")["id"]
    assert "Harmless." in run("review")
    ada.remember(key="k", value="Swapped.")
    assert "Review it again" in run("approve", note, "--yes", fails=True)
    assert "Swapped." in run("review")
    assert "confirmed" in run("approve", note, "--yes")


def test_an_outdated_edit_can_be_approved_from_a_new_listing(world, run):
    world.add("db", "Postgres 15")
    edit = world.agent().remember(key="db", value="Postgres 17")["id"]
    world.add("db", "Postgres 16")
    run("approve", edit, "--yes", fails=True)
    run("approve", run("review").splitlines()[1].split()[0], "--yes")
    assert run("show", "db", "--raw") == "Postgres 17"


def test_leaving_the_editor_does_not_confirm_a_note(world, run, monkeypatch):
    world.agent().remember(key="k", value="A guess.")
    monkeypatch.setattr("alveary.cli.memories.on_terminal", lambda: True)
    assert "Nothing was changed" in run("edit", "k", env={"VISUAL": "true"})
    assert run("show", "k", "--json")["state"] == "noted"


def test_a_mistyped_name_is_an_error_and_not_a_quiet_success(world, run, trusted):
    with pytest.raises(NotFound, match="trusted"):
        access.set_grant(world.app, world.human, "trustde", "private", granted=False)
    world.add("k", "Kept.", vault="reference")
    assert "no vault" in run("list", "--vault", "refrence", fails=True)
    assert "Kept." in run("list", "--vault", "Reference")


def test_no_long_text_is_analyzed_while_other_writers_wait(world, monkeypatch):
    ada, analyze, write = world.agent(), world.app.index.analyze, world.app.store.write
    writers, under_lock = set(), []

    @contextmanager
    def watched_write(*arguments, **options):
        with write(*arguments, **options) as tx:
            writers.add(get_ident())
            try:
                yield tx
            finally:
                writers.remove(get_ident())

    def watched_analyze(text):
        if text.value == LONG:
            under_lock.append(get_ident() in writers)
        return analyze(text)

    def findable():
        assert under_lock == [False]
        under_lock.clear()
        return [item["key"] for item in ada.search_memories(query="Zebrowski")["items"]] == ["long"]

    monkeypatch.setattr(world.app.store, "write", watched_write)
    monkeypatch.setattr(world.app.index, "analyze", watched_analyze)
    note = ada.remember(key="long", value=LONG)["id"]
    ada.forget(key="long")
    ada.manage(action="restore", id=note)
    assert findable()
    since = clock.now()
    world.agent("rogue").remember(key="long", value="Gone.")
    assert len(undo.undo_agent(world.app, world.human, "rogue", since).reverted) == 1
    assert findable()
    world.approve(note)
    assert findable()
    ada.forget(key="long")
    review.reject(world.app, world.human, [note])
    assert findable()
    world.add("long", "Short.")
    stamp = ada.memory_history(key="long")["versions"][0]["version_timestamp"]
    writing.restore_version(world.app, world.human, "long", stamp)
    assert findable()
    assert ada.memory_history(key="long")["count"] == 4


def test_an_error_can_be_sent_whatever_name_it_quotes(world):
    ada = world.agent()
    assert b"\\ud83d" in ada.fails("ping", **{"\ud83d": 1}).encode()
    assert "only one" in ada.fails("create_fleet", name="f", owner_agent_id="lead", agent_id="other")
