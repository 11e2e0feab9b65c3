"""The open store and its search index. It wires them together and holds no rule."""

from typing import Self

from alveary.search.index import Index
from alveary.search.models import Model
from alveary.settings import Settings
from alveary.store.database import Store


class App:
    def __init__(self, settings: Settings | None = None, model: Model | None = None) -> None:
        """`model` is one that is loading already. It is dropped if the store uses another."""
        self.settings = settings or Settings.from_environment()
        self.store = Store(self.settings)
        self.index = Index(self.store, self.settings, model)

    def close(self) -> None:
        self.index.close()
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
