"""The tables of the search index. They hold live memories only, and can be rebuilt from them."""

from sqlalchemy import BigInteger, Column, Index, Integer, LargeBinary, Table, Text

from alveary.store.tables import Serial, account_column, metadata

passages = Table(
    "passages",
    metadata,
    Column("id", Serial, primary_key=True),
    account_column(),
    Column("memory_pk", BigInteger, nullable=False, index=True),
    Column("number", Integer, nullable=False),
    Column("size", Integer, nullable=False),
    Column("traits", Integer, nullable=False),
    Column("model", Integer, nullable=False),
    Column("terms", LargeBinary, nullable=False),
    Column("vector", LargeBinary),
    Column("label", Text, nullable=False),
    Column("text", Text, nullable=False),
    Index(None, "account_id", "id"),
    Index(None, "model", "id"),
    sqlite_autoincrement=True,
)
"""Ids follow the order of writing and are never reused. `model` tags the vector, and so makes the embedding queue."""

passage_changes = Table(
    "passage_changes",
    metadata,
    Column("seq", Serial, primary_key=True),
    account_column(),
    Column("first_id", BigInteger, nullable=False),
    Column("last_id", BigInteger, nullable=False),
)
"""Ranges of passages that changed or went away. A new passage needs no entry: its id gives it away."""
