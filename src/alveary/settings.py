"""Where the store lives and which model it uses, read from the environment."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Settings:
    home: Path
    database_url: str | None = None
    model: str | None = None

    @classmethod
    def from_environment(cls) -> "Settings":
        home = os.environ.get("ALVEARY_HOME")
        return cls(
            # A relative home hangs from the user's folder, so the store never follows the working directory.
            home=Path.home() / Path(home).expanduser() if home else platformdirs.user_data_path("alveary", False),
            database_url=os.environ.get("ALVEARY_DATABASE_URL") or None,
            model=os.environ.get("ALVEARY_MODEL") or None,
        )
