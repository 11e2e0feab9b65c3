"""The whole schema: importing a module of tables adds them to `metadata`."""

from alveary.store import search_tables  # noqa: F401
from alveary.store.tables import metadata

__all__ = ["VERSION", "metadata"]

VERSION = "0001"
