"""Fleets as agents know them: made, joined by invite and left. An outsider cannot learn that one exists."""

from dataclasses import dataclass

from alveary import clock, limits
from alveary.caller import Caller
from alveary.errors import Forbidden, InvalidInput, NotFound
from alveary.services.app import App
from alveary.services.credentials import refuse_credentials
from alveary.services.together import personas
from alveary.store import activity
from alveary.store.database import Tx
from alveary.store.together import fleets
from alveary.store.together.records import Actor, Fleet, Member
from alveary.text import check_text, quoted
from alveary.tokens import fingerprint, new_id, new_secret

_INVITE_LIFE = 7 * clock.DAY
_MOST_USES = 1_000
_NAMES_SHOWN = 50


@dataclass(frozen=True)
class Invite:
    fleet: Fleet
    token: str
    uses: int
    expires_at: int


def create(app: App, caller: Caller, name: str, agent_id: str | None, max_uses: int) -> Invite:
    caller.require_direct()
    with app.store.write(caller.account_id) as tx:
        actor = personas.resolve(tx, caller, agent_id)
        fleet = found_fleet(tx, caller, name, actor.name)
        fleets.add_member(tx, fleet, actor)
        return issue_invite(tx, fleet, max_uses)


def join(app: App, caller: Caller, token: str, agent_id: str | None) -> tuple[Fleet, Actor]:
    """A member that joins again spends no use of the invite."""
    caller.require_direct()
    digest = fingerprint(token.strip())
    with app.store.write(caller.account_id) as tx:
        actor = personas.resolve(tx, caller, agent_id)
        fleet = fleets.invited_to(tx, digest)
        if fleet and fleets.joined(tx, actor, fleet.id):
            return fleet, actor
        if fleet is None or not fleets.use_invite(tx, digest):
            raise NotFound("That invite is unknown, used up, replaced or expired. Ask the fleet's owner for a new one.")
        fleets.add_member(tx, fleet, actor)
        log(tx, caller, "joined fleet", fleet, actor.name)
    return fleet, actor


def rotate(app: App, caller: Caller, fleet_id: str, agent_id: str | None, max_uses: int) -> Invite:
    caller.require_direct()
    with app.store.write(caller.account_id) as tx:
        actor = personas.resolve(tx, caller, agent_id)
        fleet = joined(tx, actor, fleet_id)
        _require_owner(fleet, actor, "make an invite")
        log(tx, caller, "made invite", fleet)
        return issue_invite(tx, fleet, max_uses)


def leave(app: App, caller: Caller, fleet_id: str, agent_id: str | None, other: str | None) -> tuple[Member, Actor]:
    """Leave the fleet, or as its owner remove another member."""
    caller.require_direct()
    with app.store.write(caller.account_id) as tx:
        actor = personas.resolve(tx, caller, agent_id)
        fleet = joined(tx, actor, fleet_id)
        named = (other or actor.name).strip().lower()
        member = find_member(tx, caller, fleet, named, f"{caller.name}/{named}")
        if member.name != actor.name:
            _require_owner(fleet, actor, "remove another member")
        dismiss(tx, caller, fleet, member)
    return member, actor


def joined(tx: Tx, actor: Actor, fleet_id: str) -> Fleet:
    if fleet := fleets.joined(tx, actor, fleet_id):
        return fleet
    raise NotFound(f"'{actor.name}' is in no fleet with that id. Check 'fleet_id', and the 'agent_id' that joined.")


def found_fleet(tx: Tx, caller: Caller, name: str, owner: str) -> Fleet:
    check_text("The fleet's name", name, limits.LABEL_CHARS)
    if not name.strip():
        raise InvalidInput("The fleet's name is blank.")
    refuse_credentials(name)
    fleet = Fleet(new_id("fleet"), caller.account_id, name.strip(), owner, clock.now())
    fleets.add(tx, fleet)
    log(tx, caller, "created fleet", fleet)
    return fleet


def issue_invite(tx: Tx, fleet: Fleet, max_uses: int) -> Invite:
    """Earlier invites stop working."""
    invite = Invite(fleet, new_secret("invite"), limits.clamp(max_uses, _MOST_USES), clock.now() + _INVITE_LIFE)
    fleets.remove_invites(tx, fleet)
    fleets.add_invite(tx, fleet, fingerprint(invite.token), invite.uses, invite.expires_at)
    return invite


def find_member(tx: Tx, caller: Caller, fleet: Fleet, *spellings: str) -> Member:
    members = {member.name: member for member in fleets.members_of(tx, caller.account_id, [fleet.id])}
    for name in spellings:
        if name in members:
            return members[name]
    names = ", ".join(list(members)[:_NAMES_SHOWN]) or "none"
    raise NotFound(f"The fleet has no member {quoted(spellings[0], 200)}. Its members are: {names}.")


def dismiss(tx: Tx, caller: Caller, fleet: Fleet, member: Member) -> None:
    """The member's capsules stay in the fleet."""
    fleets.remove_member(tx, member)
    if member.account_id == fleet.account_id and member.name == fleet.owner:
        fleets.disown(tx, fleet)
        fleets.remove_invites(tx, fleet)
    log(tx, caller, "removed from fleet", fleet, member.name)


def log(tx: Tx, caller: Caller, action: str, fleet: Fleet, member: str | None = None) -> None:
    activity.log(tx, caller.account_id, caller.name, action, detail=f"{fleet.name}: {member}" if member else fleet.name)


def _require_owner(fleet: Fleet, actor: Actor, deed: str) -> None:
    if (fleet.account_id, fleet.owner) != (actor.account_id, actor.name):
        raise Forbidden(f"Only the fleet's owner can {deed}, and '{actor.name}' is not its owner.")
