"""Task claims: one window of one agent holds a task of a project at a time."""

from alveary import clock
from alveary.caller import Caller
from alveary.errors import Conflict, InvalidInput, NotFound
from alveary.services.app import App
from alveary.store import activity
from alveary.store.database import Tx
from alveary.store.together import claims
from alveary.store.together.records import Claim, Message
from alveary.text import quoted

_LIFE = 2 * clock.HOUR


def follow_stage(tx: Tx, caller: Caller, message: Message) -> list[str]:
    """`start` takes or renews the claim, and the holder's other stages end it. Returns remarks for the sender."""
    if not message.task_id:
        return ["Nothing was claimed, since the message names no task."] if message.stage == "start" else []
    claim = claims.on_task(tx, caller.account_id, message.project, message.task_id) if message.stage else None
    if claim and (claim.holder, claim.window_id) != (caller.name, caller.window):
        holder = f"'{claim.holder}'{' in another window' if claim.holder == caller.name else ''}"
        taken = f"The task {quoted(claim.task_id)} is held by {holder} until {clock.iso(claim.expires_at)}."
        if message.stage == "start":
            raise Conflict(f"Conflict: {taken} Nothing was posted; take another task.")
        return [f"{taken} This message does not release it."]
    if message.stage == "start":
        since = claim.created_at if claim else message.created_at
        claim = Claim(message.project, message.task_id, caller.name, caller.window, since, message.created_at + _LIFE)
        claims.put(tx, caller.account_id, claim)
        return [f"You hold the task until {clock.iso(claim.expires_at)}. Another start renews that."]
    if claim:
        claims.remove(tx, caller.account_id, claim)
    return []


def held(app: App, caller: Caller) -> list[Claim]:
    """Oldest first, in every project."""
    with app.store.read() as tx:
        return claims.held(tx, caller.account_id)


def release(app: App, caller: Caller, task_id: str, project: str | None = None) -> Claim:
    """`project` is needed only if several have a task of this id. An empty one means no project."""
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        every = claims.held(tx, caller.account_id)
        found = [claim for claim in every if claim.task_id == task_id and project in (None, claim.project)]
        if not found:
            raise NotFound(f"Nobody holds a task {quoted(task_id)}.")
        if len(found) > 1:
            projects = ", ".join(quoted(claim.project) for claim in found)
            raise InvalidInput(f"Several projects have a task {quoted(task_id)}. Name one of: {projects}.")
        claims.remove(tx, caller.account_id, found[0])
        activity.log(tx, caller.account_id, caller.name, "released claim", detail=found[0].holder)
    return found[0]


def take_back(tx: Tx, account_id: int, holder: str, since: int, *, dry_run: bool) -> int:
    """End the claims that the holder took since then."""
    taken = [claim for claim in claims.held(tx, account_id) if claim.holder == holder and claim.created_at >= since]
    for claim in () if dry_run else taken:
        claims.remove(tx, account_id, claim)
    return len(taken)
