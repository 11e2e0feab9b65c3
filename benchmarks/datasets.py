"""The public retrieval sets, recall@10, and the texts that fill the stores for timing."""

import json
import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SETS = ("chat", "facts", "long")


@dataclass(frozen=True)
class Question:
    question: str
    evidence: list[list[str]]

    def recall(self, keys: Collection[str]) -> float:
        """The share of evidence groups that have a key among `keys`."""
        return sum(any(key in keys for key in group) for group in self.evidence) / len(self.evidence)


@dataclass(frozen=True)
class Dataset:
    """One store of one set, such as chat/26."""

    data: Path
    set: str
    number: str

    @property
    def name(self) -> str:
        return f"{self.set}-{self.number}"

    @property
    def path(self) -> Path:
        return self.data / self.set / f"{self.number}.memories.jsonl"

    def memories(self) -> dict[str, str]:
        return {row["key"]: row["value"] for row in read_lines(self.path)}

    def questions(self) -> list[Question]:
        rows = read_lines(self.path.with_name(f"{self.number}.questions.jsonl"))
        return [Question(row["question"], row["evidence"]) for row in rows]


def datasets(data: Path, sets: Iterable[str] = SETS) -> list[Dataset]:
    found = [
        Dataset(data, name, path.name.partition(".")[0])
        for name in sets
        for path in sorted((data / name).glob("*.memories.jsonl"))
    ]
    if not found:
        raise SystemExit(f"No retrieval sets in {data}. Name their folder with --data.")
    return found


def short_texts(data: Path) -> list[str]:
    """Every distinct chat turn and fact: about 4,200 texts of a sentence or three."""
    texts = (text for dataset in datasets(data, ("chat", "facts")) for text in dataset.memories().values())
    return list(dict.fromkeys(texts))


def short_questions(data: Path, count: int) -> list[str]:
    """Distinct questions about the short texts, always the same ones."""
    questions = sorted({each.question for dataset in datasets(data, ("chat",)) for each in dataset.questions()})
    return random.Random(0).sample(questions, count)


def filler(texts: Sequence[str]) -> Iterator[str]:
    """Distinct memories by the million: each text, then random pairs of them."""
    return (" ".join(texts[at] for at in parts) for parts in filler_parts(len(texts)))


def filler_parts(count: int) -> Iterator[tuple[int, ...]]:
    """The positions of the texts that make up each memory of `filler`."""
    yield from ((first,) for first in range(count))
    for offset in random.Random(0).sample(range(1, count), count - 1):
        yield from ((first, (first + offset) % count) for first in range(count))


def read_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_lines(path: Path, rows: Iterable[dict[str, Any]]) -> Path:
    with path.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return path
