"""Whom an `agent_id` names: the credential's own agent, or a persona under it. Never anyone else."""

from alveary.caller import Caller
from alveary.errors import Forbidden
from alveary.services import access
from alveary.services.credentials import refuse_credentials
from alveary.store import accounts
from alveary.store.database import Tx
from alveary.store.together.records import Actor
from alveary.text import quoted


def resolve(tx: Tx, caller: Caller, agent_id: str | None) -> Actor:
    """Both `reviewer` and the resolved `claude-code/reviewer` name the persona."""
    named = (agent_id or "").strip().lower()
    if named in ("", caller.name):
        return acting_as(caller, "")
    refuse_credentials(agent_id)
    agent, slash, persona = named.rpartition("/")
    persona = access.clean_agent_name(persona)
    if agent != caller.name if slash else accounts.agent_named(tx, caller.account_id, persona):
        raise Forbidden(
            f"You are '{caller.name}', and cannot act as the other agent {quoted(named, 130)}. "
            "Leave 'agent_id' out, or give a name of your own choosing."
        )
    return acting_as(caller, persona)


def acting_as(caller: Caller, persona: str) -> Actor:
    if caller.agent_id is None:
        raise Forbidden("Only an agent has sessions, capsules and memberships.")
    return Actor(caller.account_id, caller.agent_id, persona, f"{caller.name}/{persona}" if persona else caller.name)
