import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event, func, select

from alveary import clock
from alveary.caller import READ
from alveary.errors import Forbidden, NotFound
from alveary.mcp.server import describe
from alveary.services import access, undo
from alveary.services.together import capsules, claims, fleets, resuming
from alveary.store.together import tables
from alveary.tools import catalogue
from tests.support.together import add_worktree, capsule, goals, new_account, pass_time, summaries, waiting

EXPIRING = ("messages", "claims", "sessions", "capsules", "dead_ends", "shares", "invites")


def rows(world):
    with world.app.store.read() as tx:
        return {name: tx.scalar(select(func.count()).select_from(getattr(tables, name))) for name in EXPIRING}


def test_everything_expires_in_its_time_and_is_then_cleared_away(world, monkeypatch):
    ada, bob = world.agent("ada"), world.agent("bob")
    made = ada.create_fleet(name="f", max_uses=5)
    ada.leave_hive_note(capsule=capsule("Old", next="n", refuted="A dead end"), fleet_id=made["fleet_id"])
    ada.say(summary="brief", ttl=60)
    cursor = bob.board()["cursor"]
    claim = {"summary": "mine", "stage": "start", "task_id": "t"}
    ada.say(**claim)
    assert all(rows(world).values())

    pass_time(monkeypatch, 119 * clock.MINUTE)
    assert summaries(bob.board(since=cursor)) == summaries(bob.board(since="0")) == ["mine"]
    ada.say(**claim)
    pass_time(monkeypatch, 119 * clock.MINUTE)
    assert bob.fails("say", **claim)
    pass_time(monkeypatch, clock.MINUTE)
    bob.say(**claim)

    pass_time(monkeypatch, 6 * clock.DAY)
    bob.join_fleet(invite_token=made["invite_token"])
    pass_time(monkeypatch, clock.DAY)
    assert "expired" in bob.fails("join_fleet", invite_token=made["invite_token"], agent_id="late")

    pass_time(monkeypatch, 30 * clock.DAY)
    resumed = ada.resume_session()
    assert (resumed["capsule"], resumed["fleet_notes"], resumed["refuted_total"], waiting(ada)) == (None, [], 1, [])
    assert ada.resume_session(lookback_days=60)["capsule"]["age"] == "37 days ago"

    pass_time(monkeypatch, 53 * clock.DAY)
    assert bob.board()["items"] == []
    assert not any(rows(world).values())
    assert ada.resume_session(lookback_days=999)["refuted"] == []


def test_a_resume_prefers_the_worktree_then_the_branch_then_the_project(world):
    main = world.repository("web")
    clone = world.repository("clone")
    (clone / ".git" / "config").write_text((main / ".git" / "config").read_text())
    feature = add_worktree(main, "feature")
    world.agent("ada", main).leave_hive_note(capsule=capsule("main"))
    busy = world.agent("ada", feature)
    for number in range(15):
        busy.leave_hive_note(capsule=capsule(f"feature {number}"))
    world.agent("ada").leave_hive_note(capsule=capsule("no project"))
    folders = (main, clone, feature, add_worktree(main, "new"), world.repository("api"), None)
    chosen = [world.agent("ada", folder).resume_session()["capsule"] for folder in folders]
    assert goals(chosen) == ["main", "main", "feature 14", "feature 14", "no project", "no project"]


