"""What the benchmarks need of any memory server."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from benchmarks.client import Client, Reply


@dataclass(frozen=True)
class Written:
    id: str
    """What searches will call this memory."""
    reply: Reply


@dataclass(frozen=True)
class Found:
    ids: list[str]
    reply: Reply


class System(ABC):
    name: str
    modes: tuple[str, ...] = ("default",)

    @abstractmethod
    def start(self, home: Path) -> Client:
        """Start the server on the store in `home`, which may be empty."""

    @abstractmethod
    def write(self, client: Client, key: str, value: str) -> Written | None:
        """None if the server refuses the text as an exact repeat."""

    @abstractmethod
    def search(self, client: Client, query: str, mode: str) -> Found:
        """The best ten."""
