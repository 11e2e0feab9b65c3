"""The whole schema: importing a module of tables adds them to `metadata`."""

from sqlalchemy import Text

import alveary.store.auth.tables
import alveary.store.search_tables
import alveary.store.together.tables  # noqa: F401
from alveary.store.tables import metadata

__all__ = ["VERSION", "is_behind", "metadata"]

VERSION = "0001"
"""The latest revision in migrations/versions. Start-up only compares it, so that Alembic need not be imported."""


def is_behind(version: str | None) -> bool:
    return version is None or (version.isdigit() and version < VERSION)


def _compare_text_by_bytes() -> None:
    """As SQLite does. PostgreSQL would follow the server's language, more slowly and in another order."""
    for table in metadata.tables.values():
        for column in table.columns:
            if type(column.type) is Text:
                column.type = Text().with_variant(Text(collation="C"), "postgresql")


_compare_text_by_bytes()