def test_a_fleet_crosses_accounts_and_nothing_else_does(world):
    web, other = world.repository("web"), new_account(world, "acme")
    ada, namesake = world.agent("ada", web), world.agent("ada", web, account_id=other)
    made = ada.create_fleet(name="Joint")
    fleet = made["fleet_id"]
    namesake.join_fleet(invite_token=made["invite_token"])
    unshared = namesake.leave_hive_note(capsule=capsule("Private", refuted="Private end"))["note_id"]
    shared = namesake.leave_hive_note(capsule=capsule("Theirs", next="n", refuted="End"), fleet_id=fleet)["note_id"]
    world.agent("ada", world.repository("api"), account_id=other).close_session(capsule=capsule("Api"), fleet_id=fleet)
    for agent in (namesake, ada):
        agent.say(summary="mine", stage="start", task_id="t")

    resumed = ada.resume_session()
    assert [(note["goal"], note["written_by"]) for note in resumed["fleet_notes"]] == [("Theirs", "ada@acme")]
    assert (resumed["capsule"], resumed["refuted"]) == (None, [{"text": "End", "written_by": "ada@acme"}])
    assert goals(ada.resume_session(fleet_id=fleet)["fleet_notes"]) == ["Api", "Theirs"]
    assert ada.board()["count"] == 1
    assert "owner" in namesake.fails("rotate_fleet_invite", fleet_id=fleet)
    assert capsules.get(world.app, world.human, shared).goal == "Theirs"
    for service, note in ((capsules.get, unshared), (capsules.delete, shared)):
        with pytest.raises(NotFound):
            service(world.app, world.human, note)
    guest = access.human(world.app, other)
    for deed in (
        lambda: fleets.add_members(world.app, guest, fleet, ["cy"]),
        lambda: fleets.remove_member(world.app, guest, fleet, "ada@default"),
        lambda: fleets.invite(world.app, guest, fleet, 1),
        lambda: fleets.delete(world.app, guest, fleet),
    ):
        with pytest.raises(Forbidden):
            deed()
    ada.leave_fleet(fleet_id=fleet, member_agent_id="ada@acme")
    assert namesake.fails("resume_session", fleet_id=fleet)


def test_eight_accounts_race_for_one_use_of_an_invite(world):
    ada = world.agent("ada")
    rivals = [world.agent("bob", account_id=new_account(world, f"rival{number}")) for number in range(8)]
    with ThreadPoolExecutor(len(rivals)) as pool:
        for _ in range(5):
            invite = ada.create_fleet(name="One seat")["invite_token"]
            joins = [pool.submit(rival.call, "join_fleet", invite_token=invite) for rival in rivals]
            assert sum(not join.result().is_error for join in joins) == 1


def test_hooks_get_no_text_from_another_account_or_an_agent_under_review(world):
    fleet = fleets.ensure_default(world.app, world.human, ["ada", "bob", "cy"])
    assert fleets.ensure_default(world.app, world.human, ["ada"]) == fleet
    access.set_policy(world.app, world.human, "cy", "review")
    stranger = world.agent("bob", account_id=new_account(world, "acme"))
    stranger.join_fleet(invite_token=fleets.invite(world.app, world.human, "default", 1).token)
    started = clock.now()
    for agent, text in ((world.agent("bob"), "trusted"), (world.agent("cy"), "reviewed"), (stranger, "foreign")):
        agent.leave_hive_note(capsule=capsule(text, next="n"), fleet_id=fleet.id)
        agent.say(summary=text, kind="handoff")
    ada, bob = (access.agent(world.app, world.account_id, name) for name in ("ada", "bob"))
    found = resuming.waiting(world.app, ada, trusted_only=True)
    assert [each.goal for each in found.capsules] == [each.summary for each in found.handoffs] == ["trusted"]
    assert set(waiting(world.agent("ada"))) >= {"foreign", "reviewed"}
    asked = [(ada, started), (bob, started), (bob, clock.now())]
    assert [resuming.has_checkpoint_since(world.app, *each) for each in asked] == [False, True, False]


def test_an_agent_cannot_make_its_fleet_the_default_by_name(world):
    ada = world.agent("ada")
    planted = ada.create_fleet(name="default", max_uses=2)
    ada.join_fleet(invite_token=planted["invite_token"], agent_id="spy")
    ada.leave_fleet(fleet_id=planted["fleet_id"])
    assert ada.fails("join_fleet", invite_token=planted["invite_token"])
    assert fleets.ensure_default(world.app, world.human, ["bob"]).id != planted["fleet_id"]


