"""Printing for people and for programs. Stored text never reaches the terminal as control codes or markup."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from alveary import clock
from alveary.text import one_line, printable

if TYPE_CHECKING:
    from alveary.store.records import Memory

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")


def say(text: str = "") -> None:
    click.echo(printable(text))


def say_quoted(text: str) -> None:
    """Set off every line, so that none can pass for one of ours."""
    say("\n".join(f"  | {line}" for line in printable(text).split("\n")))


def say_remains(files_clean: bool, copies: Sequence[Path]) -> None:
    """Where erased text may still be."""
    if not files_clean:
        say("A reader delays clearing the store's files. The next write finishes that.")
    if copies:
        say("These backups and exports in the store's folder may still hold the text:")
        say("\n".join(f"  {path}" for path in copies))


def print_json(data: object) -> None:
    click.echo(json.dumps(data, ensure_ascii=sys.stdout.isatty(), indent=2))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str) -> None:
    """The last column takes the room that is left."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(header, overflow="fold", no_wrap=header in ("Id", "When")) for header in headers]
    table = Table(*columns, box=None, pad_edge=False, header_style="bold")
    for row in rows:
        table.add_row(*(Text(one_line("" if cell is None else str(cell))) for cell in row))
    if not table.row_count:
        return say(empty)
    console = Console(width=None if sys.stdout.isatty() else 1_000)
    with console.capture() as drawn:
        console.print(table)
    return click.echo("\n".join(line.rstrip() for line in drawn.get().splitlines()))


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """Yields a function of (done, total). The bar shows only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def local_time(moment: int) -> str:
    return clock.to_datetime(moment).astimezone().strftime("%Y-%m-%d %H:%M")


def memory_json(memory: "Memory", value: str | None = None) -> dict[str, Any]:
    """Without `value`, a long text is cut, and marked as an excerpt."""
    named = ("id", "key", "title", "tags", "vault", "project", "author", "version", "content_type")
    times = {"created_at": memory.created_at, "updated_at": memory.updated_at, "expires_at": memory.expires_at}
    return {
        **{name: getattr(memory, name) for name in named},
        "state": memory.public_state,
        "value": memory.preview if value is None else value,
        "excerpt": memory.is_cut if value is None else len(value) < memory.length and not memory.is_blob,
        **{name: None if moment is None else clock.iso(moment) for name, moment in times.items()},
    }
