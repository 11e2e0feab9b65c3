"""Whether this process can serve."""

from contextlib import suppress

from alveary.services.app import App
from alveary.store.database import Busy


def check(app: App) -> None:
    """Raises StoreError if the store would refuse a write, as it does once a newer program has migrated it."""
    with suppress(Busy), app.store.write(None, wait=False):
        pass
