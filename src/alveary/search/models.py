"""Finding, downloading and loading an embedding model, off the caller's thread."""

import threading
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alveary.store.records import QUEUED_LONG
from alveary.text import excerpt

if TYPE_CHECKING:
    from alveary.search.embedder import Embedder

Progress = Callable[[int, int], None]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_RETRY_SECONDS = 60


def full_name(name: str) -> str:
    """A hub name as it is, and a folder as an absolute path, which other processes can follow."""
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() or name.startswith((".", "~")) else name


class Model:
    """One model on its way into memory. A cached one is never looked up on the network."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.is_folder = Path(name).is_absolute()
        files = _files_in(Path(name)) if self.is_folder else None
        # Other weights in the same folder are another model.
        identity = f"{name} {files[0].stat().st_size}" if files else name
        self.tag = max(zlib.crc32(identity.encode()) >> 1, QUEUED_LONG + 1)
        self.embedder: Embedder | None = None
        self.problem = "it is loading"
        self._fetched: tuple[int, int] | None = None
        self._started_at: float | None = None
        self._settled = threading.Event()
        """Set when waiting any longer would mean waiting for the network."""
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()
        self._loading = threading.Lock()
        self._closed = False

    def start(self) -> None:
        """Begin to load, or try again some time after a failure."""
        with self._starting:
            if self.embedder or (self._thread and self._thread.is_alive()):
                return
            if self._started_at is None or time.monotonic() - self._started_at > _RETRY_SECONDS:
                self._started_at = time.monotonic()
                self._settled.clear()
                self._thread = threading.Thread(target=self._obtain, name="alveary-model", daemon=True)
                self._thread.start()

    def get(self, *, download: bool = False, progress: Progress | None = None) -> "Embedder | None":
        """Wait for a model that is on disk. Only with `download`, wait for one that is not, reporting its bytes."""
        if self.embedder is None:
            self.start()
            self._settled.wait()
            while download and self._thread and self._thread.is_alive():
                self._thread.join(0.1 if progress else None)
                if progress and self._fetched:
                    progress(*self._fetched)
        return self.embedder

    def close(self) -> None:
        """Abandon a download, but let a load end: a thread that is in native code at exit aborts the process."""
        with self._loading:
            self._closed = True

    def _note_fetched(self, done: int, total: int) -> None:
        self._fetched = done, total

    def _obtain(self) -> None:
        try:
            files = _on_disk(self.name)
            if files is None and self.is_folder:
                raise FileNotFoundError(f"the folder must hold {_TOKENIZER} and one of {', '.join(_WEIGHTS)}")
            if files is None:
                self.problem = "it is still downloading"
                self._settled.set()
                files = _download(self.name, self._note_fetched)
            with self._loading:
                if not self._closed:
                    from alveary.search.embedder import Embedder

                    self.embedder = Embedder(*files, calibrate=self.name != DEFAULT_MODEL)
        # The hub client, the tokenizer and the runtime share no base class, and none may take search down.
        except Exception as error:
            self.problem = f"it could not be loaded: {excerpt(str(error) or type(error).__name__, 200)}"
        finally:
            self._settled.set()


def head_start(asked_for: str | None) -> Model | None:
    """Begin to load the model that the store most likely uses, before it is open. A guess starts no download."""
    name = full_name(asked_for) if asked_for else DEFAULT_MODEL
    if not _on_disk(name):
        return None
    model = Model(name)
    model.start()
    return model


def _on_disk(name: str) -> tuple[Path, Path] | None:
    return _files_in(Path(name)) if Path(name).is_absolute() else _cached(name)


def _files_in(folder: Path) -> tuple[Path, Path] | None:
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    return (weights, folder / _TOKENIZER) if weights and (folder / _TOKENIZER).is_file() else None


def _cached(name: str) -> tuple[Path, Path] | None:
    """Read the hub's documented cache layout, since importing its download code would slow every start."""
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    reference = repository / "refs" / "main"
    return _files_in(repository / "snapshots" / reference.read_text().strip()) if reference.is_file() else None


def _download(name: str, progress: Progress) -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from huggingface_hub.utils.tqdm import tqdm

    class Meter(tqdm):
        """Reports where the hub would draw a bar."""

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress(int(self.n), int(self.total or self.n))

    tokenizer = Path(hf_hub_download(name, _TOKENIZER, tqdm_class=Meter))
    for weights in _WEIGHTS:
        with suppress(RemoteEntryNotFoundError):
            return Path(hf_hub_download(name, weights, tqdm_class=Meter)), tokenizer
    raise FileNotFoundError(f"the model has none of {', '.join(_WEIGHTS)}")
