"""The tables of passwords, keys, OAuth and browser sessions. No secret is stored, only its hash."""

from sqlalchemy import JSON, BigInteger, Column, ForeignKey, Index, Integer, Table, Text

from alveary.store.tables import account_column, metadata

passwords = Table(
    "passwords",
    metadata,
    account_column(primary_key=True),
    Column("hash", Text, nullable=False),
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("digest", Text, primary_key=True),
    account_column(),
    Column("kind", Text, nullable=False),
    Column("expires_at", BigInteger, nullable=False, index=True),
)

attempts = Table(
    "attempts",
    metadata,
    Column("bucket", Text, primary_key=True),
    Column("made", Integer, nullable=False),
    Column("expires_at", BigInteger, nullable=False, index=True),
)

oauth_clients = Table(
    "oauth_clients",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("redirect_uris", JSON, nullable=False),
    Column("secret_digest", Text),
    Column("expires_at", BigInteger, index=True),
)

oauth_requests = Table(
    "oauth_requests",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("terms", JSON, nullable=False),
    Column("expires_at", BigInteger, nullable=False, index=True),
)

credentials = Table(
    "credentials",
    metadata,
    Column("id", Text, primary_key=True),
    account_column(),
    Column("agent", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("scopes", JSON, nullable=False),
    Column("client_id", Text),
    Column("audience", Text),
    Column("created_at", BigInteger, nullable=False),
    Column("last_used_at", BigInteger),
    Column("expires_at", BigInteger),
    Index(None, "account_id", "created_at"),
)

tokens = Table(
    "tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    account_column(),
    Column("credential_id", ForeignKey("credentials.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("kind", Text, nullable=False),
    Column("scopes", JSON, nullable=False),
    Column("expires_at", BigInteger),
    Column("spent_at", BigInteger),
    Column("terms", JSON(none_as_null=True)),
)
