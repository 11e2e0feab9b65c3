"""Random calls of the nine tools for working together, against a plain model."""

import itertools
from dataclasses import dataclass

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from alveary.services import access
from alveary.services.together import capsules, fleets
from tests.support.together import capsule, goals, new_account, summaries

WINDOWS = (("ada", "web"), ("ada", "web"), ("ada", "api"), ("bob", "web"))
windows = st.integers(0, len(WINDOWS) - 1)
personas = st.sampled_from([None, None, "helper"])
picks = st.integers(0, 9)
_accounts = itertools.count()


@dataclass
class Note:
    id: str
    goal: str
    author: str
    project: str
    fleets: set
    refuted: str


@dataclass
class Fleet:
    owner: str | None
    members: set


class Together(RuleBasedStateMachine):
    def __init__(self, world, folders):
        super().__init__()
        account = new_account(world, f"run{next(_accounts)}")
        self.app, self.human = world.app, access.human(world.app, account)
        self.agents = [world.agent(name, folders[project], account_id=account) for name, project in WINDOWS]
        self.texts = (f"text {number}" for number in itertools.count())
        self.messages, self.handoffs, self.claims, self.cursors = [], [], {}, {}
        self.fleets, self.invites, self.defaults, self.notes, self.sessions = {}, {}, {}, [], {}

    def name(self, window, persona):
        return WINDOWS[window][0] + (f"/{persona}" if persona else "")

    def pick(self, found, number):
        return list(found)[number % len(found)] if found else None

    def attempt(self, window, allowed, tool, **arguments):
        result = self.agents[window].call(tool, **arguments)
        assert result.is_error != bool(allowed), result.text
        return result if allowed else None

    def is_in(self, name, fleet):
        return fleet is None or name in self.fleets[fleet].members

    @rule(
        window=windows, stage=st.sampled_from([None, "start", "start", "handoff", "done"]), task=st.sampled_from("ab")
    )
    def say(self, window, stage, task):
        text, key = next(self.texts), (WINDOWS[window][1], task)
        free = self.claims.get(key, window) == window
        if self.attempt(window, free or stage != "start", "say", summary=text, stage=stage, task_id=task):
            self.messages.append(text)
            self.handoffs = [each for each in self.handoffs if each[0] != key] + [(key, text)] * (stage == "handoff")
            if stage == "start":
                self.claims[key] = window
            elif stage and free:
                self.claims.pop(key, None)

    @rule(window=windows, limit=st.integers(1, 3))
    def follow_the_board(self, window, limit):
        cursor, seen = self.cursors.get(window, ("0", 0))
        page = self.agents[window].board(since=cursor, limit=limit)
        assert summaries(page) == self.messages[seen : seen + limit]
        assert page["unread"] == len(self.messages[seen + limit :])
        self.cursors[window] = page["cursor"], seen + page["count"]

    @rule(window=windows, persona=personas, uses=st.integers(1, 2))
    def create_fleet(self, window, persona, uses):
        made, name = (
            self.agents[window].create_fleet(name="f", agent_id=persona, max_uses=uses),
            self.name(window, persona),
        )
        self.fleets[made["fleet_id"]] = Fleet(name, {name})
        self.invites[made["invite_token"]] = made["fleet_id"], uses

    @precondition(lambda self: self.fleets)
    @rule(window=windows, persona=personas, pick=picks)
    def join_fleet(self, window, persona, pick):
        token, name = self.pick(self.invites, pick), self.name(window, persona)
        fleet, uses = self.invites[token]
        if self.attempt(window, uses, "join_fleet", invite_token=token, agent_id=persona):
            self.invites[token] = fleet, uses - (not self.is_in(name, fleet))
            self.fleets[fleet].members.add(name)

    def end_invites(self, fleet):
        self.invites |= {token: (fleet, 0) for token, (to, _) in self.invites.items() if to == fleet}

    @precondition(lambda self: self.fleets)
    @rule(window=windows, persona=personas, pick=picks)
    def rotate_invite(self, window, persona, pick):
        fleet = self.pick(self.fleets, pick)
        owns = self.fleets[fleet].owner == self.name(window, persona)
        if made := self.attempt(window, owns, "rotate_fleet_invite", fleet_id=fleet, agent_id=persona):
            self.end_invites(fleet)
            self.invites[made["invite_token"]] = fleet, 1

    @precondition(lambda self: self.fleets)
    @rule(window=windows, persona=personas, pick=picks, other=st.sampled_from([None, "bob", "ada/helper"]))
    def leave_fleet(self, window, persona, pick, other):
        fleet, name = self.pick(self.fleets, pick), self.name(window, persona)
        known, leaver = self.fleets[fleet], other or name
        allowed = {name, leaver} <= known.members and name in (leaver, known.owner)
        if self.attempt(window, allowed, "leave_fleet", fleet_id=fleet, agent_id=persona, member_agent_id=other):
            known.members.remove(leaver)
            if self.defaults.get(leaver) == fleet:
                del self.defaults[leaver]
            if leaver == known.owner:
                known.owner = None
                self.end_invites(fleet)

    @precondition(lambda self: self.fleets)
    @rule(name=st.sampled_from(["ada", "bob"]), pick=picks)
    def human_sets_a_default_fleet(self, name, pick):
        fleet = self.defaults[name] = self.pick(self.fleets, pick)
        fleets.add_members(self.app, self.human, fleet, [name], default=True)
        self.fleets[fleet].members.add(name)

    @rule(window=windows, persona=personas, pick=picks, seal=st.booleans(), refuted=st.sampled_from("xyz"))
    def write_capsule(self, window, persona, pick, seal, refuted):
        fleet, name, goal = self.pick([None, *self.fleets], pick), self.name(window, persona), next(self.texts)
        arguments = {"capsule": capsule(goal, refuted=refuted), "fleet_id": fleet, "agent_id": persona}
        tool = "close_session" if seal else "leave_hive_note"
        if left := self.attempt(window, self.is_in(name, fleet), tool, **arguments):
            reach = {fleet, self.defaults.get(name)} - {None}
            self.notes.insert(0, Note(left["note_id"], goal, name, WINDOWS[window][1], reach, refuted))
            if seal:
                self.sessions[window, persona] = None, self.sessions.get((window, persona), (None, set()))[1]

    @precondition(lambda self: self.notes)
    @rule(pick=picks)
    def human_erases_a_capsule(self, pick):
        capsules.delete(self.app, self.human, self.notes.pop(pick % len(self.notes)).id)

    @rule(window=windows, persona=personas, pick=picks)
    def resume(self, window, persona, pick):
        fleet, name = self.pick([None, *self.fleets], pick), self.name(window, persona)
        found = self.attempt(window, self.is_in(name, fleet), "resume_session", fleet_id=fleet, agent_id=persona)
        if not found:
            return
        live, earlier = self.sessions.get((window, persona), (None, set()))
        others = {each for key, (_, ids) in self.sessions.items() if key != (window, persona) for each in ids}
        assert found["session_id"] == live if live else found["session_id"] not in earlier | others
        self.sessions[window, persona] = found["session_id"], earlier | {found["session_id"]}

        here = [note for note in self.notes if note.project == WINDOWS[window][1]]
        own = [note for note in here if note.author == name]
        shared = [note for note in here if any(self.is_in(name, each) for each in note.fleets)]
        assert goals(filter(None, [found["capsule"], *found["hive_notes"]])) == [note.goal for note in own][:11]
        listed = [note for note in self.notes if fleet in note.fleets] if fleet else shared[:20]
        assert goals(found["fleet_notes"]) == [note.goal for note in listed]
        dead_ends = dict.fromkeys(note.refuted for note in here if note in own + shared)
        assert [each["text"] for each in found["refuted"]] == list(dead_ends)

    @invariant()
    def the_right_handoffs_wait(self):
        shown = [each["excerpt"] for each in self.agents[0].get_context()["waiting"]]
        assert shown == [text for (project, _), text in reversed(self.handoffs) if project == "web"]


def test_the_rules_of_working_together_hold_for_any_sequence_of_calls(world):
    folders = {name: world.repository(name) for name in ("web", "api")}
    run_state_machine_as_test(
        lambda: Together(world, folders), settings=settings(max_examples=25, stateful_step_count=60)
    )
