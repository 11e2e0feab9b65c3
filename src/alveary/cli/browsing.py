"""Commands that read memories."""

from typing import TYPE_CHECKING

import click

from alveary import clock, limits, services
from alveary.caller import SYSTEM
from alveary.cli.options import COUNT, MOMENT
from alveary.cli.output import json_option, local_time, memory_json, print_json, print_table, say
from alveary.cli.seat import take_seat
from alveary.text import excerpt, one_line

if TYPE_CHECKING:
    from alveary.caller import Caller
    from alveary.services.app import App
    from alveary.store.listings import Selection
    from alveary.store.records import Memory, State


@click.command()
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="All given tags must match.")
@click.option("--vault", "vaults", multiple=True, metavar="VAULT")
@click.option("--since", type=MOMENT, help="A time, or a span such as 7d.")
@click.option("--confirmed", is_flag=True, help="Leave out agents' unconfirmed notes.")
@click.option("--limit", default=10, show_default=True, type=click.IntRange(1, 50, clamp=True))
@json_option
def search(
    words: tuple[str, ...],
    tags: tuple[str, ...],
    vaults: tuple[str, ...],
    since: int | None,
    confirmed: bool,
    limit: int,
    as_json: bool,
) -> None:
    """Find memories by meaning and by keyword.

    \b
    Example:
      alveary search how do we deploy
    """
    app, caller = take_seat()
    found = services.search.search(
        app,
        caller,
        " ".join(words),
        limit=limit,
        tags=tags,
        vaults=vaults,
        since=since,
        state="confirmed" if confirmed else None,
    )
    if as_json:
        items = [memory_json(hit.memory, hit.text) | {"score": round(hit.score, 3)} for hit in found.hits]
        return print_json({"items": items, "notice": found.notice})
    if found.notice:
        click.echo(found.notice, err=True)
    rows = ((hit.memory.name, _standing(hit.memory), excerpt(hit.text, 300)) for hit in found.hits)
    return print_table(("Key", "Standing", "Text"), rows, empty="Nothing matches.")


@click.command()
@click.argument("key")
@click.option("--raw", is_flag=True, help="Only the value, byte for byte.")
@json_option
def show(key: str, raw: bool, as_json: bool) -> None:
    """Print one memory, by key or id.

    \b
    Example:
      alveary show logo --raw > logo.png
    """
    app, caller = take_seat()
    found = services.reading.show(app, caller, key)
    memory = found.memory
    if raw:
        return click.echo(found.value.encode() if found.data is None else found.data, nl=False)
    text = memory.preview if memory.is_blob else found.value
    if as_json:
        return print_json(memory_json(memory, text))
    facts = {
        "key": memory.key,
        "id": memory.id,
        "title": memory.title,
        "standing": _standing(memory),
        "vault": memory.vault,
        "project": memory.project,
        "tags": ", ".join(memory.tags),
        "updated": local_time(memory.updated_at),
        "expires": memory.expires_at and local_time(memory.expires_at),
        "same key": ", ".join(f"{other.id} in {other.vault}" for other in found.others),
    }
    for name, fact in facts.items():
        if fact:
            click.echo(click.style(f"{name:<9}", dim=True) + one_line(str(fact)))
    return say(f"\n{text}")


@click.command("list")
@click.option("--tag")
@click.option("--vault")
@click.option("--author", metavar="NAME", help="An agent's name, or human.")
@click.option("--project")
@click.option("--state", type=click.Choice(["noted", "confirmed", "pending"]))
@click.option("--limit", default=50, show_default=True, type=COUNT)
@json_option
def list_memories(
    tag: str | None,
    vault: str | None,
    author: str | None,
    project: str | None,
    state: "State | None",
    limit: int,
    as_json: bool,
) -> None:
    """List memories, newest first.

    \b
    Example:
      alveary list --author codex --state noted
    """
    app, caller = take_seat()
    selection = services.reading.Selection((state,) if state else ("noted", "confirmed"), tag, vault, author, project)
    empty = "No memory matches." if state or selection.equal else "No memories. Store one with `alveary add`."
    print_memories(app, caller, selection, limit, as_json, empty=empty)


@click.command()
@click.argument("key")
@click.option("--limit", default=20, show_default=True, type=COUNT)
@json_option
def history(key: str, limit: int, as_json: bool) -> None:
    """Show a memory's earlier versions, newest first. `alveary restore KEY --version TIME` brings one back.

    \b
    Example:
      alveary history test-command
    """
    app, caller = take_seat()
    _, versions = services.reading.history(
        app, caller, key, limit=limit, chars=limits.VALUE_BYTES if as_json else 1_000
    )
    rows = [
        {
            "version_timestamp": clock.iso(version.recorded_at, exact=True),
            "author": version.author,
            "tags": version.content.tags,
            "value": version.content.value or f"[{version.content.content_type}]",
        }
        for version in versions
    ]
    if as_json:
        return print_json({"versions": rows})
    table = ((row["version_timestamp"], row["author"], excerpt(str(row["value"]), 300)) for row in rows)
    return print_table(("When", "Author", "Text"), table, empty="It has no earlier version.")


def print_memories(
    app: "App", caller: "Caller", selection: "Selection", limit: int, as_json: bool, *, empty: str
) -> None:
    found = services.reading.page(app, caller, selection, limit=limit + 1)
    if as_json:
        return print_json({"items": [memory_json(memory) for memory in found[:limit]], "has_more": len(found) > limit})
    rows = (
        (memory.name if memory.is_live else memory.id, _standing(memory), memory.vault, _gist(memory))
        for memory in found[:limit]
    )
    print_table(("Key", "Standing", "Vault", "Text"), rows, empty=empty)
    if len(found) > limit:
        click.echo("There are more. Raise --limit to see them.", err=True)
    return None


def _gist(memory: "Memory") -> str:
    named = f"{memory.key}: " if memory.key and not memory.is_live else ""
    return named + excerpt(memory.preview, 100)


def _standing(memory: "Memory") -> str:
    if memory.state == "confirmed":
        return memory.state
    if memory.state == "hidden":
        return "hidden until you decide on its erasure"
    if memory.closed_by == SYSTEM:
        return "expired"
    return f"{memory.public_state} by {memory.closed_by or memory.author}"
