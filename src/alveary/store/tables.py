"""The tables of accounts, memories and their history. Times are microseconds since 1970."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

Serial = BigInteger().with_variant(Integer, "sqlite")
"""SQLite numbers rows by itself only in a column declared INTEGER."""


def account_column(*, primary_key: bool = False) -> Column[int]:
    return Column("account_id", ForeignKey("accounts.id"), nullable=False, primary_key=primary_key)


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    """PostgreSQL's dialect copies the condition when it is used. Naming it here would import it at every start."""
    return Index(name, *columns, unique=unique, sqlite_where=text(where))


facts = Table(
    "facts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

accounts = Table(
    "accounts",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("default_policy", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
)

agents = Table(
    "agents",
    metadata,
    Column("id", Serial, primary_key=True),
    account_column(),
    Column("name", Text, nullable=False),
    Column("policy", Text, nullable=False),
    Column("grants", JSON, nullable=False),
    Column("default_fleet_id", Text),
    Column("created_at", BigInteger, nullable=False),
    Column("revoked_at", BigInteger),
    Column("last_active", BigInteger),
    Column("last_project", Text),
    UniqueConstraint("account_id", "name"),
)

vaults = Table(
    "vaults",
    metadata,
    account_column(primary_key=True),
    Column("name", Text, primary_key=True),
    Column("private", Boolean, nullable=False),
)

memories = Table(
    "memories",
    metadata,
    Column("pk", Serial, primary_key=True),
    Column("id", Text, nullable=False),
    account_column(),
    Column("key", Text),
    Column("holds_key", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("prior_state", Text),
    Column("hidden_from", Text),
    Column("closed_by", Text),
    Column("closed_at", BigInteger),
    Column("confirmed_at", BigInteger),
    Column("target_pk", BigInteger),
    Column("supersedes_pk", BigInteger),
    Column("basis", Text),
    Column("number", Integer, nullable=False),
    Column("author", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("updated_at", BigInteger, nullable=False),
    Column("expires_at", BigInteger),
    Column("expiry_by_agent", Boolean, nullable=False),
    Column("vault", Text, nullable=False),
    Column("space", Text, nullable=False),
    Column("project", Text),
    Column("title", Text),
    Column("tags", JSON, nullable=False),
    Column("content_type", Text),
    Column("digest", Text, nullable=False),
    Column("length", Integer, nullable=False),
    Column("opening", Text, nullable=False),
    UniqueConstraint("account_id", "id"),
    partial_index("uq_memories_held_key", "account_id", "key", "space", where="holds_key", unique=True),
    Index(None, "account_id", "key"),
    Index(None, "account_id", "digest"),
    Index(None, "account_id", "pk"),
    Index(None, "account_id", "state", "pk"),
    Index("ix_memories_recent", "account_id", "state", "vault", "project", "updated_at"),
    partial_index("ix_memories_project", "account_id", "project", "pk", where="project IS NOT NULL"),
    partial_index("ix_memories_expiry", "account_id", "expires_at", where="expires_at IS NOT NULL"),
    partial_index("ix_memories_target", "target_pk", where="target_pk IS NOT NULL"),
    sqlite_autoincrement=True,
)

versions = Table(
    "versions",
    metadata,
    Column("memory_pk", ForeignKey("memories.pk", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    account_column(),
    Column("author", Text, nullable=False),
    Column("recorded_at", BigInteger, nullable=False),
    Column("vault", Text, nullable=False),
    Column("space", Text, nullable=False),
    Column("project", Text),
    Column("title", Text),
    Column("tags", JSON, nullable=False),
    Column("expires_at", BigInteger),
    Column("expiry_by_agent", Boolean, nullable=False),
    Column("content_type", Text),
    Column("value", Text, nullable=False),
    Column("data", LargeBinary),
)

memory_tags = Table(
    "memory_tags",
    metadata,
    account_column(primary_key=True),
    Column("tag", Text, primary_key=True),
    Column("memory_pk", BigInteger, primary_key=True),
    sqlite_with_rowid=False,
)

retries = Table(
    "retries",
    metadata,
    Column("agent", Text, primary_key=True),
    Column("client_id", Text, primary_key=True),
    account_column(primary_key=True),
    Column("digest", Text, nullable=False),
    Column("memory_pk", ForeignKey("memories.pk", ondelete="CASCADE"), nullable=False, index=True),
)

activity = Table(
    "activity",
    metadata,
    Column("pk", Serial, primary_key=True),
    account_column(),
    Column("at", BigInteger, nullable=False),
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("batch", Text),
    Column("memory_pk", BigInteger, index=True),
    Column("before", JSON(none_as_null=True)),
    Column("detail", Text),
    Index(None, "account_id", "at"),
    Index(None, "account_id", "actor", "at"),
)
