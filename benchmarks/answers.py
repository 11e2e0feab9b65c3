"""Fill a system's store through its write tool, and ask it a set's questions."""

import json
import shutil
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.datasets import Dataset, read_lines, write_lines
from benchmarks.folders import Folders
from benchmarks.processes import wait_until_idle
from benchmarks.systems.base import System

_FILLED = "filled"


@dataclass(frozen=True)
class Answer:
    recall: float
    reply_bytes: int


def fill(system: System, home: Path, memories: Mapping[str, str]) -> dict[str, list[str]]:
    """Write one memory a call, going on from where an earlier run stopped. Returns the keys behind each id."""
    journal = home / "written.jsonl"
    journal.touch()
    done = {row["key"] for row in read_lines(journal)}
    if remaining := [key for key in memories if key not in done]:
        with system.start(home) as client, journal.open("a", buffering=1) as lines:
            for key in remaining:
                written = system.write(client, key, memories[key])
                lines.write(json.dumps({"key": key, "id": written and written.id}) + "\n")
            wait_until_idle(client.process.pid)
    (home / _FILLED).touch()

    # A refused repeat is credited to the copy that was kept.
    id_of_text: dict[str, str] = {}
    keys: dict[str, list[str]] = {}
    for row in read_lines(journal):
        if kept := row["id"] or id_of_text.get(memories[row["key"]]):
            id_of_text[memories[row["key"]]] = kept
            keys.setdefault(kept, []).append(row["key"])
    return keys


def is_filled(home: Path) -> bool:
    return (home / _FILLED).exists()


def ask(system: System, home: Path, dataset: Dataset, mode: str, keys_of: Callable[[str], list[str]]) -> list[Answer]:
    answers = []
    with system.start(home) as client:
        for question in dataset.questions():
            found = system.search(client, question.question, mode)
            keys = {key for found_id in found.ids[:10] for key in keys_of(found_id)}
            answers.append(Answer(question.recall(keys), len(found.reply.text.encode())))
    return answers


def save_answers(folders: Folders, system: System, dataset: Dataset) -> None:
    """Fill a peer's store and answer in each mode, unless that is done. A peer's ranking does not vary by run."""
    home = folders.store(system.name, dataset.name)
    for mode in system.modes:
        if saved_answers(folders, system, dataset, mode) is None:
            if not is_filled(home):
                # A run that was stopped may have lost the id of its last write.
                shutil.rmtree(home)
                home.mkdir()
            answers = ask(system, home, dataset, mode, fill(system, home, dataset.memories()).__getitem__)
            path = _answers_path(folders, system, dataset, mode)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_lines(path, map(asdict, answers))


def saved_answers(folders: Folders, system: System, dataset: Dataset, mode: str) -> list[Answer] | None:
    path = _answers_path(folders, system, dataset, mode)
    return [Answer(**row) for row in read_lines(path)] if path.exists() else None


def _answers_path(folders: Folders, system: System, dataset: Dataset, mode: str) -> Path:
    return folders.cache / "answers" / system.name / mode / f"{dataset.name}.jsonl"
