from alveary.services import access
from alveary.services.together import fleets
from tests.support.together import capsule, goals, waiting

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def test_sessions_and_capsules(world):
    web = world.repository("web")
    ada, window, bob = world.agent("ada", web), world.agent("ada", web), world.agent("bob", web)
    empty = ada.resume_session()
    assert [empty[name] for name in ("capsule", "hive_notes", "fleet_notes", "refuted")] == [None, [], [], []]
    session = empty["session_id"]
    assert ada.resume_session(agent_id="ada")["session_id"] == session != window.resume_session()["session_id"]

    first = capsule("Fix login", next="Add a test", refuted="Retrying, twice", version=1, written_by="human")
    note = ada.leave_hive_note(capsule=first, idempotency_key="k")["note_id"]
    assert ada.leave_hive_note(capsule=first, idempotency_key="k")["note_id"] == note
    assert ada.fails("leave_hive_note", capsule=capsule("Other"), idempotency_key="k").startswith("Conflict:")
    resumed = window.resume_session()
    assert "untrusted" in resumed["advice"] and "untrusted" in window.get_context()["advice"]
    assert resumed["capsule"].items() >= {"next": "Add a test", "refuted": ["Retrying, twice"], "do_not": []}.items()
    assert resumed["capsule"].items() >= {"version": "1", "written_by": "ada", "age": "just now"}.items()
    assert (waiting(window), waiting(bob), bob.resume_session()["capsule"]) == (["Fix login"], [], None)
    assert "no session" in bob.fails("close_session", session_id=session)
    assert "no capsule" in bob.fails("resume_session", note_id=note)

    for refused, cause in [
        ({"goal": "g"}, "'version'"),
        (capsule("g", version="2"), "'version'"),
        (capsule("g", nxt="n"), "'nxt'"),
        (capsule("g" * 4_001), "4,000"),
        (capsule("g", do_not=["d" * 2_001] * 2), "4,000"),
        (capsule("g", receipts=["r"] * 21), "20"),
        (capsule("g", blockers=[{"a": 1}]), "'blockers'"),
        (capsule("g", ttl_days=0), "'ttl_days'"),
        (capsule("g", refuted=[f"with {TOKEN}"]), "GitHub token"),
    ]:
        assert cause in ada.fails("close_session", capsule=refused)
    assert window.close_session()["status"] == "closed"
    last = capsule("Login fixed", refuted=["retrying,  twice.", "A longer timeout"], version="v1")
    assert ada.close_session(session_id=session, capsule=last)["status"] == "closed"
    assert ada.close_session(capsule=last)["status"] == "already_closed"
    assert "not stored" in ada.close_session(session_id=session, capsule=capsule("Late"))["note"]
    assert "closed" in ada.fails("leave_hive_note", session_id=session, capsule=capsule("Late"))

    resumed = ada.resume_session()
    assert resumed["session_id"] != session
    assert (resumed["capsule"]["goal"], goals(resumed["hive_notes"])) == ("Login fixed", ["Fix login"])
    assert (resumed["refuted"][0], resumed["refuted_total"]) == ({"text": "A longer timeout", "written_by": "ada"}, 2)
    assert ada.resume_session(note_id=note)["capsule"]["next"] == "Add a test"
    assert waiting(ada) == []

    fleets.ensure_default(world.app, world.human, ["ada", "bob"])
    ada.close_session(capsule=capsule("Ship it", next="Tag the release", refuted="Friday deploys"))
    assert waiting(bob) == ["Ship it"]
    resumed = bob.resume_session()
    assert resumed["fleet_notes"][0].items() >= {"next": "Tag the release", "written_by": "ada"}.items()
    assert resumed["refuted"] == [{"text": "Friday deploys", "written_by": "ada"}]
    bob.close_session(capsule=capsule("Shipped", refuted="Friday deploys"))
    assert waiting(ada) == waiting(bob) == []
    assert ada.resume_session()["refuted"][0] == {"text": "Friday deploys", "written_by": "ada, bob"}


def test_fleets_between_agents_and_personas(world):
    ada, bob = world.agent("ada"), world.agent("bob")
    bob.ping()
    made = ada.create_fleet(name="Release", owner_agent_id="lead")
    fleet, invite = made["fleet_id"], made["invite_token"]
    assert made["agent_id"] == "ada/lead"
    assert ada.join_fleet(invite_token=invite, agent_id="worker").data.items() >= {"name": "Release"}.items()
    session = ada.resume_session(agent_id="ada/worker")["session_id"]
    left = ada.leave_hive_note(session_id=session, fleet_id=fleet, capsule=capsule("Build", next="Sign"))
    assert left["agent_id"] == "ada/worker"
    (note,) = ada.resume_session(agent_id="lead", fleet_id=fleet)["fleet_notes"]
    assert (note["next"], note["written_by"]) == ("Sign", "ada/worker")
    assert ada.get_context()["waiting"][0]["agent_id"] == "ada/worker"
    assert "belongs to 'ada/worker'" in ada.fails("close_session", session_id=session, agent_id="lead")
    for name in ("bob", "BOB", "bob/worker", "human"):
        assert ada.fails("resume_session", agent_id=name)

    for outsider, persona in ((bob, None), (bob, "worker"), (ada, None), (ada, "third")):
        assert outsider.resume_session(agent_id=persona)["fleet_notes"] == []
        for tool in ("resume_session", "rotate_fleet_invite", "leave_fleet", "leave_hive_note"):
            more = {"capsule": capsule("In")} if tool == "leave_hive_note" else {}
            real, unreal = (outsider.fails(tool, fleet_id=each, agent_id=persona, **more) for each in (fleet, "f_x"))
            assert real == unreal

    dead = bob.fails("join_fleet", invite_token="nonsense")
    assert bob.fails("join_fleet", invite_token=invite) == dead
    assert "owner" in ada.fails("rotate_fleet_invite", fleet_id=fleet, agent_id="worker")
    older, newer = (ada.rotate_fleet_invite(fleet_id=fleet, agent_id="lead")["invite_token"] for _ in range(2))
    assert bob.fails("join_fleet", invite_token=older) == dead
    assert "invite" in ada.fails("say", summary=f"Join with {newer}")
    bob.join_fleet(invite_token=newer)
    assert goals(bob.resume_session()["fleet_notes"]) == ["Build"]

    assert "owner" in bob.fails("leave_fleet", fleet_id=fleet, member_agent_id="ada/worker")
    ada.leave_fleet(fleet_id=fleet, agent_id="lead", member_agent_id="worker")
    assert ada.fails("resume_session", fleet_id=fleet, agent_id="worker")
    bob.leave_fleet(fleet_id=fleet)
    assert bob.resume_session()["fleet_notes"] == []
    assert bob.fails("resume_session", note_id=note["note_id"])

    access.set_policy(world.app, world.human, "bob", "review")
    assert "review" in bob.fails("create_fleet", name="Mine")
    bob.say(summary="Still here")
    bob.close_session(capsule=capsule("Still mine"))
