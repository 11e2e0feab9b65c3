"""The tables through which agents work together. An empty `project` is none, and an empty `persona` the agent."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, ForeignKey, Index, Integer, Table, Text, UniqueConstraint

from alveary.store.tables import Serial, account_column, metadata, partial_index

# A counter, since a sequence would commit out of order and a cursor would skip messages.
boards = Table(
    "boards",
    metadata,
    account_column(primary_key=True),
    Column("last_number", BigInteger, nullable=False),
)

messages = Table(
    "messages",
    metadata,
    account_column(primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("id", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("recipient", Text),
    Column("project", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("stage", Text),
    Column("task_id", Text),
    Column("waits", Boolean, nullable=False),
    Column("answered_by", BigInteger),
    Column("created_at", BigInteger, nullable=False),
    Column("expires_at", BigInteger, nullable=False),
    Column("refs", JSON, nullable=False),
    Column("summary", Text, nullable=False),
    UniqueConstraint("account_id", "id"),
    Index(None, "account_id", "recipient", "number"),
    Index(None, "account_id", "expires_at"),
    partial_index("ix_messages_waiting", "account_id", "project", "number", where="waits"),
    partial_index("ix_messages_waiting_task", "account_id", "task_id", where="waits"),
)

claims = Table(
    "claims",
    metadata,
    account_column(primary_key=True),
    Column("project", Text, primary_key=True),
    Column("task_id", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("window_id", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("expires_at", BigInteger, nullable=False),
)

sessions = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),
    account_column(),
    Column("agent_id", ForeignKey("agents.id"), nullable=False),
    Column("persona", Text, nullable=False),
    Column("window_id", Text, nullable=False),
    Column("project", Text, nullable=False),
    Column("closed", Boolean, nullable=False),
    Column("sealed_digest", Text),
    Column("opened_at", BigInteger, nullable=False),
    Column("expires_at", BigInteger, nullable=False),
    Index("ix_sessions_window", "agent_id", "persona", "window_id", "project", "opened_at"),
    Index(None, "account_id", "expires_at"),
)

capsules = Table(
    "capsules",
    metadata,
    Column("pk", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    account_column(),
    Column("agent_id", ForeignKey("agents.id"), nullable=False),
    Column("persona", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("project", Text, nullable=False),
    Column("worktree", Text),
    Column("branch", Text),
    Column("sealed", Boolean, nullable=False),
    Column("retry_key", Text),
    Column("digest", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("expires_at", BigInteger, nullable=False),
    Column("body", JSON, nullable=False),
    Index("ix_capsules_project", "agent_id", "persona", "project", "pk"),
    Index("ix_capsules_worktree", "agent_id", "persona", "project", "worktree", "pk"),
    Index("ix_capsules_branch", "agent_id", "persona", "project", "branch", "pk"),
    partial_index("ix_capsules_personas", "agent_id", "project", "pk", "persona", where="persona <> ''"),
    Index(None, "agent_id", "created_at"),
    Index(None, "account_id", "pk"),
    Index(None, "account_id", "expires_at"),
    partial_index("uq_capsules_retry", "agent_id", "persona", "retry_key", where="retry_key IS NOT NULL", unique=True),
)

# One row for each audience of the capsule (its author, each fleet), so that gathering them reads no capsule.
dead_ends = Table(
    "dead_ends",
    metadata,
    Column("pk", Serial, primary_key=True),
    account_column(),
    Column("capsule_pk", ForeignKey("capsules.pk", ondelete="CASCADE"), nullable=False, index=True),
    Column("audience", Text, nullable=False),
    Column("project", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("expires_at", BigInteger, nullable=False),
    Column("text", Text, nullable=False),
    Index("ix_dead_ends_audience", "audience", "project", "digest", "account_id", "author", "expires_at"),
)

fleets = Table(
    "fleets",
    metadata,
    Column("id", Text, primary_key=True),
    account_column(),
    Column("name", Text, nullable=False),
    Column("owner", Text),
    Column("created_at", BigInteger, nullable=False),
    Index(None, "account_id", "name"),
)

members = Table(
    "members",
    metadata,
    Column("agent_id", ForeignKey("agents.id"), primary_key=True),
    Column("persona", Text, primary_key=True),
    Column("fleet_id", ForeignKey("fleets.id", ondelete="CASCADE"), primary_key=True, index=True),
    account_column(),
    Column("name", Text, nullable=False),
    Column("joined_at", BigInteger, nullable=False),
    Index(None, "account_id"),
)

shares = Table(
    "shares",
    metadata,
    Column("capsule_pk", ForeignKey("capsules.pk", ondelete="CASCADE"), primary_key=True),
    Column("fleet_id", ForeignKey("fleets.id", ondelete="CASCADE"), primary_key=True),
    account_column(),
    Column("project", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Index("ix_shares_fleet", "fleet_id", "created_at", "capsule_pk"),
    Index("ix_shares_project", "fleet_id", "project", "created_at", "capsule_pk"),
)

invites = Table(
    "invites",
    metadata,
    Column("fingerprint", Text, primary_key=True),
    Column("fleet_id", ForeignKey("fleets.id", ondelete="CASCADE"), nullable=False, index=True),
    account_column(),
    Column("uses_left", Integer, nullable=False),
    Column("expires_at", BigInteger, nullable=False),
    Index(None, "account_id", "expires_at"),
)
