"""The board: one stream of short-lived messages an account."""

import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from alveary import clock, limits
from alveary.caller import HUMAN, Caller
from alveary.errors import InvalidInput, NotFound
from alveary.services import validation
from alveary.services.app import App
from alveary.services.credentials import refuse_credentials
from alveary.services.together import claims
from alveary.store import accounts, activity
from alveary.store.records import Agent
from alveary.store.together import board
from alveary.store.together.records import Kind, Message, Stage
from alveary.text import check_text, quoted
from alveary.tokens import new_id

_TTL_SECONDS = range(60, 2_592_001)
_EVERYONE = ("", "*", "all")
_CANCEL_CHECK_SECONDS = 0.5


@dataclass(frozen=True)
class Post:
    summary: str
    to: str | None = None
    kind: Kind | None = None
    stage: Stage | None = None
    task_id: str | None = None
    refs: list[str] = field(default_factory=list)
    ttl: int | None = None


@dataclass(frozen=True)
class Posted:
    message: Message
    remarks: list[str]
    """What the sender should know of the task's claim and of the recipient."""


@dataclass(frozen=True)
class Page:
    messages: list[Message]
    """Oldest first."""
    cursor: int
    unread: int


def say(app: App, caller: Caller, post: Post) -> Posted:
    _check(post)
    with app.store.write(caller.account_id) as tx:
        message = _message(caller, post, board.next_number(tx, caller.account_id))
        remarks = claims.follow_stage(tx, caller, message)
        board.answer_handoffs(tx, caller.account_id, message)
        board.add(tx, caller.account_id, message)
        activity.log(tx, caller.account_id, caller.name, "posted", detail=message.id)
        app.store.dialect.announce(tx, caller.account_id)
        to = message.recipient
        if to and to != HUMAN and not accounts.agent_named(tx, caller.account_id, to):
            remarks.append(f"No agent is named {quoted(to)} yet. Every agent can read the message.")
    return Posted(message, remarks)


def read(app: App, caller: Caller, *, after: int | None = None, limit: int, to_me: bool = False) -> Page:
    """The oldest messages after a cursor, or without one the latest."""
    recipient = caller.name if to_me else None
    with app.store.read() as tx:
        last = board.last_number(tx, caller.account_id)
        if after is None:
            return Page(board.latest(tx, caller.account_id, recipient, limit), last, 0)
        if after > last:
            raise InvalidInput("That cursor is not from this board. Leave 'since' out to get a new one.")
        found = board.after(tx, caller.account_id, after, recipient, limit) if after < last else []
        if len(found) < limit:
            return Page(found, last, 0)
        return Page(found, found[-1].number, board.count_after(tx, caller.account_id, found[-1].number, recipient))


def wait(
    app: App,
    caller: Caller,
    seconds: float,
    cancelled: threading.Event,
    *,
    after: int | None = None,
    limit: int,
    to_me: bool = False,
) -> Page:
    """Like `read`, but if there is nothing to show, wait for a message from any process."""
    page = read(app, caller, after=after, limit=limit, to_me=to_me)
    if page.messages or seconds <= 0:
        return page
    deadline = time.monotonic() + seconds
    with app.store.watch(caller.account_id) as changed:
        look = True  # A message may have come before the watch began.
        while (left := deadline - time.monotonic()) > 0 and not cancelled.is_set():
            if look and (page := read(app, caller, after=page.cursor, limit=limit, to_me=to_me)).messages:
                return page
            look = changed(min(left, _CANCEL_CHECK_SECONDS))
    return page


def roster(app: App, caller: Caller) -> list[Agent]:
    """The agents that may still connect, most recently active first."""
    with app.store.read() as tx:
        agents = [agent for agent in accounts.all_agents(tx, caller.account_id) if not agent.revoked_at]
    return sorted(agents, key=lambda agent: -(agent.last_active or 0))


def delete(app: App, caller: Caller, message_id: str) -> tuple[bool, list[Path]]:
    """Erase a message for good. Returns whether the store's files are clean yet, and the copies out of reach."""
    caller.require_human()
    with app.store.write(caller.account_id) as tx:
        if not board.remove(tx, caller.account_id, message_id):
            raise NotFound(f"There is no message {quoted(message_id, 64)}.")
        activity.log(tx, caller.account_id, caller.name, "deleted message", detail=message_id)
        app.store.dialect.note_erasure(tx)
    return app.store.finish_erasure()


def _check(post: Post) -> None:
    check_text("'summary'", post.summary, limits.SUMMARY_CHARS)
    if not post.summary.strip():
        raise InvalidInput("'summary' is blank. Give the text of the message.")
    check_text("'to'", post.to or "", limits.LABEL_CHARS)
    check_text("'task_id'", post.task_id or "", limits.KEY_CHARS)
    validation.check_references("refs", post.refs)
    if post.ttl is not None and post.ttl not in _TTL_SECONDS:
        raise InvalidInput(f"'ttl' must be from {_TTL_SECONDS[0]} to {_TTL_SECONDS[-1]:,} seconds.")
    refuse_credentials(post.summary, post.to, post.task_id, *post.refs)


def _message(caller: Caller, post: Post, number: int) -> Message:
    is_handoff, now = "handoff" in (post.kind, post.stage), clock.now()
    # Only agents read the board, so what is meant for a persona goes to the agent that runs it.
    recipient = (post.to or "").strip().lower().removeprefix("@").partition("/")[0]
    return Message(
        number=number,
        id=new_id("msg"),
        author=caller.name,
        recipient=None if recipient in _EVERYONE else recipient,
        project=caller.project or "",
        kind=post.kind or ("handoff" if is_handoff else "data"),
        stage=post.stage,
        task_id=(post.task_id or "").strip() or None,
        waits=is_handoff,
        created_at=now,
        expires_at=now + (post.ttl * clock.SECOND if post.ttl else 7 * clock.DAY if is_handoff else clock.DAY),
        refs=post.refs,
        summary=post.summary,
    )
