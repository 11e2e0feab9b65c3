"""The first format."""

from alembic import op

from alveary.store import schema

revision = "0001"
down_revision = None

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
CREATE INDEX ix_passage_index_heads ON passage_index (account_id, id) WHERE number = 0;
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
    schema.metadata.create_all(op.get_bind(), checkfirst=False)
    if op.get_bind().dialect.name == "postgresql":
        op.execute(_POSTGRES)
