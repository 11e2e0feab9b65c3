"""Fleets as the human governs them, with no token passing through a chat. A fleet is given by its id or its name."""

from collections.abc import Iterable
from dataclasses import dataclass

from alveary.caller import HUMAN, Caller
from alveary.errors import Conflict, Forbidden, InvalidInput, NotFound
from alveary.services import access
from alveary.services.app import App
from alveary.services.together import membership
from alveary.store import accounts, activity
from alveary.store.database import Tx
from alveary.store.together import fleets
from alveary.store.together.records import Actor, Fleet, Member
from alveary.text import quoted

DEFAULT_NAME = "default"


@dataclass(frozen=True)
class Roll:
    fleet: Fleet
    members: list[Member]


def listing(app: App, caller: Caller) -> list[Roll]:
    """The account's fleets and those that its agents have joined, oldest first."""
    caller.require_human()
    with app.store.read() as tx:
        rolls = {fleet.id: Roll(fleet, []) for fleet in fleets.of_account(tx, caller.account_id)}
        for member in fleets.members_of(tx, caller.account_id, list(rolls)):
            rolls[member.fleet_id].members.append(member)
    return list(rolls.values())


def create(app: App, caller: Caller, name: str) -> Fleet:
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        if _made_by_human(tx, caller, name):
            raise Conflict(f"You have a fleet {quoted(name)} already.")
        return membership.found_fleet(tx, caller, name, HUMAN)


def delete(app: App, caller: Caller, ref: str) -> Fleet:
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        fleet = _ours(caller, find(tx, caller, ref))
        fleets.remove(tx, fleet)
        membership.log(tx, caller, "deleted fleet", fleet)
    return fleet


def add_members(app: App, caller: Caller, ref: str, names: Iterable[str], *, default: bool = False) -> Fleet:
    """An agent that has not connected yet is registered. With `default`, all its capsules reach the fleet."""
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        fleet = find(tx, caller, ref)
        for name in names:
            _admit(tx, caller, fleet, name, default=default)
    return fleet


def remove_member(app: App, caller: Caller, ref: str, name: str) -> Member:
    """Any member of the account's own fleet, or one's own agent from any fleet."""
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        fleet = find(tx, caller, ref)
        member = membership.find_member(tx, caller, fleet, name.strip().lower())
        membership.dismiss(
            tx, caller, fleet if member.account_id == caller.account_id else _ours(caller, fleet), member
        )
    return member


def clear_default(app: App, caller: Caller, name: str) -> None:
    """The agent stays a member."""
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        agent = access.known_agent(tx, caller, name)
        accounts.update_agent(tx, agent.id, default_fleet_id=None)
        activity.log(tx, caller.account_id, caller.name, "cleared default fleet", detail=agent.name)


def ensure_default(app: App, caller: Caller, names: Iterable[str]) -> Fleet:
    """Put each agent that has no default fleet into the human's own `default`. Safe to repeat."""
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        fleet = _made_by_human(tx, caller, DEFAULT_NAME) or membership.found_fleet(tx, caller, DEFAULT_NAME, HUMAN)
        for name in names:
            if not access.register(tx, caller.account_id, access.clean_agent_name(name)).default_fleet_id:
                _admit(tx, caller, fleet, name, default=True)
    return fleet


def invite(app: App, caller: Caller, ref: str, max_uses: int) -> membership.Invite:
    """For an agent of another account."""
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        fleet = _ours(caller, find(tx, caller, ref))
        membership.log(tx, caller, "made invite", fleet)
        return membership.issue_invite(tx, fleet, max_uses)


def find(tx: Tx, caller: Caller, ref: str) -> Fleet:
    """The human's own fleet wins over one that an agent gave the same name."""
    every = fleets.of_account(tx, caller.account_id)
    if exact := next((fleet for fleet in every if fleet.id == ref), None) or _made_by_human(tx, caller, ref):
        return exact
    named = [fleet for fleet in every if fleet.name == ref.strip()]
    if not named:
        raise NotFound(f"There is no fleet {quoted(ref, 128)}.")
    if len(named) > 1:
        raise InvalidInput(f"Several fleets have that name. Use an id: {', '.join(fleet.id for fleet in named)}.")
    return named[0]


def _made_by_human(tx: Tx, caller: Caller, name: str) -> Fleet | None:
    wanted = (caller.account_id, HUMAN, name.strip())
    every = fleets.of_account(tx, caller.account_id)
    return next((fleet for fleet in every if (fleet.account_id, fleet.owner, fleet.name) == wanted), None)


def _ours(caller: Caller, fleet: Fleet) -> Fleet:
    if fleet.account_id != caller.account_id:
        raise Forbidden(f"The fleet {quoted(fleet.name)} belongs to another account, which decides that.")
    return fleet


def _admit(tx: Tx, caller: Caller, fleet: Fleet, name: str, *, default: bool) -> None:
    agent_name, slash, persona = name.partition("/")
    agent = access.register(tx, caller.account_id, access.clean_agent_name(agent_name))
    persona = access.clean_agent_name(persona) if slash else ""
    if persona and default:
        raise InvalidInput("Only an agent can have a default fleet, and not a persona.")
    actor = Actor(caller.account_id, agent.id, persona, f"{agent.name}{slash}{persona}")
    if not fleets.joined(tx, actor, fleet.id):
        fleets.add_member(tx, _ours(caller, fleet), actor)
        membership.log(tx, caller, "added to fleet", fleet, actor.name)
    if default and agent.default_fleet_id != fleet.id:
        accounts.update_agent(tx, agent.id, default_fleet_id=fleet.id)
        membership.log(tx, caller, "set default fleet", fleet, actor.name)
