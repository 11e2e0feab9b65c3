"""What a caller may see, as SQL. Memories are read for a caller through `IN_REACH`, or a predicate built on it.

The predicates are constants, so that statements are built once. Execute them with `viewer(caller)` as parameters.
"""

from typing import Any

from sqlalchemy import Boolean, ColumnElement, and_, bindparam, exists, literal_column, or_

from alveary import clock
from alveary.caller import Caller
from alveary.store.records import LIVE, OPEN_SPACE, State
from alveary.store.tables import memories


def viewer(caller: Caller) -> dict[str, Any]:
    return {
        "viewer_account": caller.account_id,
        "viewer_spaces": [OPEN_SPACE, *caller.grants],
        "viewer_now": clock.now(),
        "viewer_is_human": caller.is_human,
    }


def in_state(*states: State) -> ColumnElement[bool]:
    """Literals, since a bound list is expanded again at every execution."""
    return memories.c.state.in_([literal_column(f"'{state}'") for state in states])


def in_granted_space(space: ColumnElement[str]) -> ColumnElement[bool]:
    return space.in_(bindparam("viewer_spaces", expanding=True))


IN_ACCOUNT = memories.c.account_id == bindparam("viewer_account")
UNEXPIRED = or_(memories.c.expires_at.is_(None), memories.c.expires_at > bindparam("viewer_now"), in_state("pending"))
IN_REACH = and_(IN_ACCOUNT, in_granted_space(memories.c.space))
"""Expired memories too: for the human's trash, and for freeing their keys."""
VISIBLE = and_(IN_REACH, UNEXPIRED)
LIVE_VISIBLE = and_(VISIBLE, in_state(*LIVE))

_TARGETS = memories.alias("targets")
_TARGET_WITHHELD = exists().where(
    _TARGETS.c.pk == memories.c.target_pk, or_(_TARGETS.c.state == "hidden", ~in_granted_space(_TARGETS.c.space))
)
TARGET_SHOWN = or_(bindparam("viewer_is_human", type_=Boolean), memories.c.target_pk.is_(None), ~_TARGET_WITHHELD)
"""An edit repeats its memory's key and often its text, so it goes out of sight when that is hidden or made private."""
