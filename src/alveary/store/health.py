"""Asking the database whether it is whole."""

from alveary.store.database import Tx


def damage(tx: Tx) -> str | None:
    """The first fault in an SQLite file. A PostgreSQL server looks after its own."""
    if tx.dialect.name != "sqlite":
        return None
    verdict: str = tx.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()
    return None if verdict == "ok" else verdict
