"""What a later format might do: rebuild a table that others hang from, and change data in a way that shows twice."""

import time

import sqlalchemy as sa
from alembic import op

from tests.faults.victims import REAL_VERSION

revision = "9000"
down_revision = REAL_VERSION


def upgrade():
    op.execute("UPDATE accounts SET created_at = created_at + 1")
    time.sleep(0.02)
    rebuild = "always" if op.get_bind().dialect.name == "sqlite" else "never"
    with op.batch_alter_table("memories", recreate=rebuild, table_kwargs={"sqlite_autoincrement": True}) as memories:
        memories.add_column(sa.Column("colour", sa.Text))
    time.sleep(0.02)
    op.execute("UPDATE memories SET colour = 'blue'")
