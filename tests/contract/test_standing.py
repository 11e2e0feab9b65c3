import pytest

from alveary.errors import Conflict
from alveary.services import access, forgetting


def test_a_proposal_is_recalled_only_after_the_human_approves(world):
    ada, bob = world.agent("ada"), world.agent("bob")
    fact = {"content": "Releases are cut on Thursdays.", "title": "Release day", "tags": ["process"], "client_id": "c1"}
    entry = ada.propose(**fact)
    assert (entry["state"], entry["vault"], entry["duplicate"]) == ("pending", "current", False)
    assert ada.propose(**fact)["id"] == entry["id"]
    assert "client_id" in ada.fails("propose", content="Other.", client_id="c1")
    twin = bob.propose(content=fact["content"], client_id="c1")
    assert (twin["id"], twin["duplicate"]) == (entry["id"], True)
    assert bob.recall(query="When do we release?")["results"] == []
    assert bob.search_memories(query="When do we release?")["items"] == []
    assert [each["title"] for each in bob.manage(action="list_pending")["pending"]] == ["Release day"]
    assert "own" in bob.fails("manage", action="discard_pending", id=entry["id"])
    for action in ("forget", "restore"):
        assert "pending" in ada.fails("manage", action=action, id=entry["id"])
    assert "list_pending" in ada.fails("manage", action="approve", id=entry["id"])

    world.approve(entry["id"])
    assert [hit["id"] for hit in bob.recall(query="When do we release?")["results"]] == [entry["id"]]
    assert bob.manage(action="get_by_id", id=entry["id"])["confirmed_at"]
    assert ada.propose(**fact)["state"] == "confirmed"

    junk = ada.propose(content="The moon is cheese.")
    world.reject(junk["id"])
    assert ada.propose(content="The moon is cheese.")["state"] == "rejected"
    assert ada.manage(action="get_by_id", id=junk["id"])["state"] == "rejected"
    assert "No entry" in bob.fails("manage", action="get_by_id", id=junk["id"])
    assert "rejected" in ada.fails("manage", action="restore", id=junk["id"])
    spare = ada.propose(content="Never mind.")
    assert ada.manage(action="discard_pending", id=spare["id"]).data == {"id": spare["id"], "state": "dropped"}
    assert world.inbox() == []


def test_an_agent_cannot_alter_a_confirmed_memory(world):
    world.add("db", "We use MySQL.", tags=["t"])
    memory = world.add("db", "We use Postgres.")
    ada = world.agent()
    stamp = ada.memory_history(key="db")["versions"][0]["version_timestamp"]
    same = {"key": "db", "value": "We use Postgres."}
    attempts = [
        ada.remember(**same, tags=["x"]),
        ada.remember(**same, vault="archive"),
        ada.remember(**same, ttl_seconds=1),
        ada.remember_blob(key="db", data="AAAA", content_type="a/b"),
        ada.restore_memory(key="db", version_timestamp=stamp),
        ada.remember(key="db", value="We use Oracle.", ttl_seconds=600),
    ]
    assert all(attempt.sentence.startswith("Queued") for attempt in attempts)
    assert ada.recall(key="db").text == "We use Postgres."
    assert ada.forget_all(tag="t")["skipped"] == 1
    assert [item.entry.id for item in world.inbox()] == [attempts[-1]["id"]]
    with pytest.raises(Conflict, match="replaced"):
        world.approve(attempts[0]["id"])

    (edited,) = world.approve(attempts[-1]["id"]).memories
    assert (edited.id, edited.opening, edited.expires_at) == (memory.id, "We use Oracle.", None)
    assert ada.manage(action="get_by_id", id=attempts[-1]["id"])["state"] == "confirmed"

    ada.forget(key="db")
    assert [item.kind for item in world.inbox()] == ["forget"]
    assert ada.remember_if_absent(key="db", value="We use nothing.").sentence.startswith("Queued")
    assert ada.manage(action="restore", id=memory.id)["state"] == "confirmed"

    assert ada.redact_memory(key="db").sentence.startswith("Queued")
    ada.fails("recall", key="db")
    ada.fails("manage", action="get_by_id", id=memory.id)
    world.reject(memory.id)
    assert ada.recall(key="db").text == "We use Oracle."
    forgetting.forget(world.app, world.human, "db")
    assert "human" in ada.fails("manage", action="restore", id=memory.id)


def test_an_agent_under_review_changes_nothing_and_a_revoked_one_is_out(world):
    world.agent("bob").remember(key="note", value="Bob's.", tags=["t"])
    access.set_default_policy(world.app, world.human, "review")
    ada = world.agent("ada")
    for reply in (ada.remember(key="new", value="v"), ada.remember_if_absent(key="new2", value="v")):
        assert reply.sentence.startswith("Queued")
        assert "Stored" not in reply.text
    assert ada.remember(key="note", value="Ada's.").sentence.startswith("Queued")
    assert ada.remember(key="other", value="v", supersedes="note").sentence.startswith("Queued")
    for tool, arguments in (
        ("forget", {"key": "note"}),
        ("redact_memory", {"key": "note"}),
        ("forget_all", {"tag": "t"}),
    ):
        assert "review" in ada.fails(tool, **arguments)
    assert [item["value"] for item in ada.list_memories()["items"]] == ["Bob's."]
    access.revoke(world.app, world.human, "ada")
    ada.fails("recall", key="note")


def test_a_private_vault_does_not_exist_without_the_grant(world):
    access.add_vault(world.app, world.human, "health", private=True)
    secret = world.add("doctor", "My cardiologist is Dr Zebrowski.", vault="health", tags=["medical", "pinned"])
    ada = world.agent()
    replies = [
        ada.search_memories(query="cardiologist"),
        ada.recall(query="cardiologist"),
        ada.pack_context(topic="cardiologist"),
        ada.summarize_context(topic="medical"),
        ada.get_context(),
        ada.list_memories(include_redacted=True),
        ada.list_tags(),
        ada.forget_all(tag="pinned"),
        ada.manage(action="list_pending"),
    ]
    assert not any(word in reply.text for reply in replies for word in ("Zebrowski", "doctor", "health", secret.id))
    assert replies[-2]["skipped"] == 0
    for name in ("doctor", secret.id):
        for tool in ("recall", "forget", "redact_memory", "memory_history", "relate_memories"):
            assert ada.fails(tool, key=name) == f"No memory found for key '{name}'."
    real, unreal = (ada.fails("remember", key="k", value="v", vault=vault) for vault in ("health", "wealth"))
    assert real.replace("health", "wealth") == unreal
    assert not ada.propose(content=secret.opening)["duplicate"]
    mine = ada.remember(key="doctor", value="My cardiologist is someone else.")
    assert mine.sentence == "Stored memory 'doctor'."
    assert "Zebrowski" not in mine.text
    dropped_in = ada.propose(content="Allergic to nuts.", vault="private")
    ada.fails("manage", action="get_by_id", id=dropped_in["id"])
    assert ada.manage(action="list_pending")["total"] == 1

    # What a memory said while it was private stays private after the human moves it out.
    world.add("plan", "Quit in May.", vault="private")
    moved = world.add("plan", "Plans are private.")
    world.add(moved.id, "Plans are private.", vault="current")
    assert ada.memory_history(key="plan")["count"] == 0
