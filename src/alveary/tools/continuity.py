"""Tools that carry work from one conversation, or one agent, to the next."""

from typing import Annotated, Any

from alveary import clock, limits, services
from alveary.caller import READ, WRITE
from alveary.errors import InvalidInput
from alveary.store.together.records import LONG_FIELDS
from alveary.tools import capsule_rendering
from alveary.tools.definition import Call, Json, Reply, tool

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_CAPSULE_SCHEMA = {
    "properties": {
        "version": {"type": "string", "enum": ["1"]},
        **dict.fromkeys(("goal", "done", "next"), _TEXT),
        **dict.fromkeys(("blockers", "refuted", "do_not", "receipts"), _TEXTS),
        "handoff_to": _TEXT,
        "ttl_days": {"type": "integer"},
    },
    "required": ["version"],
}

MaxUses = Annotated[int, "Default 1"]


@tool(READ, read_only=False, core=True)
def resume_session(
    call: Call,
    agent_id: Annotated[str | None, "Only to act as a persona, such as reviewer"] = None,
    fleet_id: Annotated[str | None, "That fleet's notes from all projects"] = None,
    lookback_days: Annotated[int, "Default 30"] = 30,
    note_id: Annotated[str | None, "Read just this capsule"] = None,
    field: Annotated[str | None, "With note_id: just this field"] = None,
) -> Reply:
    """Take up earlier work in this project: your latest capsule, other agents' in fleet_notes, and known dead ends.
    If capsule is null, fleet_notes may still hold work. For facts, use `search_memories`."""
    if field and not (note_id and field in LONG_FIELDS):
        raise InvalidInput(f"'field' needs 'note_id', and must be one of: {', '.join(LONG_FIELDS)}.")
    if note_id:
        capsule = services.together.resuming.look_up(call.app, call.caller, agent_id, note_id)
        return Reply.of(capsule_rendering.one_capsule(capsule, field))
    days = limits.clamp(lookback_days, limits.CAPSULE_DAYS)
    found = services.together.resuming.resume(call.app, call.caller, agent_id, fleet_id, days)
    return Reply.of(capsule_rendering.resumed(found, whole_fleet=bool(fleet_id)))


@tool(WRITE, core=True)
def leave_hive_note(
    call: Call,
    capsule: Annotated[dict[str, Any], _CAPSULE_SCHEMA],
    session_id: str | None = None,
    fleet_id: Annotated[str | None, "Share with this fleet"] = None,
    idempotency_key: str | None = None,
    agent_id: str | None = None,
) -> Reply:
    """Checkpoint work in progress, so that a crash loses nothing. Write each capsule whole, for an agent that saw none
    of this; refuted lists what you tried that failed. When you stop, use `close_session`."""
    address = services.together.sessions.Address(agent_id, session_id, fleet_id)
    left = services.together.sessions.checkpoint(call.app, call.caller, capsule, address, idempotency_key)
    return Reply.of({"note_id": left.id, "agent_id": left.author})


@tool(WRITE, core=True)
def close_session(
    call: Call,
    session_id: str | None = None,
    capsule: Annotated[dict[str, Any] | None, _CAPSULE_SCHEMA] = None,
    fleet_id: str | None = None,
    agent_id: str | None = None,
) -> Reply:
    """When you stop, seal a capsule for whoever comes next. Leave next out if the work is finished. In the middle of
    work, use `leave_hive_note`."""
    address = services.together.sessions.Address(agent_id, session_id, fleet_id)
    closing = services.together.sessions.close(call.app, call.caller, capsule, address)
    reply = {"status": "already_closed" if closing.already else "closed", "agent_id": closing.actor.name}
    if closing.sealed:
        reply["note_id"] = closing.sealed.id
    if closing.capsule_refused:
        reply["note"] = "This capsule was not stored. To store it, call again without 'session_id'."
    return Reply.of(reply)


@tool(WRITE)
def create_fleet(
    call: Call, name: str, owner_agent_id: str | None = None, max_uses: MaxUses = 1, agent_id: str | None = None
) -> Reply:
    """Start a group whose members read the capsules left with its fleet_id. The invite is shown once and lasts 7 days:
    hand it over directly, never in a memory or message. To just talk, use `say`."""
    if owner_agent_id and agent_id and owner_agent_id != agent_id:
        raise InvalidInput("'owner_agent_id' and 'agent_id' both name the owner. Give only one.")
    invite = services.together.membership.create(call.app, call.caller, name, owner_agent_id or agent_id, max_uses)
    return Reply.of(_invitation(invite) | {"name": invite.fleet.name})


@tool(WRITE)
def join_fleet(call: Call, invite_token: str, agent_id: str | None = None) -> Reply:
    """Join a fleet with an invite. Then read its notes with `resume_session`."""
    fleet, actor = services.together.membership.join(call.app, call.caller, invite_token, agent_id)
    return Reply.of({"fleet_id": fleet.id, "name": fleet.name, "agent_id": actor.name})


@tool(WRITE)
def rotate_fleet_invite(call: Call, fleet_id: str, max_uses: MaxUses = 1, agent_id: str | None = None) -> Reply:
    """As a fleet's owner, make a new invite. Earlier ones stop working; members stay. To remove one, use
    `leave_fleet`."""
    return Reply.of(
        _invitation(services.together.membership.rotate(call.app, call.caller, fleet_id, agent_id, max_uses))
    )


@tool(WRITE, destructive=True)
def leave_fleet(call: Call, fleet_id: str, member_agent_id: str | None = None, agent_id: str | None = None) -> Reply:
    """Leave a fleet, or as its owner remove member_agent_id. Access ends at once; notes already left stay."""
    member, actor = services.together.membership.leave(call.app, call.caller, fleet_id, agent_id, member_agent_id)
    status = "left" if member.name == actor.name else "removed"
    return Reply.of({"status": status, "fleet_id": fleet_id, "member_agent_id": member.name, "agent_id": actor.name})


def _invitation(invite: "services.together.membership.Invite") -> Json:
    reply: Json = {"fleet_id": invite.fleet.id, "invite_token": invite.token, "max_uses": invite.uses}
    return reply | {"expires": clock.iso(invite.expires_at), "agent_id": invite.fleet.owner}
