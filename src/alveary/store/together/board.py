"""Queries on the board's messages."""

from sqlalchemy import bindparam, delete, func, insert, literal_column, or_, select, text, update

from alveary.store.database import Tx
from alveary.store.together.records import Message
from alveary.store.together.sql import in_account, in_project, scope, unexpired
from alveary.store.together.tables import boards, messages

# Spelled as in the partial indexes, or they would not be used.
_WAITS = text("waits")

_LAST_NUMBER = select(boards.c.last_number).where(in_account(boards))
_COUNT_UP = (
    update(boards)
    .where(in_account(boards))
    .values(last_number=boards.c.last_number + 1)
    .returning(boards.c.last_number)
)
_ADD = insert(messages)
_LIVE = select(*(messages.c[name] for name in Message._fields)).where(in_account(messages), unexpired(messages))
_TO_ME = messages.c.recipient == bindparam("me")
_AFTER = {False: _LIVE.where(messages.c.number > bindparam("after"))}
_AFTER[True] = _AFTER[False].where(_TO_ME)
_OLDEST = {to_me: each.order_by(messages.c.number).limit(bindparam("most")) for to_me, each in _AFTER.items()}
_NEWEST = {to_me: each.order_by(messages.c.number.desc()).limit(bindparam("most")) for to_me, each in _AFTER.items()}
_COUNT = {to_me: each.with_only_columns(func.count()) for to_me, each in _AFTER.items()}
_WAITING = (
    _LIVE.where(_WAITS, in_project(messages), or_(messages.c.recipient.is_(None), _TO_ME))
    .order_by(messages.c.number.desc())
    .limit(bindparam("most"))
)
_ANSWER = (
    update(messages)
    .where(in_account(messages), _WAITS, messages.c.number < bindparam("answer"))
    .values(waits=False, answered_by=bindparam("answer"))
)
_ANSWER_REFS = _ANSWER.where(messages.c.id.in_(bindparam("ids", expanding=True)))
_ANSWER_TASK = _ANSWER.where(
    messages.c.task_id == bindparam("task"), or_(in_project(messages), bindparam("here") == literal_column("''"))
)


def last_number(tx: Tx, account_id: int) -> int:
    return tx.execute(_LAST_NUMBER, {"account": account_id}).scalar() or 0


def next_number(tx: Tx, account_id: int) -> int:
    if number := tx.execute(_COUNT_UP, {"account": account_id}).scalar():
        return int(number)
    tx.execute(insert(boards), {"account_id": account_id, "last_number": 1})
    return 1


def add(tx: Tx, account_id: int, message: Message) -> None:
    tx.execute(_ADD, {"account_id": account_id, **message._asdict()})


def answer_handoffs(tx: Tx, account_id: int, message: Message) -> None:
    """End the wait of the earlier hand-offs that the message names. Two projects' tasks may share an id."""
    values = scope(account_id, message.project, answer=message.number, task=message.task_id, ids=message.refs)
    if message.task_id:
        tx.execute(_ANSWER_TASK, values)
    if message.refs:
        tx.execute(_ANSWER_REFS, values)


def after(tx: Tx, account_id: int, number: int, recipient: str | None, limit: int | None) -> list[Message]:
    """Oldest first."""
    values = scope(account_id, after=number, me=recipient, most=limit or 2**62)
    return [Message(*row) for row in tx.execute(_OLDEST[bool(recipient)], values)]


def latest(tx: Tx, account_id: int, recipient: str | None, limit: int) -> list[Message]:
    """Oldest first."""
    values = scope(account_id, after=0, me=recipient, most=limit)
    return [Message(*row) for row in tx.execute(_NEWEST[bool(recipient)], values)][::-1]


def count_after(tx: Tx, account_id: int, number: int, recipient: str | None) -> int:
    return int(tx.execute(_COUNT[bool(recipient)], scope(account_id, after=number, me=recipient)).scalar_one())


def waiting(tx: Tx, account_id: int, project: str | None, recipient: str, limit: int) -> list[Message]:
    """Unanswered hand-offs to this agent or to anyone, newest first."""
    return [Message(*row) for row in tx.execute(_WAITING, scope(account_id, project, me=recipient, most=limit))]


def remove(tx: Tx, account_id: int, message_id: str) -> bool:
    statement = delete(messages).where(in_account(messages), messages.c.id == message_id)
    return bool(tx.execute(statement, scope(account_id)).rowcount)


def take_back(tx: Tx, account_id: int, author: str, since: int, *, dry_run: bool) -> int:
    """Delete the author's messages. A hand-off that only they answered waits again."""
    values = scope(account_id)
    chosen = (in_account(messages), messages.c.author == author, messages.c.created_at >= since)
    count, first = tx.execute(select(func.count(), func.min(messages.c.number)).where(*chosen), values).one()
    if count and not dry_run:
        answered = messages.c.answered_by.in_(select(messages.c.number).where(*chosen).correlate(None))
        reopen = update(messages).where(in_account(messages), answered).values(waits=True, answered_by=None)
        reopened = tx.execute(reopen, values).rowcount
        tx.execute(delete(messages).where(*chosen), values)
        for later in after(tx, account_id, first, None, None) if reopened else ():
            answer_handoffs(tx, account_id, later)
    return int(count)
