"""Embedding the passages that were stored without a vector of the store's model."""

import logging
import threading
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from alveary.search.models import Model
from alveary.store import passages
from alveary.store.database import Store
from alveary.store.passages import Passage, Queued

if TYPE_CHECKING:
    from alveary.search.embedder import Embedder

_BATCH = 48
_log = logging.getLogger(__name__)


def model_input(passage: Passage | Queued) -> str:
    return f"{passage.label}: {passage.text}" if passage.label else passage.text


class Backlog:
    """The queue is in the database, so any process can finish what another began. Its thread ends when it is empty."""

    def __init__(self, store: Store, loaded_model: Callable[[], Model]) -> None:
        self._store = store
        self._loaded_model = loaded_model
        self._lock = threading.Lock()
        self._running = False
        self._wanted = False
        self._embedding = threading.Lock()
        self._closed = False

    def wake(self) -> None:
        with self._lock:
            self._wanted = True
            if not self._running and not self._closed:
                self._running = True
                threading.Thread(target=self._work, name="alveary-backlog", daemon=True).start()

    def embed(self, model: Model, embedder: "Embedder", queued: Sequence[Queued]) -> None:
        self._save(model, queued, embedder.embed_all([model_input(entry) for entry in queued]))

    def close(self) -> None:
        self._closed = True
        with self._embedding:
            pass

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._wanted or self._closed:
                    self._running = False
                    return
                self._wanted = False
            try:
                while self._step():
                    pass
            # Whatever it was, the queue is still there, and this thread must live to be woken again.
            except Exception as error:
                _log.warning("Embedding is put off until the next search: %s", error)

    def _step(self) -> bool:
        model = self._loaded_model()
        embedder = model.embedder
        if embedder is None or self._closed:
            return False
        with self._store.read() as tx:
            queued = passages.queued(tx, model.tag, _BATCH)
        with self._embedding:
            # One core only, and one passage at a time, so that neither searches nor the exit have to wait.
            vectors = [embedder.embed(model_input(entry)) for entry in queued if not self._closed]
        if self._closed:
            return False
        self._save(model, queued, vectors)
        return bool(queued)

    def _save(self, model: Model, queued: Sequence[Queued], vectors: Sequence[bytes]) -> None:
        """An id is never reused, so a passage that changed meanwhile is simply not there."""
        done = sorted(zip(queued, vectors, strict=True), key=lambda pair: (pair[0].account_id, pair[0].id))
        for account_id, pairs in groupby(done, key=lambda pair: pair[0].account_id):
            by_id = {entry.id: vector for entry, vector in pairs}
            with self._store.write(account_id) as tx:
                passages.set_vectors(tx, model.tag, by_id)
                self._store.dialect.retrieval.changed(tx, account_id, list(by_id))
