"""Random calls by several agents and the human, against a plain model of the rules of standing."""

import itertools
from dataclasses import dataclass

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from alveary.errors import AlvearyError, Conflict
from alveary.services import access, forgetting, review, writing

DIRECT, REVIEWED = ("ada", "bob"), "cy"
agents = st.sampled_from([*DIRECT, REVIEWED])
keys = st.sampled_from(["a", "b"])
picks = st.integers(0, 30)
_accounts = itertools.count()


@dataclass(eq=False)
class Entry:
    id: str
    key: str | None
    value: str
    state: str
    authors: set
    was: str | None = None
    by_human: bool = False
    ever_confirmed: bool = False
    target: "Entry | None" = None

    @property
    def live(self):
        return self.state in ("noted", "confirmed")

    @property
    def holds_key(self):
        return self.live or self.state == "withdrawn" or (self.state == "hidden" and self.was == "confirmed")


class Standing(RuleBasedStateMachine):
    def __init__(self, world):
        super().__init__()
        self.app = world.app
        with self.app.store.write(None) as tx:
            account = access.open_account(tx, f"run{next(_accounts)}")
        self.human = access.human(self.app, account.id)
        access.set_policy(self.app, self.human, REVIEWED, "review")
        self.agents = {name: world.agent(name, account_id=account.id) for name in (*DIRECT, REVIEWED)}
        self.entries, self.values, self.shown = [], (f"fact number {number}" for number in itertools.count()), {}
        for key in ("a", "b"):
            writing.remember(
                self.app, self.human, writing.Write(key, "fact: SECRET", vault="private", tags=["t", "SECRET"])
            )

    def call(self, agent, tool, **arguments):
        result = self.agents[agent].call(tool, **arguments)
        assert "SECRET" not in result.text
        return result

    def holder(self, key):
        return next((entry for entry in self.entries if key and entry.key == key and entry.holds_key), None)

    def pick(self, number, *states):
        found = [entry for entry in self.entries if entry.state in states]
        return found[number % len(found)] if found else None

    def retire(self, entry, *, by_human):
        entry.was, entry.by_human = entry.state, by_human
        entry.state = "withdrawn" if entry.state == "confirmed" and not by_human else "forgotten"

    @rule(agent=agents, key=keys, if_absent=st.booleans())
    def remember(self, agent, key, if_absent):
        value, held = next(self.values), self.holder(key)
        result = self.call(agent, "remember_if_absent" if if_absent else "remember", key=key, value=value, tags=["t"])
        if held and held.live and if_absent:
            assert "already exists" in result.sentence
        elif agent == REVIEWED or (held and held.state != "noted"):
            assert result.sentence.startswith("Queued")
            for other in self.entries:
                if (other.state, other.authors, other.key) == ("pending", {agent}, key) and held in (
                    None,
                    other.target,
                ):
                    other.state = "dropped"
            self.entries.append(Entry(result["id"], key, value, "pending", {agent}, target=held))
        elif held:
            assert result.sentence == f"Updated memory '{key}'."
            held.value = value
            held.authors.add(agent)
        else:
            assert result.sentence == f"Stored memory '{key}'."
            self.entries.append(Entry(result["id"], key, value, "noted", {agent}))

    @rule(agent=agents)
    def propose(self, agent):
        value = next(self.values)
        result = self.call(agent, "propose", content=value, tags=["t"])
        self.entries.append(Entry(result["id"], None, value, "pending", {agent}))

    @rule(agent=agents, number=picks)
    def discard(self, agent, number):
        if entry := self.pick(number, "pending", "noted", "confirmed", "rejected"):
            allowed = (entry.state, entry.authors) == ("pending", {agent})
            assert self.call(agent, "manage", action="discard_pending", id=entry.id).is_error != allowed
            entry.state = "dropped" if allowed else entry.state

    @rule(agent=agents, key=keys)
    def forget(self, agent, key):
        held = self.holder(key)
        allowed = bool(held and held.live and agent != REVIEWED)
        assert self.call(agent, "forget", key=key).is_error != allowed
        if allowed:
            self.retire(held, by_human=False)

    @rule(agent=st.sampled_from(DIRECT))
    def forget_all(self, agent):
        notes = [entry for entry in self.entries if entry.state == "noted"]
        result = self.call(agent, "forget_all", tag="t")
        assert result["deleted"] == len(notes)
        assert result["skipped"] == sum(entry.state == "confirmed" for entry in self.entries)
        for note in notes:
            self.retire(note, by_human=False)

    @rule(agent=agents, number=picks)
    def restore(self, agent, number):
        if entry := self.pick(number, "forgotten", "withdrawn", "rejected", "hidden", "pending"):
            allowed = entry.state in ("forgotten", "withdrawn") and not entry.by_human and agent != REVIEWED
            allowed = allowed and self.holder(entry.key) in (None, entry)
            assert self.call(agent, "manage", action="restore", id=entry.id).is_error != allowed
            entry.state = entry.was if allowed else entry.state

    @rule(agent=agents, number=picks)
    def redact(self, agent, number):
        if entry := self.pick(number, "noted", "confirmed"):
            result = self.call(agent, "redact_memory", key=entry.id)
            editors = {name for edit in self.edits_of(entry) for name in edit.authors}
            if agent == REVIEWED:
                assert result.is_error
            elif not entry.ever_confirmed and entry.authors | editors == {agent}:
                assert result.sentence.startswith("Redacted")
                self.erase(entry)
            else:
                assert result.sentence.startswith("Queued")
                entry.was, entry.state = entry.state, "hidden"

    def edits_of(self, entry):
        return [edit for edit in self.entries if edit.target is entry and edit.state != "dropped"]

    def erase(self, entry):
        entry.state = "redacted"
        for edit in self.edits_of(entry):
            edit.state = "dropped"

    @rule(key=keys)
    def human_writes(self, key):
        value, held = next(self.values), self.holder(key)
        write = writing.Write(key, value, tags=["t"], vault="current")
        if held and held.state == "hidden":
            with pytest.raises(Conflict, match="asked to erase"):
                writing.remember(self.app, self.human, write)
            return
        memory = writing.remember(self.app, self.human, write).memory
        if held is None:
            self.entries.append(held := Entry(memory.id, key, value, "confirmed", set()))
        held.value, held.state, held.ever_confirmed = value, "confirmed", True

    @rule(number=picks)
    def human_forgets(self, number):
        if entry := self.pick(number, "noted", "confirmed"):
            forgetting.forget(self.app, self.human, entry.id)
            self.retire(entry, by_human=True)

    def view(self, entry):
        """What a decision on the entry covers."""
        held = self.holder(entry.key) if entry.state == "pending" else None
        return entry.state, entry.value, held and (held.id, held.value, held.live)

    @rule(number=picks)
    def human_looks(self, number):
        if entry := self.pick(number, "pending", "noted"):
            self.shown[entry] = review.item(self.app, self.human, entry.id).ref, self.view(entry)

    @precondition(lambda self: self.shown)
    @rule()
    def human_approves_what_they_saw_earlier(self):
        entry, (ref, seen) = self.shown.popitem()
        try:
            review.approve(self.app, self.human, [ref])
        except AlvearyError:
            assert self.view(entry) != seen or self.awaits_erasure(entry)
        else:
            assert self.view(entry) == seen
            self.approved(entry)

    @rule(number=picks, yes=st.booleans())
    def human_decides(self, number, yes):
        if entry := self.pick(number, "pending", "noted", "withdrawn", "hidden"):
            ref = review.item(self.app, self.human, entry.id).ref
            if yes and self.awaits_erasure(entry):
                with pytest.raises(Conflict, match="asked to erase"):
                    review.approve(self.app, self.human, [ref])
                return
            (review.approve if yes else review.reject)(self.app, self.human, [ref])
            (self.approved if yes else self.rejected)(entry)

    def awaits_erasure(self, edit):
        held = self.holder(edit.key)
        return edit.state == "pending" and held is not None and held.state == "hidden"

    def approved(self, entry):
        held = self.holder(entry.key)
        if entry.state == "hidden":
            self.erase(entry)
        elif entry.state == "withdrawn":
            entry.state, entry.by_human = "forgotten", True
        elif entry.state == "pending" and held:
            entry.state, entry.target = "merged", held
            held.value, held.state, held.ever_confirmed = entry.value, "confirmed", True
        else:
            entry.state, entry.ever_confirmed, entry.target = "confirmed", True, None

    def rejected(self, entry):
        if entry.state in ("pending", "noted"):
            entry.state = "rejected"
        elif self.holder(entry.key) in (None, entry):
            entry.state = entry.was
        else:
            entry.state, entry.by_human = "forgotten", True

    @rule(agent=agents)
    def searches_show_the_same(self, agent):
        live = {entry.id: entry.state for entry in self.entries if entry.live}
        found = self.call(agent, "search_memories", query="fact number", top_k=50)["items"]
        assert {item["memory_id"]: "confirmed" if item["confirmed"] else "noted" for item in found} == live
        confirmed = self.call(agent, "recall", query="fact number", limit=50)["results"]
        assert {hit["id"] for hit in confirmed} == {name for name, state in live.items() if state == "confirmed"}
        self.call(agent, "get_context")
        self.call(agent, "list_tags")

    @invariant()
    def the_store_matches_the_model(self):
        listed = self.call("ada", "list_memories")["items"]
        assert {item["id"]: (item["value"], item["confirmed"]) for item in listed} == {
            entry.id: (entry.value, entry.state == "confirmed") for entry in self.entries if entry.live
        }
        waiting = review.inbox(self.app, self.human, review.WAITING, limit=100)
        assert {item.entry.id: item.entry.state for item in waiting} == {
            entry.id: entry.state for entry in self.entries if entry.state in review.WAITING.states
        }


def test_the_rules_of_standing_hold_for_any_sequence_of_calls(world):
    run_state_machine_as_test(lambda: Standing(world), settings=settings(max_examples=30, stateful_step_count=40))
