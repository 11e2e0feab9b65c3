import pytest

from alveary import clock
from alveary.errors import Conflict, Forbidden
from alveary.services import access, audit, forgetting, reading, review, undo


@pytest.fixture
def later(monkeypatch):
    def move(seconds):
        now = clock.now
        monkeypatch.setattr(clock, "now", lambda: now() + seconds * clock.SECOND)

    return move


def test_approval_fails_if_the_edited_or_superseded_memory_changed(world):
    world.add("db", "Postgres 15")
    ada = world.agent()
    edit = ada.remember(key="db", value="Postgres 16")["id"]
    replacement = ada.propose(content="We moved to SQLite.", supersedes="db")["id"]
    seen = [item.ref for item in world.inbox()]
    world.add("db", "Postgres 17")
    for ref in (edit, replacement, *seen):
        with pytest.raises(review.StaleApproval):
            world.approve(ref)
    world.approve(world.inbox()[1].ref)
    assert [item["value"] for item in ada.list_memories()["items"]] == ["We moved to SQLite."]


def test_a_bulk_decision_is_all_or_none(world):
    ada = world.agent()
    fine = ada.propose(content="Fine.")["id"]
    ada.remember(key="note", value="first")
    (seen,) = review.inbox(world.app, world.human, review.NOTES, limit=5)
    ada.remember(key="note", value="swapped")
    with pytest.raises(Conflict):
        world.approve(fine, seen.ref)
    assert [item.entry.id for item in world.inbox()] == [fine]


def test_confirming_drops_an_agents_expiry_unless_it_is_kept(world):
    ada = world.agent()
    first, second = (ada.remember(key=key, value="v", ttl_seconds=600)["id"] for key in "ab")
    assert world.approve(first).memories[0].expires_at is None
    assert world.approve(second, keep_expiry=True).memories[0].expires_at is not None


def test_the_humans_wording_replaces_the_agents(world):
    entry = world.agent().propose(content="teh fact")["id"]
    (memory,) = world.approve(entry, text="The fact.").memories
    assert (memory.opening, memory.author, memory.state) == ("The fact.", "human", "confirmed")


def test_an_expired_memory_is_missing_everywhere_but_not_destroyed(world, later):
    ada, bob = world.agent("ada"), world.agent("bob")
    note = ada.remember(key="k", value="The staging password rotates weekly.", tags=["t"])["id"]
    bob.remember(key="k", value="The staging password rotates weekly.", ttl_seconds=5)
    assert "expires_at" in bob.remember(key="k", value="The staging password rotates daily.").data
    later(6)
    assert ada.fails("recall", key="k") == "No memory found for key 'k'."
    ada.fails("manage", action="get_by_id", id=note)
    assert ada.search_memories(query="staging password")["count"] == ada.list_memories()["count"] == 0
    assert ada.list_tags()["tags"] == ada.get_context()["notes"] == []
    assert ada.remember_if_absent(key="k", value="new").sentence == "Stored memory 'k'."
    ada.forget(key="k")
    assert forgetting.restore(world.app, world.human, note).state == "noted"
    assert ada.recall(key="k").text == "The staging password rotates daily."


def test_undo_takes_back_one_agent_and_keeps_later_work(world):
    ada, rogue = world.agent("ada"), world.agent("rogue")
    world.add("kept", "confirmed")
    for key in ("changed", "forgotten", "reworked", "replaced"):
        ada.remember(key=key, value="good", tags=["mine"])
    rogue.remember(key="earlier", value="harmless")
    since = clock.now()
    for key in ("changed", "changed", "new", "reworked", "kept"):
        rogue.remember(key=key, value=f"junk {clock.now()}", tags=[])
    for key in ("forgotten", "kept", "replaced"):
        rogue.forget(key=key)
    rogue.remember(key="replaced", value="junk")
    ada.remember(key="reworked", value="better")

    def values():
        return {item["key"]: item["value"] for item in ada.list_memories()["items"]}

    before = values()
    assert len(undo.undo_agent(world.app, world.human, "rogue", since, dry_run=True).reverted) == 7
    assert values() == before
    undone = undo.undo_agent(world.app, world.human, "rogue", since)
    good = dict.fromkeys(("changed", "forgotten", "replaced"), "good")
    assert values() == good | {"kept": "confirmed", "reworked": "better", "earlier": "harmless"}
    assert [(memory.key, why) for memory, why in undone.left] == [("reworked", "ada changed it later")]
    assert ada.list_memories(tag="mine")["count"] == 3
    assert world.inbox() == []
    assert undo.undo_agent(world.app, world.human, "rogue", since).reverted == []


@pytest.mark.parametrize("decide", ["approve", "reject"])
def test_a_decision_can_be_undone(world, decide):
    world.add("db", "Postgres")
    ada = world.agent()
    entries = [ada.remember(key="db", value="MySQL")["id"], ada.propose(content="New.")["id"]]
    undo.undo_batch(world.app, world.human, getattr(world, decide)(*entries).batch)
    assert [item["value"] for item in ada.list_memories()["items"]] == ["Postgres"]
    assert [item.entry.id for item in world.inbox()] == entries
    world.approve(*(item.ref for item in world.inbox()))
    assert ada.recall(key="db").text == "MySQL"


def test_the_trash_stays_until_the_human_empties_it(world):
    ada = world.agent()
    world.add("confirmed", "v")
    ada.remember(key="note", value="v")
    ada.forget(key="note")
    ada.forget(key="confirmed")
    assert reading.count(world.app, world.human, forgetting.TRASH) == 2
    assert forgetting.empty_trash(world.app, world.human) == 1
    assert [item.kind for item in world.inbox()] == ["forget"]
    log = [(event.actor, event.action) for event, _ in audit.recent(world.app, world.human, limit=3)]
    assert log == [("human", "emptied the trash"), ("ada", "forgot"), ("ada", "forgot")]


def test_no_agent_reaches_the_humans_services(world):
    entry = world.agent().propose(content="Mine.")["id"]
    ada = access.agent(world.app, world.account_id, "ada")
    for attempt in (
        lambda: review.approve(world.app, ada, [entry]),
        lambda: review.reject(world.app, ada, [entry]),
        lambda: access.set_grant(world.app, ada, "ada", "private", granted=True),
        lambda: access.set_policy(world.app, ada, "ada", "direct"),
        lambda: forgetting.empty_trash(world.app, ada),
        lambda: reading.page(world.app, ada, forgetting.TRASH, limit=1),
        lambda: audit.recent(world.app, ada, limit=1),
        lambda: undo.undo_agent(world.app, ada, "ada", 0),
    ):
        with pytest.raises(Forbidden):
            attempt()


def test_accounts_share_nothing(world):
    mine = world.add("k", "Our deploy day is Friday.", tags=["t"])
    with world.app.store.write(None) as tx:
        other = access.open_account(tx, "other")
    stranger = world.agent("ada", account_id=other.id)
    assert stranger.search_memories(query="deploy day")["count"] == stranger.list_tags()["count"] == 0
    stranger.fails("recall", key=mine.id)
    assert stranger.remember(key="k", value="Theirs.").sentence == "Stored memory 'k'."
    assert world.agent("ada").recall(key="k").text == mine.opening
