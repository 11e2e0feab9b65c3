"""`backup` and `move`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from alveary import services
from alveary.cli.output import json_option, print_json, progress_bar, say, yes_option
from alveary.cli.seat import confirm, operator
from alveary.settings import Settings
from alveary.text import plural

if TYPE_CHECKING:
    from alveary.services.transfer.backups import Copied


@click.command(
    epilog="""\b
Examples:
  alveary backup
  alveary backup /mnt/backups
  alveary backup --restore memory.db""",
)
@click.argument("path", metavar="[FILE]", required=False, type=click.Path(path_type=Path, readable=False))
@click.option("--restore", is_flag=True, help="Put the store back as it is in FILE.")
@yes_option
@json_option
def backup(path: Path | None, restore: bool, yes: bool, as_json: bool) -> None:
    """Copy the whole store to FILE, or into a folder, while agents go on writing.

    The file holds every account, with private vaults, history and credentials. It is the same from SQLite and from
    PostgreSQL, and restores into either. A restore keeps the SQLite store that it replaces; PostgreSQL must be empty.
    """
    settings = Settings.from_environment()
    if not restore:
        with progress_bar("Copying") as progress:
            copied = services.transfer.backups.back_up(settings, operator(), path, progress)
        return _report(copied, f"Backed up {_contents(copied)} to {copied.place}.", as_json)
    if path is None:
        raise click.UsageError("Name the backup to restore.")
    confirm(f"Replace the whole store with {path}?", yes=yes)
    with progress_bar("Restoring") as progress:
        copied = services.transfer.backups.restore(settings, operator(), path, progress)
    kept = f" What was there is kept as {copied.set_aside}." if copied.set_aside else ""
    return _report(copied, f"Restored {_contents(copied)}.{kept}", as_json)


@click.command(
    epilog="""\b
Examples:
  alveary move postgresql://alveary@db.example.com/alveary
  alveary move --copy postgresql:///trial""",
)
@click.argument("url", required=False)
@click.option("--copy", is_flag=True, help="Let the SQLite store go on taking writes, as for a trial.")
@click.option("--cancel", is_flag=True, help="Let a SQLite store that was moved take writes again.")
@json_option
def move(url: str | None, copy: bool, cancel: bool, as_json: bool) -> None:
    """Move the whole SQLite store into an empty PostgreSQL database, and check every row.

    Keys, passwords, fleets and history go along. The SQLite file stays and can be read, but refuses writes, so that
    none is left behind in it.
    """
    if cancel == bool(url):
        raise click.UsageError("Give either the database's URL or --cancel.")
    if not url:
        services.transfer.backups.reopen(Settings.from_environment(), operator())
        return say("The SQLite store takes writes again. It holds nothing that was written to PostgreSQL since.")
    with progress_bar("Moving") as progress:
        copied = services.transfer.backups.move(Settings.from_environment(), operator(), url, progress, keep_open=copy)
    return _report(
        copied,
        f"{'Copied' if copy else 'Moved'} {_contents(copied)} to {copied.place}, and verified every row.\n"
        "To use it, set ALVEARY_DATABASE_URL to its URL wherever Alveary runs.",
        as_json,
    )


def _contents(copied: "Copied") -> str:
    memories = plural(copied.rows["memories"], "memory", "memories")
    return f"{memories} of {plural(copied.rows['accounts'], 'account')}"


def _report(copied: "Copied", sentence: str, as_json: bool) -> None:
    if as_json:
        print_json(
            {"place": copied.place, "set_aside": copied.set_aside and str(copied.set_aside), "rows": copied.rows}
        )
    else:
        say(sentence)
