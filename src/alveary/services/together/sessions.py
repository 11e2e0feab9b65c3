"""Sessions, and the capsules that agents write in them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from alveary import clock, limits
from alveary.caller import Caller
from alveary.errors import Conflict, InvalidInput, NotFound
from alveary.project import Workspace
from alveary.services.app import App
from alveary.services.together import capsule_format, membership, personas
from alveary.store import activity
from alveary.store.database import Tx
from alveary.store.together import capsules, fleets, sessions
from alveary.store.together.records import Actor, Capsule, Session
from alveary.text import check_text, quoted
from alveary.tokens import fingerprint, new_id


@dataclass(frozen=True)
class Address:
    """Who writes, in which session, and for which fleet. Each has a default."""

    agent_id: str | None = None
    session_id: str | None = None
    fleet_id: str | None = None


@dataclass(frozen=True)
class Closing:
    actor: Actor
    already: bool
    sealed: Capsule | None = None
    capsule_refused: bool = False
    """The session was closed before, with another capsule or none."""


def checkpoint(
    app: App, caller: Caller, given: Mapping[str, Any], address: Address, idempotency_key: str | None = None
) -> Capsule:
    check_text("'idempotency_key'", idempotency_key or "", limits.KEY_CHARS)
    body = capsule_format.clean(given)
    retry_key = fingerprint(idempotency_key) if idempotency_key else None
    with app.store.write(caller.account_id) as tx:
        actor, session = _addressed(tx, caller, address)
        if retry_key and (first := capsules.retried(tx, actor, retry_key)):
            if first.digest != _digest(body, address):
                raise Conflict("Conflict: that idempotency_key was used for another capsule. Use a new one.")
            return first
        if session and session.closed and address.session_id:
            raise InvalidInput("That session is closed. Leave 'session_id' out to write in a new one.")
        if session and not session.closed:
            sessions.keep_alive(tx, session)
        else:
            sessions.add(tx, caller, actor)
        return _store(tx, caller, actor, body, address, sealed=False, retry_key=retry_key)


def close(app: App, caller: Caller, given: Mapping[str, Any] | None, address: Address) -> Closing:
    body = capsule_format.clean(given) if given else None
    digest = _digest(body, address) if body else None
    with app.store.write(caller.account_id) as tx:
        actor, session = _addressed(tx, caller, address)
        if session is None or session.closed:
            # The same capsule again is a retry. Another, with no session named, is new work.
            nothing_new = digest is None or (session is not None and session.sealed_digest == digest)
            if nothing_new or address.session_id:
                return Closing(actor, already=True, capsule_refused=not nothing_new)
            session = sessions.add(tx, caller, actor)
        sessions.close(tx, session, digest)
        return Closing(actor, False, _store(tx, caller, actor, body, address, sealed=True) if body else None)


def live(tx: Tx, caller: Caller, actor: Actor) -> Session | None:
    session = sessions.latest(tx, caller, actor)
    return session if session and not session.closed else None


def open_session(app: App, caller: Caller, actor: Actor) -> Session:
    with app.store.write(caller.account_id) as tx:
        return live(tx, caller, actor) or sessions.add(tx, caller, actor)


def _addressed(tx: Tx, caller: Caller, address: Address) -> tuple[Actor, Session | None]:
    """A session that is named says which persona writes."""
    actor = personas.resolve(tx, caller, address.agent_id)
    if address.session_id is None:
        return actor, sessions.latest(tx, caller, actor)
    session = sessions.by_id(tx, caller, address.session_id)
    if session is None:
        raise NotFound(f"You have no session {quoted(address.session_id, 40)}. Leave 'session_id' out to use your own.")
    opener = personas.acting_as(caller, session.persona)
    if address.agent_id and opener != actor:
        raise InvalidInput(f"That session belongs to '{opener.name}', not to '{actor.name}'. Leave 'session_id' out.")
    return opener, session


def _store(
    tx: Tx,
    caller: Caller,
    actor: Actor,
    body: dict[str, Any],
    address: Address,
    *,
    sealed: bool,
    retry_key: str | None = None,
) -> Capsule:
    fleet_ids = {membership.joined(tx, actor, address.fleet_id).id} if address.fleet_id else set()
    if caller.default_fleet_id and not actor.persona and fleets.joined(tx, actor, caller.default_fleet_id):
        fleet_ids.add(caller.default_fleet_id)
    workspace, now = caller.workspace or Workspace(""), clock.now()
    capsule = Capsule(
        pk=0,
        id=new_id("note"),
        account_id=actor.account_id,
        agent_id=actor.agent_id,
        persona=actor.persona,
        author=actor.name,
        project=workspace.project,
        worktree=workspace.worktree,
        branch=workspace.branch,
        sealed=sealed,
        digest=_digest(body, address),
        created_at=now,
        expires_at=now + body["ttl_days"] * clock.DAY,
        body=body,
    )
    activity.log(tx, caller.account_id, caller.name, "sealed capsule" if sealed else "left capsule", detail=capsule.id)
    return capsules.add(tx, actor, capsule, fleet_ids, retry_key)


def _digest(body: dict[str, Any], address: Address) -> str:
    return fingerprint(json.dumps([body, address.fleet_id]))
