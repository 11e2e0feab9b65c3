"""Keeping the search index true to the memories. Importing this loads neither NumPy nor the model."""

import atexit
import sys
import threading
from collections.abc import Sequence
from contextlib import nullcontext, suppress

from alveary.caller import HUMAN, Caller
from alveary.errors import StoreError
from alveary.search import passages as splitting
from alveary.search.backlog import Backlog, model_input
from alveary.search.models import DEFAULT_MODEL, Model, Progress, full_name
from alveary.search.passages import Text
from alveary.settings import Settings
from alveary.store import passages
from alveary.store.database import Store, Tx
from alveary.store.passages import Passage
from alveary.store.records import QUEUED_LONG, QUEUED_SHORT, Memory

__all__ = ["Index", "Prepared", "Text"]

Prepared = list[Passage]

_CATCH_UP = 64
_DRAIN_BATCH = 256


class Index:
    def __init__(self, store: Store, settings: Settings, model: Model | None = None) -> None:
        self.store = store
        self._asked_for = full_name(settings.model) if settings.model else None
        self._model = model
        self._choosing = threading.Lock()
        self._warming = threading.Lock()
        self._closed = False
        self._backlog = Backlog(store, lambda: self.loaded_model(download=True))
        atexit.register(self.close)

    def model(self, tx: Tx | None = None) -> Model:
        """The one that ALVEARY_MODEL asks for until it has become the store's, and otherwise the store's."""
        name = self._asked_for or self._stored_name(tx)
        with self._choosing:
            if self._model is None or self._model.name != name:
                if self._model:
                    self._model.close()
                self._model = Model(name)
            if self._closed:
                self._model.close()
            return self._model

    def loaded_model(self, *, download: bool = False, progress: Progress | None = None) -> Model:
        """The model, with its `embedder` if that is on disk or, with `download`, can be fetched.

        One from ALVEARY_MODEL becomes the store's only now that it has loaded, so a typo does no harm.
        """
        model = self.model()
        if model.get(download=download, progress=progress) and self._asked_for:
            self._switch_store(model.name)
        return model

    def resume(self) -> None:
        """For a search that met passages without a vector: have them embedded in the background."""
        with suppress(StoreError):
            self.loaded_model()
        self._backlog.wake()

    def analyze(self, text: Text) -> Prepared:
        """Without the model, so it may run inside a transaction."""
        return splitting.analyze(text)

    def prepare(self, texts: Sequence[Text], *, embed_long: bool = False) -> list[Prepared]:
        """Split, analyze and embed, outside any transaction. Long values stay queued unless `embed_long`."""
        prepared = [splitting.analyze(text) for text in texts]
        due = [parts for parts in prepared if embed_long or parts[0].model == QUEUED_SHORT]
        model = self.loaded_model() if due else None
        if model and model.embedder:
            vectors = iter(model.embedder.embed_all([model_input(part) for parts in due for part in parts]))
            for parts in due:
                parts[:] = [part._replace(model=model.tag, vector=next(vectors)) for part in parts]
        return prepared

    def put(self, tx: Tx, memory: Memory, prepared: Prepared) -> bool:
        """Index a live memory, in the transaction that changed it. True if `catch_up` is due after the commit."""
        retrieval = self.store.dialect.retrieval
        parts, old = splitting.tagged(prepared, memory.tags), passages.of_memory(tx, memory)
        if [part[:3] for part in parts] == [part[:3] for part in old.values()]:
            retrieval.changed(tx, memory.account_id, list(old))
            return False
        if old:
            self.drop(tx, memory)
            parts = _with_vectors_of(list(old.values()), parts)
        retrieval.added(tx, memory.account_id, passages.add(tx, memory, parts))
        return any(part.model <= QUEUED_LONG for part in parts)

    def drop(self, tx: Tx, memory: Memory) -> None:
        """Remove everything that came from the text of a memory that is no longer live."""
        self.store.dialect.retrieval.changed(tx, memory.account_id, passages.remove(tx, memory))

    def catch_up(self) -> None:
        """Embed queued short values now, and the rest in the background. The write before it stands either way."""
        with suppress(StoreError):
            with self.store.read() as tx:
                queued = passages.queued_short(tx, _CATCH_UP)
            if queued and (model := self.loaded_model()).embedder:
                self._backlog.embed(model, model.embedder, queued)
        self._backlog.wake()

    def drain(self, progress: Progress | None = None) -> str | None:
        """Fetch the model and embed all that is queued, reporting bytes and then passages. Returns why not, if not."""
        model = self.loaded_model(download=True, progress=progress)
        if model.embedder is None:
            return f"The model {model.name} is missing: {model.problem}"
        with self.store.read() as tx:
            done, total = 0, passages.count_queued(tx, model.tag)
        while True:
            with self.store.read() as tx:
                queued = passages.queued(tx, model.tag, _DRAIN_BATCH)
            if not queued:
                return None
            self._backlog.embed(model, model.embedder, queued)
            done += len(queued)
            if progress:
                progress(done, max(done, total))

    def warm(self, account_id: int) -> None:
        """Load the model and the account's index in the background, ahead of the first search."""
        threading.Thread(target=self._warm, args=(account_id,), name="alveary-warm", daemon=True).start()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closed = True
        self._backlog.close()
        with self._warming:
            if self._model:
                self._model.close()

    def _warm(self, account_id: int) -> None:
        # Whatever is wrong with the store, the first call will say so.
        with suppress(StoreError), self._warming:
            if self._closed:
                return
            model = self.model()
            model.start()
            with self.store.read() as tx, self.store.dialect.retrieval.view(tx, Caller(account_id, HUMAN), model.tag):
                self._backlog.wake()
            if model.get():
                _return_freed_memory()

    def _stored_name(self, tx: Tx | None = None) -> str:
        with nullcontext(tx) if tx else self.store.read() as reading:
            return passages.model_name(reading) or DEFAULT_MODEL

    def _switch_store(self, name: str) -> None:
        """Only once: after that this process follows the store, so two settings cannot undo each other for ever."""
        if self._stored_name() != name:
            with self.store.write(None) as tx:
                passages.set_model_name(tx, name)
        self._asked_for = None
        self._backlog.wake()


def _return_freed_memory() -> None:
    """Loading leaves some 15 MB of freed heap, which glibc keeps unless it is asked."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)


def _with_vectors_of(old: list[Passage], new: list[Passage]) -> list[Passage]:
    """An edit keeps the vectors of the passages that it left alone."""
    known = {part[:2]: part for part in old if part.vector}
    twins = (None if part.vector else known.get(part[:2]) for part in new)
    pairs = zip(new, twins, strict=True)
    return [part._replace(model=twin.model, vector=twin.vector) if twin else part for part, twin in pairs]
