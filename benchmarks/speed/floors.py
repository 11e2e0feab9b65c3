"""What no memory server can avoid, measured with none of the product's code: the SDK, the model and a commit."""

import sqlite3
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, Truncation

from benchmarks.client import Client
from benchmarks.speed.timing import in_turns, timed
from benchmarks.systems.peers import MODEL
from benchmarks.systems.product import ALVEARY, new_store

_BATCH = 32


def bare_server(folder: Path) -> Client:
    return Client([sys.executable, Path(__file__).with_name("bare_server.py")], ALVEARY.environment(folder), folder)


class BareModel:
    """The default model's files, run directly. `threads=0` means every core."""

    def __init__(self, *, threads: int) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        weights = hf_hub_download(MODEL, "onnx/model_quantized.onnx", local_files_only=True)
        self._session = onnxruntime.InferenceSession(weights, options)
        tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json", local_files_only=True))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(256)
        self._tokenizer = tokenizer.compile()

    def embed(self, *texts: str) -> object:
        encoded = [self._tokenizer.encode(text).ids for text in texts]
        ids = np.zeros((len(texts), max(map(len, encoded))), np.int64)
        for row, tokens in zip(ids, encoded, strict=True):
            row[: len(tokens)] = tokens
        mask = (ids > 0).astype(np.int64)
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, feed)


def beside_floor(
    searches: Mapping[str, Callable[[str], float]], queries: Sequence[str]
) -> tuple[float, dict[str, list[float]]]:
    """Time searches in turns with their floor, which is a bare round trip plus the embedding of the query."""
    model = BareModel(threads=1)
    with new_store() as folder, bare_server(folder) as bare:
        floors: dict[str, Callable[[str], float]] = {
            "trip": lambda _: bare.call("ping").seconds,
            "embedding": lambda query: timed(lambda: model.embed(query)),
        }
        times = in_turns({**floors, **searches}, queries)
    return sum(median(times.pop(name)) for name in floors), times


def batch_rate(texts: Sequence[str]) -> float:
    """Texts a second on every core, by the faster way: batches of like length, or one text a thread."""
    single, wide = BareModel(threads=1), BareModel(threads=0)
    with ThreadPoolExecutor() as pool:
        threaded = timed(lambda: list(pool.map(single.embed, texts)))
    ordered = sorted(texts, key=len)
    batched = timed(lambda: [wide.embed(*ordered[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)])
    return len(texts) / min(threaded, batched)


def commit_seconds(folder: Path) -> float:
    """One durable SQLite commit on this disk."""
    with closing(sqlite3.connect(folder / "commit.db", isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE marks (mark)")
        return median(timed(lambda: database.execute("INSERT INTO marks VALUES (1)")) for _ in range(100))
