"""Whether this process can serve."""

from alveary.services.app import App
from alveary.store.database import require_current


def check(app: App) -> None:
    """Raises StoreError if the store does not answer, or a newer program has migrated it."""
    with app.store.read() as tx:
        require_current(app.store.dialect.schema_version(tx))