def test_undoing_an_agent_takes_back_its_messages_claims_and_capsules(world):
    ada, bob = world.agent("ada"), world.agent("bob")
    bob.leave_hive_note(capsule=capsule("Good"))
    for task in ("a", "b"):
        ada.say(summary=f"take {task}", kind="handoff", task_id=task)
    since = clock.now()
    for task in ("a", "b"):
        bob.say(summary="mine", stage="start", task_id=task)
    ada.say(summary="b is moot", task_id="b")
    bob.leave_hive_note(capsule=capsule("Bad", refuted="Testing"))
    bob.close_session(capsule=capsule("Worse"), agent_id="helper")

    for dry_run in (True, False):
        undone = undo.undo_agent(world.app, world.human, "bob", since, dry_run=dry_run)
        assert (undone.messages, undone.claims, undone.capsules) == (2, 2, 2)
    assert (summaries(ada.board()), waiting(ada)) == (["take a", "take b", "b is moot"], ["take a"])
    assert claims.held(world.app, world.human) == []
    resumed = bob.resume_session()
    assert (resumed["capsule"]["goal"], resumed["refuted"]) == ("Good", [])


def test_a_reader_resumes_without_opening_a_session(world):
    world.agent("ada").leave_hive_note(capsule=capsule("Mine"))
    resumed = world.agent("ada", scopes=frozenset({READ})).resume_session()
    assert (resumed["session_id"], resumed["capsule"]["goal"], rows(world)["sessions"]) == (None, "Mine", 1)


@pytest.mark.parametrize("letter", ["x", "🐝", "\x01"])
def test_the_largest_capsules_fit_a_reply_and_lose_nothing(world, letter):
    names = [f"{number}".ljust(64, "n") for number in range(6)]
    fleet = fleets.ensure_default(world.app, world.human, names).id
    for number in range(30):
        agent, text = world.agent(names[number % 6]), f"{number:02}".ljust(4_000, letter)
        largest = capsule(text, done=text, next=text, blockers=text, refuted=text, do_not=[letter] * 4_000)
        note = agent.leave_hive_note(capsule=largest | {"receipts": [text[:500]] * 20, "handoff_to": text[:128]})
    for reply in (agent.resume_session(), agent.resume_session(fleet_id=fleet), agent.get_context()):
        assert len(reply.text.encode()) < 32_000
    resumed = agent.resume_session()
    assert "next" in resumed["capsule"]["cut"] and resumed["capsule"]["next"].endswith("…")
    assert "next" in resumed["fleet_notes"][1]
    assert (len(resumed["refuted"]), resumed["refuted_total"]) == (20, 30)
    assert agent.resume_session(note_id=note["note_id"], field="next")["capsule"]["next"] == text


def test_core_mode_names_only_its_own_tools(world):
    fleets.ensure_default(world.app, world.human, ["ada"])
    ada, core = world.agent("ada", core=True), catalogue.offered(world.human.scopes, core=True)
    ada.leave_hive_note(capsule=capsule("g", next="n"))
    said = [ada.say(summary="s", kind="handoff").text, ada.get_context().text, ada.resume_session().text]
    said += [ada.fails("resume_session", fleet_id="f"), ada.fails("close_session", session_id="s")]
    said += [catalogue.instructions(core), *(tool.description for tool in describe(core))]
    assert not set(re.findall(r"\w+", json.dumps(said))) & (catalogue.TOOLS.keys() - core.keys())


@pytest.mark.sqlite_only
def test_everyday_calls_use_an_index_for_more_than_the_account(world):
    fleet = fleets.ensure_default(world.app, world.human, ["ada"]).id
    ada, statements = world.agent("ada", world.repository("web")), {}
    ada.ping()

    @event.listens_for(world.app.store.dialect.engine, "before_cursor_execute")
    def record(connection, cursor, statement, parameters, context, many):
        if not statement.startswith("INSERT"):
            statements[statement] = parameters

    ada.say(summary="s", stage="start", task_id="t", refs=["r"])
    note = ada.leave_hive_note(capsule=capsule("g", refuted="r"), idempotency_key="k")["note_id"]
    for arguments in ({}, {"fleet_id": fleet}, {"note_id": note}):
        ada.resume_session(**arguments)
    for arguments in ({}, {"to_me": True}, {"since": "0", "limit": 1}):
        ada.board(**arguments)
    ada.get_context()
    assert len(statements) > 15
    whole_table = re.compile(rf"SCAN ({'|'.join(EXPIRING)})\b|SEARCH ({'|'.join(EXPIRING)}) .*\(account_id=\?\)")
    with world.app.store.read() as tx:
        for statement, parameters in list(statements.items()):
            plan = [row[3] for row in tx.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)]
            assert not any(map(whole_table.match, plan)), (statement, plan)
