"""Alveary, as installed beside this interpreter and with default settings."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub.constants import HF_HUB_CACHE

from benchmarks.client import CallFailed, Client
from benchmarks.systems.base import Found, System, Written

PROGRAM = Path(sys.executable).with_name("alveary")


class Alveary(System):
    name = "Alveary"

    def __init__(self, *program: str | Path) -> None:
        self._program = program

    def start(self, home: Path, *options: str | Path, agent: str = "bench") -> Client:
        return Client([*self._program, "mcp", "--agent", agent, *options], self.environment(home), home)

    def write(self, client: Client, key: str, value: str) -> Written:
        return Written(key, client.call("remember", key=key, value=value))

    def search(self, client: Client, query: str, mode: str = "default") -> Found:
        reply = client.call("search_memories", query=query)
        return Found([item["key"] for item in reply.data["items"]], reply)

    def command(self, home: Path, *arguments: str | Path, stdin: str = "") -> str:
        """Run the CLI as the human, and return what it prints."""
        done = subprocess.run(
            [PROGRAM, *arguments], env=self.environment(home), cwd=home, input=stdin, capture_output=True, text=True
        )
        if done.returncode:
            raise CallFailed(f"alveary {arguments[0]}: {done.stderr or done.stdout}")
        return done.stdout

    def environment(self, home: Path) -> dict[str, str]:
        """The user's model cache and network settings, but not their clients, Alveary settings or agent markers."""
        kept = ("PATH", "PYTHONPATH", "HF_", "SSL_", "HTTPS_PROXY", "TMPDIR")
        inherited = {name: value for name, value in os.environ.items() if name.startswith(kept)}
        return inherited | {"HOME": str(home), "HF_HUB_CACHE": HF_HUB_CACHE, "ALVEARY_HOME": str(store_folder(home))}


ALVEARY = Alveary(PROGRAM)
UNGATED = Alveary(sys.executable, Path(__file__).with_name("ungated.py"))


def store_folder(home: Path) -> Path:
    """ALVEARY_HOME. The benchmark's own files lie beside it."""
    return home / "store"


@contextmanager
def new_store() -> Iterator[Path]:
    """The home of a throwaway store."""
    with tempfile.TemporaryDirectory(prefix="alveary-benchmark-") as folder:
        yield Path(folder)
