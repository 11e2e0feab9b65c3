"""Where the benchmarks read their data and keep what is slow to make."""

from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Folders:
    data: Path
    cache: Path

    def store(self, system: str, name: str) -> Path:
        """The home of one system's store, created if need be."""
        home = self.cache / "stores" / system / name
        home.mkdir(parents=True, exist_ok=True)
        return home
