"""What the hooks know of a conversation between two calls: ids and counts, never its words.

It is kept in small files beside the database. A hook must not wait for a writer, and it concerns only this machine.
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from alveary.tokens import fingerprint

_KEPT_SECONDS = 30 * 24 * 3600


@dataclass
class Conversation:
    shown: list[str] = field(default_factory=list)
    """Memories, each with its version."""
    needs_briefing: bool = False
    work_began_at: int = 0
    """The start, or the last checkpoint since. The three below count from there."""
    prompts: int = 0
    transcript_bytes: int = 0
    reminded: bool = False


@contextmanager
def opened(home: Path, name: str | None) -> Iterator[Conversation]:
    """Changes are saved at the end. A conversation with no name, or with a damaged file, starts afresh."""
    conversation = Conversation()
    if name is None:
        yield conversation
        return
    path = _folder(home) / f"{fingerprint(name)[:24]}.json"
    with suppress(OSError, ValueError, TypeError):
        conversation = Conversation(**json.loads(path.read_bytes()))
    yield conversation
    with suppress(OSError):
        path.write_text(json.dumps(asdict(conversation)))


def claim(home: Path, name: str) -> bool:
    """True for the first caller with this name, across processes."""
    try:
        (_folder(home) / name).touch(exist_ok=False)
    except OSError:
        return False
    return True


def sweep(home: Path) -> None:
    for path in _folder(home).glob("*"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()


def _folder(home: Path) -> Path:
    folder = home / "hooks"
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
