"""Taking work up again: what a resume returns, and what waits for an agent that starts."""

from collections.abc import Iterable
from dataclasses import dataclass

from alveary import clock
from alveary.caller import HUMAN, WRITE, Caller
from alveary.errors import NotFound
from alveary.services.app import App
from alveary.services.together import membership, personas, sessions
from alveary.store import accounts
from alveary.store.database import Tx
from alveary.store.together import board, capsules
from alveary.store.together.records import Actor, Capsule, DeadEnd, Message
from alveary.text import quoted

LOOKBACK_DAYS = 30

_OWN_MOST = 10
_SHARED_MOST = 20
_FLEET_MOST = 100
_DEAD_ENDS_MOST = 20
_WAITING_MOST = 5


@dataclass(frozen=True)
class Resume:
    actor: Actor
    session_id: str | None
    capsule: Capsule | None
    others: list[Capsule]
    shared: list[Capsule]
    more_shared: bool
    dead_ends: list[DeadEnd]
    dead_end_total: int


@dataclass(frozen=True)
class Waiting:
    """Each list is newest first."""

    capsules: list[Capsule]
    """The agent's own and its fleets', each with a next step."""
    of_personas: list[Capsule]
    handoffs: list[Message]


def resume(app: App, caller: Caller, agent_id: str | None, fleet_id: str | None, lookback_days: int) -> Resume:
    with app.store.read() as tx:
        actor = personas.resolve(tx, caller, agent_id)
        own = _recent(capsules.own(tx, actor, caller.workspace, _OWN_MOST + 1), lookback_days)
        if fleet_id:
            most = _FLEET_MOST
            shared = capsules.of_fleet(tx, caller.account_id, membership.joined(tx, actor, fleet_id).id, most + 1)
        else:
            most = _SHARED_MOST
            shared = capsules.shared(tx, actor, caller.workspace, most + 1)
        dead_ends, total = capsules.refuted(tx, actor, caller.project, _DEAD_ENDS_MOST)
        session = sessions.live(tx, caller, actor)
    if session is None and WRITE in caller.scopes:
        session = sessions.open_session(app, caller, actor)
    chosen, shared = _closest(own, caller), _recent(shared, lookback_days)
    others = [capsule for capsule in own if capsule is not chosen][:_OWN_MOST]
    return Resume(
        actor, session.id if session else None, chosen, others, shared[:most], len(shared) > most, dead_ends, total
    )


def look_up(app: App, caller: Caller, agent_id: str | None, note_id: str) -> Capsule:
    """One capsule of the caller's own, or of one of its fleets, from any project."""
    with app.store.read() as tx:
        if found := capsules.visible(tx, personas.resolve(tx, caller, agent_id), note_id):
            return found
    raise NotFound(f"You can see no capsule {quoted(note_id, 40)}.")


def waiting(app: App, caller: Caller, *, trusted_only: bool = False) -> Waiting:
    """With `trusted_only`, nothing from another account, or from an agent that is under review or revoked."""
    actor = personas.acting_as(caller, "")
    with app.store.read() as tx:
        nearby = _recent(capsules.nearby(tx, actor, caller.workspace, _SHARED_MOST), LOOKBACK_DAYS)
        handoffs = board.waiting(tx, caller.account_id, caller.project, caller.name, _SHARED_MOST)
        if trusted_only:
            trusted = trusted_agents(tx, caller)
            nearby = [capsule for capsule in nearby if capsule.agent_id in trusted]
            handoffs = [message for message in handoffs if message.author in (HUMAN, *trusted.values())]
    of_personas = [capsule for capsule in nearby if capsule.agent_id == actor.agent_id and capsule.persona]
    rest = [capsule for capsule in nearby if capsule not in of_personas]
    own = _closest([capsule for capsule in rest if capsule.is_by(actor)], caller)
    # Work in one folder is one thread, so a later capsule from there, by anyone, overtakes the earlier ones.
    heads = {(capsule.account_id, capsule.project, capsule.worktree): capsule for capsule in reversed(rest)}.values()
    return Waiting(
        _unfinished(capsule for capsule in heads if capsule is own or not capsule.is_by(actor)),
        _unfinished({capsule.persona: capsule for capsule in reversed(of_personas)}.values()),
        handoffs[:_WAITING_MOST],
    )


def has_checkpoint_since(app: App, caller: Caller, since: int) -> bool:
    """Whether the agent, or a persona of it, has written any capsule since then."""
    with app.store.read() as tx:
        return capsules.count_since(tx, personas.acting_as(caller, "").agent_id, since) > 0


def trusted_agents(tx: Tx, caller: Caller) -> dict[int, str]:
    """By id, the agents whose text may be shown to another agent unasked."""
    agents = accounts.all_agents(tx, caller.account_id)
    return {agent.id: agent.name for agent in agents if agent.policy == "direct" and not agent.revoked_at}


def _recent(found: list[Capsule], days: int) -> list[Capsule]:
    oldest = clock.now() - days * clock.DAY
    return [capsule for capsule in found if capsule.created_at >= oldest]


def _closest(own: list[Capsule], caller: Caller) -> Capsule | None:
    """The latest of this worktree, else of this branch, else of this project, else of none."""
    here = caller.workspace
    if here is None:
        return next(iter(own), None)

    def nearness(capsule: Capsule) -> tuple[int, int]:
        if capsule.project != here.project:
            return 0, capsule.pk
        if here.worktree and capsule.worktree == here.worktree:
            return 3, capsule.pk
        return 2 if here.branch and capsule.branch == here.branch else 1, capsule.pk

    return max(own, key=nearness, default=None)


def _unfinished(found: Iterable[Capsule]) -> list[Capsule]:
    return sorted((capsule for capsule in found if "next" in capsule.body), key=lambda each: -each.pk)[:_WAITING_MOST]
