"""Commands for the inbox."""

from typing import TYPE_CHECKING, Any

import click

from alveary import services
from alveary.cli.memories import edit_text, report_erasure
from alveary.cli.options import COUNT
from alveary.cli.output import json_option, local_time, memory_json, print_json, print_table, say, yes_option
from alveary.cli.seat import confirm, on_terminal, take_human_seat
from alveary.diff import changes
from alveary.errors import AlvearyError
from alveary.text import excerpt, one_line, plural, printable, quoted

if TYPE_CHECKING:
    from alveary.caller import Caller
    from alveary.services.app import App
    from alveary.services.review import Decided, Item
    from alveary.store.records import Memory

_ASKS = {
    "fact": "proposes a fact",
    "edit": "proposes an edit",
    "forget": "forgot a confirmed memory",
    "redact": "asks to erase a memory for good",
    "note": "noted",
}
_CONTEXT_CHARS = 300
_SCREEN_CHARS = 4_000


@click.command()
@click.option("--limit", default=100, show_default=True, type=COUNT, help="Of waiting entries, and of notes.")
@json_option
def review(limit: int, as_json: bool) -> None:
    """Go through what waits for you, then through agents' new notes, with one key each.

    Off a terminal it lists them. In the JSON, `ref` is an id that `approve` takes only while nothing has changed.

    \b
    Examples:
      alveary review
      alveary review --json
    """
    app, caller = take_human_seat()
    services.review.note_listing(app, caller)
    waiting = services.review.inbox(app, caller, services.review.WAITING, limit=limit)
    notes = services.review.inbox(app, caller, services.review.NOTES, limit=limit)
    if as_json:
        listed = {"pending": waiting, "notes": notes}
        return print_json({name: [_as_json(app, caller, each) for each in items] for name, items in listed.items()})
    items = waiting + notes
    if not on_terminal() or not items:
        # The bare id of an outdated entry approves nothing, so the list gives the ref.
        rows = (
            (each.ref if each.outdated else each.entry.id, each.kind, each.by, excerpt(each.entry.preview, 100))
            for each in items
        )
        return print_table(("Id", "Kind", "By", "Text"), rows, empty="Nothing waits for you.")
    for place, listed_item in enumerate(items, 1):
        click.secho(f"\n── {place} of {len(items)} " + "─" * 40, dim=True)
        try:
            # An earlier decision may have changed what this entry would do.
            if not _decide(app, caller, services.review.item(app, caller, listed_item.entry.id)):
                break
        except AlvearyError as error:
            click.secho(printable(str(error)), fg="yellow")
    return None


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--keep-expiry", is_flag=True, help="Keep an expiry that the agent set.")
@yes_option
def approve(ids: tuple[str, ...], keep_expiry: bool, yes: bool) -> None:
    """Confirm entries of the inbox, all or none. Off a terminal this needs --yes.

    \b
    Example:
      alveary approve m_k3v7q2xw5hzt --yes
    """
    app, caller = take_human_seat()
    if not yes and on_terminal():
        items = [services.review.item(app, caller, each) for each in ids]
        for each in items:
            _show(app, caller, each)
        ids = tuple(each.ref for each in items)
    confirm(f"Approve {plural(len(ids), 'entry', 'entries')}?", yes=yes)
    _report(services.review.approve(app, caller, ids, keep_expiry=keep_expiry))


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
def reject(ids: tuple[str, ...]) -> None:
    """Turn down entries of the inbox. They go to the trash; a memory that an agent forgot comes back.

    \b
    Example:
      alveary reject m_k3v7q2xw5hzt
    """
    app, caller = take_human_seat()
    _report(services.review.reject(app, caller, ids))


def _decide(app: "App", caller: "Caller", item: "Item") -> bool:
    """False to stop."""
    text = _show(app, caller, item)
    keys = {"a": "approve", "e": "edit", "k": "keep its expiry and approve", "r": "reject", "s": "skip", "q": "quit"}
    if item.kind in ("forget", "redact") or item.entry.is_blob:
        del keys["e"]
    if item.kind in ("forget", "redact") or not item.entry.expiry_by_agent:
        del keys["k"]
    click.echo("\n" + "  ".join(f"[{key}]{meaning[1:]}" for key, meaning in keys.items()))
    while (key := click.getchar().lower()) not in keys:
        pass
    if key == "r":
        _report(services.review.reject(app, caller, [item.ref]))
    elif key == "e" and (edited := edit_text(text)) == text:
        return _decide(app, caller, item)
    elif key in "aek":
        wording = edited if key == "e" else None
        _report(services.review.approve(app, caller, [item.ref], text=wording, keep_expiry=key == "k"))
    return key != "q"


def _show(app: "App", caller: "Caller", item: "Item") -> str:
    entry = item.entry
    new, old = services.review.texts(app, caller, item)
    named = f" {quoted(entry.key)}" if entry.key else ""
    click.secho(f"{item.by} {_ASKS[item.kind]}{named}", bold=True)
    for name, fact in _facts(item).items():
        click.secho(f"{name}: {one_line(fact)}", dim=True)
    body = "\n".join(f"│ {line}" for line in (printable(new) if old is None else _diff(old, new)).split("\n"))
    (click.echo_via_pager if len(body) > _SCREEN_CHARS else click.echo)(body)
    for hit in services.review.similar(app, caller, [item]).get(entry.id, []):
        click.secho(f"may repeat or contradict {quoted(hit.memory.name)} ({hit.memory.state}):", fg="yellow")
        say(f"│ {excerpt(hit.text, 300)}")
    return new


def _facts(item: "Item") -> dict[str, str]:
    facts = _placing(item.entry)
    if item.target:
        before = _placing(item.target)
        changed = {name for name in facts if facts[name] != before[name]}
        facts |= {name: f"{before[name] or 'none'} → {facts[name] or 'none'}" for name in changed}
    if item.superseded:
        facts["replaces"] = f"{quoted(item.superseded.name)} {excerpt(item.superseded.preview, 200)}"
    facts["reason"] = item.reason or ""
    return {name: fact for name, fact in facts.items() if fact}


def _placing(memory: "Memory") -> dict[str, str]:
    return {
        "title": memory.title or "",
        "vault": memory.vault,
        "project": memory.project or "",
        "tags": ", ".join(memory.tags),
        "expires": local_time(memory.expires_at) if memory.expires_at else "",
    }


def _diff(old: str, new: str) -> str:
    """Marked with brackets as well as colour, so that it reads without colour too."""
    drawn = []
    for verb, text in changes(old, new):
        text = printable(text)
        if verb == "same":
            drawn.append(
                text if len(text) < 3 * _CONTEXT_CHARS else f"{text[:_CONTEXT_CHARS]} … {text[-_CONTEXT_CHARS:]}"
            )
        else:
            drawn.append(
                click.style(f"[-{text}-]", fg="red") if verb == "removed" else click.style(f"{{+{text}+}}", fg="green")
            )
    return "".join(drawn)


def _as_json(app: "App", caller: "Caller", item: "Item") -> dict[str, Any]:
    new, old = services.review.texts(app, caller, item)
    return memory_json(item.entry, new) | {
        "ref": item.ref,
        "kind": item.kind,
        "by": item.by,
        "edits": item.target and memory_json(item.target, old),
        "supersedes": item.superseded and memory_json(item.superseded),
        "reason": item.reason,
    }


def _report(decided: "Decided") -> None:
    for memory in decided.memories:
        if memory.state != "redacted":
            say(f"{quoted(memory.name)} is {memory.public_state}.")
    for erasure in decided.erasures:
        report_erasure(erasure)
