"""A whole store, row by row, from one database into another. Ids and counters keep their values."""

from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from typing import Any

from sqlalchemy import Row, Table, delete, func, insert, select, text

from alveary.errors import Conflict, StoreError
from alveary.store import schema
from alveary.store.database import Store, Tx
from alveary.store.search_tables import passage_changes, passages
from alveary.store.tables import accounts, facts

Progress = Callable[[int, int], None]
Counts = dict[str, int]
"""Rows, by table."""

TABLES = [table for table in schema.metadata.sorted_tables if table is not passage_changes]
_SET_UP = {"facts", "accounts", "vaults", "agents", "activity", "attempts"}
"""What merely opening a store can fill. One with nothing else in it counts as empty."""
_LOCAL_FACTS = ("scrub", "moved")
_FETCH_ROWS = 25
"""A row can take 10 MiB."""
_BATCH_ROWS = 2_000
_BATCH_BYTES = 16 * 1024 * 1024


def count_rows(tx: Tx) -> Counts:
    return {table.name: tx.execute(select(func.count()).select_from(table)).scalar_one() for table in TABLES}


def copy_store(source: Tx, target: Store, progress: Progress) -> Counts:
    """In one transaction, which commits only if every row reads back as it was."""
    counts, done = count_rows(source), 0
    with target.write(None) as tx:
        _clear(tx, target.dialect.name)
        for table in TABLES:
            digest = 0
            for batch in _batches(_rows(source, table)):
                tx.execute(insert(table), [dict(zip(table.c.keys(), row, strict=True)) for row in batch])
                digest += _digest(batch)
                progress(done := done + len(batch), sum(counts.values()))
            if _digest(_rows(tx, table)) != digest:
                raise StoreError(f"The copy of the table '{table.name}' differs from the original, so it was undone.")
        raise_counters(tx, counters(source))
        for account_id in tx.execute(select(accounts.c.id)).scalars().all():
            ids = select(passages.c.id).where(passages.c.account_id == account_id).order_by(passages.c.id)
            target.dialect.retrieval.added(tx, account_id, tx.execute(ids).scalars().all())
    if target.dialect.engine.name == "postgresql":
        # Until autovacuum came by, the planner would take the tables for empty.
        with target.write(None) as tx:
            tx.exec_driver_sql(f"ANALYZE passage_index, term_counts, {', '.join(table.name for table in TABLES)}")
    return counts


def counters(tx: Tx) -> dict[str, int]:
    """The highest serial number that each table has ever given out. The log still names those of deleted rows."""
    found = {}
    for table in TABLES:
        if (serial := table.autoincrement_column) is not None:
            last = tx.execute(text(_LAST[tx.dialect.name]), {"name": table.name, "serial": serial.name}).scalar()
            found[table.name] = max(last or 0, tx.execute(select(func.max(serial))).scalar() or 0)
    return found


def raise_counters(tx: Tx, wanted: dict[str, int]) -> None:
    for name, present in counters(tx).items():
        serial = schema.metadata.tables[name].autoincrement_column
        if serial is not None and (last := max(present, wanted[name])):
            for statement in _SET_LAST[tx.dialect.name]:
                tx.execute(text(statement), {"name": name, "serial": serial.name, "last": last})


_LAST = {
    "sqlite": "SELECT seq FROM sqlite_sequence WHERE name = :name",
    "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, :serial)::regclass)",
}
_SET_LAST = {
    "sqlite": ("DELETE FROM sqlite_sequence WHERE name = :name", "INSERT INTO sqlite_sequence VALUES (:name, :last)"),
    "postgresql": ("SELECT setval(pg_get_serial_sequence(:name, :serial), :last)",),
}


def _clear(tx: Tx, name: str) -> None:
    if tx.dialect.name == "postgresql":
        # Every account's writes wait for this lock.
        tx.exec_driver_sql("LOCK TABLE alembic_version")
    counts = count_rows(tx)
    if counts["accounts"] > 1 or any(count for table, count in counts.items() if table not in _SET_UP):
        raise Conflict(f"{name} already holds a store that is in use. Nothing was changed; use an empty database.")
    for table in reversed(schema.metadata.sorted_tables):
        tx.execute(delete(table))


def _rows(tx: Tx, table: Table) -> Iterable[Row[Any]]:
    statement = select(table).where(facts.c.name.not_in(_LOCAL_FACTS)) if table is facts else select(table)
    return tx.execute(statement.execution_options(yield_per=_FETCH_ROWS))


def _batches(rows: Iterable[Row[Any]]) -> Iterator[list[Row[Any]]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += sum(len(value) for value in row if isinstance(value, str | bytes))
        if len(batch) >= _BATCH_ROWS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _digest(rows: Iterable[Row[Any]]) -> int:
    """The same for the same rows in any order."""
    return sum(int.from_bytes(blake2b(repr(tuple(row)).encode(), digest_size=16).digest()) for row in rows)
