"""Fill an account with very many memories in minutes, on either database.

Texts are analyzed by the product. Vectors are derived, not embedded: a memory joins two real texts,
and its vector is the sum of theirs. Rows go in by the thousand, past the services.
"""

import functools
import itertools
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Column, Table, func, insert, select

from alveary import clock
from alveary.caller import HUMAN
from alveary.search.embedder import Embedder, quantized
from alveary.search.passages import Text, analyze, tagged
from alveary.services.app import App
from alveary.services.ledger import summary
from alveary.store import tables
from alveary.store.database import Tx
from alveary.store.records import OPEN_SPACE, Content
from alveary.store.search_tables import passages
from alveary.tokens import new_id
from benchmarks.datasets import filler_parts, short_texts

SPAN = timedelta(days=700)
RARE_TAG, COMMON_TAG = "topic-7", "even"
"""On one memory in a hundred, and on every other one."""
_BATCH = 10_000


def key_of(number: int) -> str:
    return f"m{number}"


def tags_of(number: int) -> list[str]:
    return [("even", "odd")[number % 2], f"topic-{number % 100}"]


def fill(app: App, account_id: int, count: int, data: Path) -> None:
    """Add `count` confirmed memories, named by `key_of` and spread evenly over SPAN."""
    model = app.index.loaded_model(download=True)
    if model.embedder is None:
        raise SystemExit(f"The model is missing: {model.problem}")
    texts = short_texts(data)
    vectors = _vectors(model.embedder, tuple(texts))
    step = SPAN // timedelta(microseconds=1) // count
    start = clock.now() - step * count
    numbered = enumerate(itertools.islice(filler_parts(len(texts)), count))
    while batch := list(itertools.islice(numbered, _BATCH)):
        contents = {
            number: Content("current", OPEN_SPACE, tags=tags_of(number), value=" ".join(texts[at] for at in parts))
            for number, parts in batch
        }
        sums = vectors[[parts[0] for _, parts in batch]] + vectors[[parts[-1] for _, parts in batch]]
        with app.store.write(account_id) as tx:
            pks = _add_memories(tx, account_id, contents, start, step)
            rows = list(_passage_rows(account_id, model.tag, pks, contents, quantized(sums)))
            app.store.dialect.retrieval.added(tx, account_id, _insert(tx, passages, passages.c.id, rows))


@functools.lru_cache(maxsize=1)
def _vectors(embedder: Embedder, texts: tuple[str, ...]) -> NDArray[np.float32]:
    return np.frombuffer(b"".join(embedder.embed_all(texts)), np.int8).reshape(len(texts), -1).astype(np.float32)


def _add_memories(tx: Tx, account_id: int, contents: dict[int, Content], start: int, step: int) -> list[int]:
    own = {"account_id": account_id, "author": HUMAN, "number": 1}
    times = [start + number * step for number in contents]
    rows = [
        own
        | summary(content)
        | {"id": new_id("m"), "key": key_of(number), "holds_key": True, "state": "confirmed"}
        | {"created_at": at, "updated_at": at, "confirmed_at": at}
        for at, (number, content) in zip(times, contents.items(), strict=True)
    ]
    pks = _insert(tx, tables.memories, tables.memories.c.pk, rows)
    versions, tags, activity = [], [], []
    for pk, at, content in zip(pks, times, contents.values(), strict=True):
        memory = {"account_id": account_id, "memory_pk": pk}
        versions.append(own | memory | content._asdict() | {"recorded_at": at})
        tags += [memory | {"tag": tag} for tag in content.tags]
        activity.append(memory | {"at": at, "actor": HUMAN, "action": "imported"})
    for table, entries in ((tables.versions, versions), (tables.memory_tags, tags), (tables.activity, activity)):
        tx.execute(insert(table), entries)
    return pks


def _passage_rows(
    account_id: int, model: int, pks: list[int], contents: dict[int, Content], vectors: NDArray[np.int8]
) -> Iterator[dict[str, Any]]:
    for pk, (number, content), vector in zip(pks, contents.items(), vectors, strict=True):
        own = {"account_id": account_id, "memory_pk": pk, "model": model, "vector": vector.tobytes()}
        for position, part in enumerate(tagged(analyze(Text(key_of(number), None, content.value)), content.tags)):
            yield part._asdict() | own | {"number": position}


def _insert(tx: Tx, table: Table, serial: Column[int], rows: list[dict[str, Any]]) -> list[int]:
    """Returns the serial numbers that the database gave the rows."""
    last = tx.execute(select(func.coalesce(func.max(serial), 0))).scalar_one()
    tx.execute(insert(table), rows)
    added = select(serial).where(serial > last, table.c.account_id == rows[0]["account_id"]).order_by(serial)
    return list(tx.execute(added).scalars())
