"""Queries on how a human gets in: passwords, one-time links, browser sessions and counted attempts."""

from typing import Literal

from sqlalchemy import delete, insert, select, update

from alveary import clock
from alveary.store.auth.tables import attempts, passwords, sign_ins
from alveary.store.database import Tx

Kind = Literal["link", "session"]


def password_hash(tx: Tx, account_id: int) -> str | None:
    return tx.execute(select(passwords.c.hash).where(passwords.c.account_id == account_id)).scalar()


def with_password(tx: Tx) -> set[int]:
    return set(tx.execute(select(passwords.c.account_id)).scalars())


def replace_password(tx: Tx, account_id: int, hashed: str | None) -> None:
    """Every browser of the account is signed out with the old one."""
    remove_all(tx, account_id)
    tx.execute(delete(passwords).where(passwords.c.account_id == account_id))
    if hashed:
        tx.execute(insert(passwords), {"account_id": account_id, "hash": hashed})


def add(tx: Tx, account_id: int, kind: Kind, digest: str, expires_at: int) -> None:
    tx.execute(delete(sign_ins).where(sign_ins.c.account_id == account_id, sign_ins.c.expires_at <= clock.now()))
    tx.execute(insert(sign_ins), {"digest": digest, "account_id": account_id, "kind": kind, "expires_at": expires_at})


def account_of(tx: Tx, kind: Kind, digest: str) -> int | None:
    live = (sign_ins.c.digest == digest, sign_ins.c.kind == kind, sign_ins.c.expires_at > clock.now())
    return tx.execute(select(sign_ins.c.account_id).where(*live)).scalar()


def remove(tx: Tx, digest: str) -> bool:
    return tx.execute(delete(sign_ins).where(sign_ins.c.digest == digest)).rowcount > 0


def remove_all(tx: Tx, account_id: int) -> None:
    tx.execute(delete(sign_ins).where(sign_ins.c.account_id == account_id))


def attempts_made(tx: Tx, bucket: str) -> tuple[int, int]:
    """How many in the present period, and when that ends."""
    statement = select(attempts.c.made, attempts.c.expires_at)
    row = tx.execute(statement.where(attempts.c.bucket == bucket, attempts.c.expires_at > clock.now())).first()
    return (row.made, row.expires_at) if row else (0, 0)


def count_attempt(tx: Tx, bucket: str, period: int) -> None:
    tx.execute(delete(attempts).where(attempts.c.expires_at <= clock.now()))
    if not tx.execute(update(attempts).where(attempts.c.bucket == bucket).values(made=attempts.c.made + 1)).rowcount:
        tx.execute(insert(attempts), {"bucket": bucket, "made": 1, "expires_at": clock.now() + period})


def uncount_attempt(tx: Tx, bucket: str) -> None:
    tx.execute(update(attempts).where(attempts.c.bucket == bucket).values(made=attempts.c.made - 1))
