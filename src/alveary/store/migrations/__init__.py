"""Creating a store and bringing it up to date. Imported only when there is something to do.

To change a table, add a revision to `versions`, raise `schema.VERSION`, and add a store of the new format to
tests/faults/formats. A revision only goes forward: the way back is the backup made before it.
"""

import threading
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from alveary.store import schema
from alveary.store.database import Damaged, Tx

FOLDERS = [Path(__file__).parent / "versions"]
_one_at_a_time = threading.Lock()
"""Alembic's `op` and `context` are global."""


def upgrade(tx: Tx) -> str:
    """Within the caller's transaction, which must keep every other writer out. Returns the new version."""
    config = Config(attributes={"connection": tx})
    options = {"script_location": Path(__file__).parent, "version_locations": "\n".join(map(str, FOLDERS))}
    for name, value in (options | {"path_separator": "newline"}).items():
        config.set_main_option(name, str(value).replace("%", "%%"))
    try:
        with _one_at_a_time:
            command.upgrade(config, schema.VERSION)
    except CommandError as error:
        raise Damaged(f"The store's format is unknown ({error}). It was left as it is; restore a backup.") from None
    return schema.VERSION
