"""Queries on fleets, their members and their invites. These rows cross accounts, so no account's lock covers them."""

from collections.abc import Collection

from sqlalchemy import and_, bindparam, delete, func, insert, or_, select, update

from alveary import clock
from alveary.store.database import Tx
from alveary.store.tables import agents
from alveary.store.together.records import Actor, Fleet, Member
from alveary.store.together.sql import in_account, of_actor, scope, scope_of, shown_name
from alveary.store.together.tables import dead_ends, fleets, invites, members

_FLEETS = select(*(fleets.c[name] for name in Fleet._fields))
_JOINED = _FLEETS.join(members).where(of_actor(members), members.c.fleet_id == bindparam("fleet"))
_MEMBERS = (
    select(
        *members.c["fleet_id", "account_id", "agent_id", "persona"],
        shown_name(members.c.name, members.c.account_id),
        members.c.joined_at,
        and_(members.c.persona == "", func.coalesce(agents.c.default_fleet_id, "") == members.c.fleet_id),
    )
    .join_from(members, agents, agents.c.id == members.c.agent_id)
    .order_by(members.c.joined_at)
)


def add(tx: Tx, fleet: Fleet) -> None:
    tx.execute(insert(fleets), fleet._asdict())


def remove(tx: Tx, fleet: Fleet) -> None:
    """Its capsules stay with their authors."""
    tx.execute(delete(fleets).where(fleets.c.id == fleet.id))
    tx.execute(delete(dead_ends).where(dead_ends.c.audience == fleet.id))
    tx.execute(update(agents).where(agents.c.default_fleet_id == fleet.id).values(default_fleet_id=None))


def disown(tx: Tx, fleet: Fleet) -> None:
    tx.execute(update(fleets).where(fleets.c.id == fleet.id).values(owner=None))


def joined(tx: Tx, actor: Actor, fleet_id: str) -> Fleet | None:
    row = tx.execute(_JOINED, scope_of(actor, fleet=fleet_id)).first()
    return Fleet(*row) if row else None


def of_account(tx: Tx, account_id: int) -> list[Fleet]:
    """Those made in the account, and those that one of its agents has joined."""
    has_member = fleets.c.id.in_(select(members.c.fleet_id).where(in_account(members)))
    statement = _FLEETS.where(or_(in_account(fleets), has_member)).order_by(fleets.c.created_at)
    return [Fleet(*row) for row in tx.execute(statement, scope(account_id))]


def members_of(tx: Tx, account_id: int, fleet_ids: Collection[str]) -> list[Member]:
    return [
        Member._make(row) for row in tx.execute(_MEMBERS.where(members.c.fleet_id.in_(fleet_ids)), scope(account_id))
    ]


def add_member(tx: Tx, fleet: Fleet, actor: Actor) -> None:
    tx.execute(insert(members), {"fleet_id": fleet.id, "joined_at": clock.now(), **actor._asdict()})


def remove_member(tx: Tx, member: Member) -> None:
    statement = delete(members).where(of_actor(members), members.c.fleet_id == member.fleet_id)
    tx.execute(statement, {"agent": member.agent_id, "role": member.persona})
    if member.is_default:
        was_default = (agents.c.id == member.agent_id, agents.c.default_fleet_id == member.fleet_id)
        tx.execute(update(agents).where(*was_default).values(default_fleet_id=None))


def add_invite(tx: Tx, fleet: Fleet, fingerprint: str, uses: int, expires_at: int) -> None:
    values = {"fingerprint": fingerprint, "uses_left": uses, "expires_at": expires_at}
    tx.execute(insert(invites), {"fleet_id": fleet.id, "account_id": fleet.account_id, **values})


def remove_invites(tx: Tx, fleet: Fleet) -> None:
    tx.execute(delete(invites).where(invites.c.fleet_id == fleet.id))


def invited_to(tx: Tx, fingerprint: str) -> Fleet | None:
    valid = (invites.c.fingerprint == fingerprint, invites.c.uses_left > 0, invites.c.expires_at > clock.now())
    row = tx.execute(_FLEETS.join(invites).where(*valid)).first()
    return Fleet(*row) if row else None


def use_invite(tx: Tx, fingerprint: str) -> bool:
    """False if an agent of another account took the last use, or the owner rotated it, since it was read."""
    statement = update(invites).where(invites.c.fingerprint == fingerprint, invites.c.uses_left > 0)
    return bool(tx.execute(statement.values(uses_left=invites.c.uses_left - 1)).rowcount)
