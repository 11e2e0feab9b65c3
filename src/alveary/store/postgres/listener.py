"""Wake-ups through LISTEN and NOTIFY: one connection for the whole process, however many calls wait."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import psycopg

from alveary.store.postgres.link import connect

CHANNEL = "alveary"
_SLICE_SECONDS = 0.25


class Listener:
    def __init__(self, url: str) -> None:
        self._url = url
        self._watchers: dict[threading.Event, str] = {}
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._closed = False

    @contextmanager
    def watch(self, account_id: int) -> Iterator[Callable[[float], bool]]:
        news = threading.Event()

        def changed(seconds: float) -> bool:
            if woken := news.wait(seconds):
                news.clear()
            return woken

        with self._lock:
            self._watchers[news] = str(account_id)
            if self._thread is None:
                self._thread = threading.Thread(target=self._listen, name="alveary-listener", daemon=True)
                self._thread.start()
        try:
            yield changed
        finally:
            with self._lock:
                del self._watchers[news]

    def close(self) -> None:
        self._closed = True

    def _listen(self) -> None:
        while not self._closed:
            with suppress(psycopg.Error), connect(self._url) as link:
                link.execute(f"LISTEN {CHANNEL}")
                # Whatever was announced while nobody listened is lost, so everyone looks again.
                self._wake(None)
                while not self._closed:
                    for notice in link.notifies(timeout=_SLICE_SECONDS):
                        self._wake(notice.payload)
            time.sleep(_SLICE_SECONDS)

    def _wake(self, account: str | None) -> None:
        with self._lock:
            for news, watched in self._watchers.items():
                if account in (None, watched):
                    news.set()
