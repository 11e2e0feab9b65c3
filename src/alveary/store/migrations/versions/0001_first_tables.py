"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

_POSTGRES = """
CREATE TABLE passage_index (
    id bigint PRIMARY KEY,
    account_id bigint NOT NULL,
    memory_pk bigint NOT NULL,
    head bigint NOT NULL,
    number integer NOT NULL,
    size integer NOT NULL,
    traits integer NOT NULL,
    model integer NOT NULL,
    updated_at bigint NOT NULL,
    expires_at bigint,
    space text COLLATE "C" NOT NULL,
    vault text COLLATE "C" NOT NULL,
    state text COLLATE "C" NOT NULL,
    author text COLLATE "C" NOT NULL,
    project text COLLATE "C",
    terms bigint[] NOT NULL,
    embedding halfvec
) WITH (toast_tuple_target = 8160);
CREATE INDEX ix_passage_index_terms ON passage_index USING gin (terms) WITH (fastupdate = off);
CREATE INDEX ix_passage_index_time ON passage_index (account_id, updated_at);
CREATE INDEX ix_passage_index_heads ON passage_index (account_id, head) WHERE number = 0;
CREATE TABLE term_counts (
    term bigint,
    space text COLLATE "C",
    account_id bigint NOT NULL,
    passages bigint NOT NULL,
    PRIMARY KEY (term, space)
) WITH (fillfactor = 80);
CREATE TABLE passage_totals (
    account_id bigint,
    space text COLLATE "C",
    model integer,
    passages bigint NOT NULL,
    words bigint NOT NULL,
    PRIMARY KEY (account_id, space, model)
) WITH (fillfactor = 50)
"""


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("default_policy", TEXT, nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_accounts"),
        sa.UniqueConstraint("name", name="uq_accounts_name"),
    )
    op.create_table(
        "attempts",
        sa.Column("bucket", TEXT, nullable=False),
        sa.Column("made", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("bucket", name="pk_attempts"),
    )
    op.create_index("ix_attempts_expires_at", "attempts", ["expires_at"])
    op.create_table(
        "facts",
        sa.Column("name", TEXT, nullable=False),
        sa.Column("value", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_facts"),
    )
    op.create_table(
        "oauth_clients",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("redirect_uris", sa.JSON(), nullable=False),
        sa.Column("secret_digest", TEXT),
        sa.Column("expires_at", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id", name="pk_oauth_clients"),
    )
    op.create_index("ix_oauth_clients_expires_at", "oauth_clients", ["expires_at"])
    op.create_table(
        "oauth_requests",
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("terms", sa.JSON(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_oauth_requests"),
    )
    op.create_index("ix_oauth_requests_expires_at", "oauth_requests", ["expires_at"])
    op.create_table(
        "activity",
        sa.Column("pk", SERIAL, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("actor", TEXT, nullable=False),
        sa.Column("action", TEXT, nullable=False),
        sa.Column("batch", TEXT),
        sa.Column("memory_pk", sa.BigInteger()),
        sa.Column("before", sa.JSON(none_as_null=True)),
        sa.Column("detail", TEXT),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_activity_account_id"),
        sa.PrimaryKeyConstraint("pk", name="pk_activity"),
    )
    op.create_index("ix_activity_account_id_actor_at", "activity", ["account_id", "actor", "at"])
    op.create_index("ix_activity_account_id_at", "activity", ["account_id", "at"])
    op.create_index("ix_activity_memory_pk", "activity", ["memory_pk"])
    op.create_table(
        "agents",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("policy", TEXT, nullable=False),
        sa.Column("grants", sa.JSON(), nullable=False),
        sa.Column("default_fleet_id", TEXT),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("revoked_at", sa.BigInteger()),
        sa.Column("last_active", sa.BigInteger()),
        sa.Column("last_project", TEXT),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_agents_account_id"),
        sa.PrimaryKeyConstraint("id", name="pk_agents"),
        sa.UniqueConstraint("account_id", "name", name="uq_agents_account_id_name"),
    )
    op.create_table(
        "boards",
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("last_number", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_boards_account_id"),
        sa.PrimaryKeyConstraint("account_id", name="pk_boards"),
    )
    op.create_table(
        "claims",
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("project", TEXT, nullable=False),
        sa.Column("task_id", TEXT, nullable=False),
        sa.Column("holder", TEXT, nullable=False),
        sa.Column("window_id", TEXT, nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_claims_account_id"),
        sa.PrimaryKeyConstraint("account_id", "project", "task_id", name="pk_claims"),
    )
    op.create_table(
        "credentials",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("agent", TEXT, nullable=False),
        sa.Column("label", TEXT, nullable=False),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("client_id", TEXT),
        sa.Column("audience", TEXT),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("last_used_at", sa.BigInteger()),
        sa.Column("expires_at", sa.BigInteger()),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_credentials_account_id"),
        sa.PrimaryKeyConstraint("id", name="pk_credentials"),
    )
    op.create_index("ix_credentials_account_id_created_at", "credentials", ["account_id", "created_at"])
    op.create_table(
        "fleets",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("owner", TEXT),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_fleets_account_id"),
        sa.PrimaryKeyConstraint("id", name="pk_fleets"),
    )
    op.create_index("ix_fleets_account_id_name", "fleets", ["account_id", "name"])
    op.create_table(
        "memories",
        sa.Column("pk", SERIAL, nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("key", TEXT),
        sa.Column("holds_key", sa.Boolean(), nullable=False),
        sa.Column("state", TEXT, nullable=False),
        sa.Column("prior_state", TEXT),
        sa.Column("hidden_from", TEXT),
        sa.Column("closed_by", TEXT),
        sa.Column("closed_at", sa.BigInteger()),
        sa.Column("confirmed_at", sa.BigInteger()),
        sa.Column("target_pk", sa.BigInteger()),
        sa.Column("supersedes_pk", sa.BigInteger()),
        sa.Column("basis", TEXT),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("author", TEXT, nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger()),
        sa.Column("expiry_by_agent", sa.Boolean(), nullable=False),
        sa.Column("vault", TEXT, nullable=False),
        sa.Column("space", TEXT, nullable=False),
        sa.Column("project", TEXT),
        sa.Column("title", TEXT),
        sa.Column("tags", sa.JSON(), nullable=False),
        sa.Column("content_type", TEXT),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("length", sa.Integer(), nullable=False),
        sa.Column("opening", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_memories_account_id"),
        sa.PrimaryKeyConstraint("pk", name="pk_memories"),
        sa.UniqueConstraint("account_id", "id", name="uq_memories_account_id_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_memories_account_id_digest", "memories", ["account_id", "digest"])
    op.create_index("ix_memories_account_id_key", "memories", ["account_id", "key"])
    op.create_index("ix_memories_account_id_pk", "memories", ["account_id", "pk"])
    op.create_index("ix_memories_account_id_state_pk", "memories", ["account_id", "state", "pk"])
    op.create_index(
        "ix_memories_expiry",
        "memories",
        ["account_id", "expires_at"],
        sqlite_where=sa.text("expires_at IS NOT NULL"),
        postgresql_where=sa.text("expires_at IS NOT NULL"),
    )
    op.create_index(
        "ix_memories_project",
        "memories",
        ["account_id", "project", "pk"],
        sqlite_where=sa.text("project IS NOT NULL"),
        postgresql_where=sa.text("project IS NOT NULL"),
    )
    op.create_index("ix_memories_recent", "memories", ["account_id", "state", "vault", "project", "updated_at"])
    op.create_index(
        "ix_memories_target",
        "memories",
        ["target_pk"],
        sqlite_where=sa.text("target_pk IS NOT NULL"),
        postgresql_where=sa.text("target_pk IS NOT NULL"),
    )
    op.create_index(
        "uq_memories_held_key",
        "memories",
        ["account_id", "key", "space"],
        unique=True,
        sqlite_where=sa.text("holds_key"),
        postgresql_where=sa.text("holds_key"),
    )
    op.create_table(
        "memory_tags",
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("tag", TEXT, nullable=False),
        sa.Column("memory_pk", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_memory_tags_account_id"),
        sa.PrimaryKeyConstraint("account_id", "tag", "memory_pk", name="pk_memory_tags"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "messages",
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("author", TEXT, nullable=False),
        sa.Column("recipient", TEXT),
        sa.Column("project", TEXT, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("stage", TEXT),
        sa.Column("task_id", TEXT),
        sa.Column("waits", sa.Boolean(), nullable=False),
        sa.Column("answered_by", sa.BigInteger()),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.Column("refs", sa.JSON(), nullable=False),
        sa.Column("summary", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_messages_account_id"),
        sa.PrimaryKeyConstraint("account_id", "number", name="pk_messages"),
        sa.UniqueConstraint("account_id", "id", name="uq_messages_account_id_id"),
    )
    op.create_index("ix_messages_account_id_expires_at", "messages", ["account_id", "expires_at"])
    op.create_index("ix_messages_account_id_recipient_number", "messages", ["account_id", "recipient", "number"])
    op.create_index(
        "ix_messages_waiting",
        "messages",
        ["account_id", "project", "number"],
        sqlite_where=sa.text("waits"),
        postgresql_where=sa.text("waits"),
    )
    op.create_index(
        "ix_messages_waiting_task",
        "messages",
        ["account_id", "task_id"],
        sqlite_where=sa.text("waits"),
        postgresql_where=sa.text("waits"),
    )
    op.create_table(
        "passage_changes",
        sa.Column("seq", SERIAL, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("first_id", sa.BigInteger(), nullable=False),
        sa.Column("last_id", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_passage_changes_account_id"),
        sa.PrimaryKeyConstraint("seq", name="pk_passage_changes"),
    )
    op.create_table(
        "passages",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("memory_pk", sa.BigInteger(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("traits", sa.Integer(), nullable=False),
        sa.Column("model", sa.Integer(), nullable=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.Column("vector", sa.LargeBinary()),
        sa.Column("label", TEXT, nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_passages_account_id"),
        sa.PrimaryKeyConstraint("id", name="pk_passages"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_passages_account_id_id", "passages", ["account_id", "id"])
    op.create_index("ix_passages_memory_pk", "passages", ["memory_pk"])
    op.create_index("ix_passages_model_id", "passages", ["model", "id"])
    op.create_table(
        "passwords",
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("hash", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_passwords_account_id"),
        sa.PrimaryKeyConstraint("account_id", name="pk_passwords"),
    )
    op.create_table(
        "sign_ins",
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_sign_ins_account_id"),
        sa.PrimaryKeyConstraint("digest", name="pk_sign_ins"),
    )
    op.create_index("ix_sign_ins_expires_at", "sign_ins", ["expires_at"])
    op.create_table(
        "vaults",
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_vaults_account_id"),
        sa.PrimaryKeyConstraint("account_id", "name", name="pk_vaults"),
    )
    op.create_table(
        "capsules",
        sa.Column("pk", SERIAL, nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("agent_id", SERIAL, nullable=False),
        sa.Column("persona", TEXT, nullable=False),
        sa.Column("author", TEXT, nullable=False),
        sa.Column("project", TEXT, nullable=False),
        sa.Column("worktree", TEXT),
        sa.Column("branch", TEXT),
        sa.Column("sealed", sa.Boolean(), nullable=False),
        sa.Column("retry_key", TEXT),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.Column("body", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_capsules_account_id"),
        sa.ForeignKeyConstraint(["agent_id"], ["agents.id"], name="fk_capsules_agent_id"),
        sa.PrimaryKeyConstraint("pk", name="pk_capsules"),
        sa.UniqueConstraint("id", name="uq_capsules_id"),
    )
    op.create_index("ix_capsules_account_id_expires_at", "capsules", ["account_id", "expires_at"])
    op.create_index("ix_capsules_account_id_pk", "capsules", ["account_id", "pk"])
    op.create_index("ix_capsules_agent_id_created_at", "capsules", ["agent_id", "created_at"])
    op.create_index("ix_capsules_branch", "capsules", ["agent_id", "persona", "project", "branch", "pk"])
    op.create_index(
        "ix_capsules_personas",
        "capsules",
        ["agent_id", "project", "pk", "persona"],
        sqlite_where=sa.text("persona <> ''"),
        postgresql_where=sa.text("persona <> ''"),
    )
    op.create_index("ix_capsules_project", "capsules", ["agent_id", "persona", "project", "pk"])
    op.create_index("ix_capsules_worktree", "capsules", ["agent_id", "persona", "project", "worktree", "pk"])
    op.create_index(
        "uq_capsules_retry",
        "capsules",
        ["agent_id", "persona", "retry_key"],
        unique=True,
        sqlite_where=sa.text("retry_key IS NOT NULL"),
        postgresql_where=sa.text("retry_key IS NOT NULL"),
    )
    op.create_table(
        "invites",
        sa.Column("fingerprint", TEXT, nullable=False),
        sa.Column("fleet_id", TEXT, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("uses_left", sa.Integer(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_invites_account_id"),
        sa.ForeignKeyConstraint(["fleet_id"], ["fleets.id"], name="fk_invites_fleet_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("fingerprint", name="pk_invites"),
    )
    op.create_index("ix_invites_account_id_expires_at", "invites", ["account_id", "expires_at"])
    op.create_index("ix_invites_fleet_id", "invites", ["fleet_id"])
    op.create_table(
        "members",
        sa.Column("agent_id", SERIAL, nullable=False),
        sa.Column("persona", TEXT, nullable=False),
        sa.Column("fleet_id", TEXT, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("joined_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_members_account_id"),
        sa.ForeignKeyConstraint(["agent_id"], ["agents.id"], name="fk_members_agent_id"),
        sa.ForeignKeyConstraint(["fleet_id"], ["fleets.id"], name="fk_members_fleet_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("agent_id", "persona", "fleet_id", name="pk_members"),
    )
    op.create_index("ix_members_account_id", "members", ["account_id"])
    op.create_index("ix_members_fleet_id", "members", ["fleet_id"])
    op.create_table(
        "retries",
        sa.Column("agent", TEXT, nullable=False),
        sa.Column("client_id", TEXT, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("memory_pk", SERIAL, nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_retries_account_id"),
        sa.ForeignKeyConstraint(["memory_pk"], ["memories.pk"], name="fk_retries_memory_pk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("agent", "client_id", "account_id", name="pk_retries"),
    )
    op.create_index("ix_retries_memory_pk", "retries", ["memory_pk"])
    op.create_table(
        "sessions",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("agent_id", SERIAL, nullable=False),
        sa.Column("persona", TEXT, nullable=False),
        sa.Column("window_id", TEXT, nullable=False),
        sa.Column("project", TEXT, nullable=False),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.Column("sealed_digest", TEXT),
        sa.Column("opened_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_sessions_account_id"),
        sa.ForeignKeyConstraint(["agent_id"], ["agents.id"], name="fk_sessions_agent_id"),
        sa.PrimaryKeyConstraint("id", name="pk_sessions"),
    )
    op.create_index("ix_sessions_account_id_expires_at", "sessions", ["account_id", "expires_at"])
    op.create_index("ix_sessions_window", "sessions", ["agent_id", "persona", "window_id", "project", "opened_at"])
    op.create_table(
        "tokens",
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("credential_id", TEXT, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("expires_at", sa.BigInteger()),
        sa.Column("spent_at", sa.BigInteger()),
        sa.Column("terms", sa.JSON(none_as_null=True)),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_tokens_account_id"),
        sa.ForeignKeyConstraint(
            ["credential_id"], ["credentials.id"], name="fk_tokens_credential_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("digest", name="pk_tokens"),
    )
    op.create_index("ix_tokens_credential_id", "tokens", ["credential_id"])
    op.create_table(
        "versions",
        sa.Column("memory_pk", SERIAL, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("author", TEXT, nullable=False),
        sa.Column("recorded_at", sa.BigInteger(), nullable=False),
        sa.Column("vault", TEXT, nullable=False),
        sa.Column("space", TEXT, nullable=False),
        sa.Column("project", TEXT),
        sa.Column("title", TEXT),
        sa.Column("tags", sa.JSON(), nullable=False),
        sa.Column("expires_at", sa.BigInteger()),
        sa.Column("expiry_by_agent", sa.Boolean(), nullable=False),
        sa.Column("content_type", TEXT),
        sa.Column("value", TEXT, nullable=False),
        sa.Column("data", sa.LargeBinary()),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_versions_account_id"),
        sa.ForeignKeyConstraint(["memory_pk"], ["memories.pk"], name="fk_versions_memory_pk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("memory_pk", "number", name="pk_versions"),
    )
    op.create_table(
        "dead_ends",
        sa.Column("pk", SERIAL, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("capsule_pk", SERIAL, nullable=False),
        sa.Column("audience", TEXT, nullable=False),
        sa.Column("project", TEXT, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("author", TEXT, nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_dead_ends_account_id"),
        sa.ForeignKeyConstraint(["capsule_pk"], ["capsules.pk"], name="fk_dead_ends_capsule_pk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("pk", name="pk_dead_ends"),
    )
    op.create_index(
        "ix_dead_ends_audience", "dead_ends", ["audience", "project", "digest", "account_id", "author", "expires_at"]
    )
    op.create_index("ix_dead_ends_capsule_pk", "dead_ends", ["capsule_pk"])
    op.create_table(
        "shares",
        sa.Column("capsule_pk", SERIAL, nullable=False),
        sa.Column("fleet_id", TEXT, nullable=False),
        sa.Column("account_id", SERIAL, nullable=False),
        sa.Column("project", TEXT, nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.id"], name="fk_shares_account_id"),
        sa.ForeignKeyConstraint(["capsule_pk"], ["capsules.pk"], name="fk_shares_capsule_pk", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["fleet_id"], ["fleets.id"], name="fk_shares_fleet_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("capsule_pk", "fleet_id", name="pk_shares"),
    )
    op.create_index("ix_shares_fleet", "shares", ["fleet_id", "created_at", "capsule_pk"])
    op.create_index("ix_shares_project", "shares", ["fleet_id", "project", "created_at", "capsule_pk"])
    if op.get_bind().dialect.name == "postgresql":
        op.execute(_POSTGRES)
