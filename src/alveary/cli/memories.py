"""Commands that change memories."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from alveary import limits, services
from alveary.cli.browsing import print_memories
from alveary.cli.options import COUNT, DURATION
from alveary.cli.output import json_option, memory_json, print_json, say, say_remains, yes_option
from alveary.cli.seat import confirm, on_terminal, take_human_seat, take_seat
from alveary.errors import InvalidInput
from alveary.project import find_workspace
from alveary.text import excerpt, plural, quoted

if TYPE_CHECKING:
    from alveary.services.erasure import Erasure
    from alveary.services.writing import Written

_tag_option = click.option("--tag", "tags", multiple=True, metavar="TAG", help="Repeat for more tags.")
_vault_option = click.option("--vault", metavar="VAULT")
_title_option = click.option("--title")
_expiry_option = click.option("--expires-in", type=DURATION, help="Such as 12h or 30d; 0 for never.")


@click.command()
@click.argument("text")
@click.option("--key", help="A short name. An existing memory under it is updated.")
@_title_option
@_vault_option
@_tag_option
@_expiry_option
@click.option("--here", is_flag=True, help="It holds only in the project of this folder.")
@json_option
def add(
    text: str,
    key: str | None,
    title: str | None,
    vault: str | None,
    tags: tuple[str, ...],
    expires_in: int | None,
    here: bool,
    as_json: bool,
) -> None:
    """Store a confirmed memory. With - as TEXT, read it from standard input.

    \b
    Examples:
      alveary add "I prefer tabs to spaces" --tag pinned
      alveary add "Run the tests with make check" --key test-command --here
    """
    app, caller = take_seat()
    if here:
        if not (workspace := find_workspace(Path.cwd())):
            raise InvalidInput("--here needs a git repository, and this folder is not in one.")
        caller = replace(caller, workspace=workspace)
    write = services.writing.Write(
        key, _text(text), title=title, tags=list(tags) or None, vault=vault, ttl_seconds=expires_in
    )
    _report(services.writing.remember(app, caller, write), as_json)


@click.command()
@click.argument("key")
@click.argument("text", required=False)
@_title_option
@_vault_option
@_tag_option
@click.option("--no-tags", is_flag=True, help="Remove all tags.")
@_expiry_option
@click.option("--everywhere", is_flag=True, help="It holds in all projects.")
@json_option
def edit(
    key: str,
    text: str | None,
    title: str | None,
    vault: str | None,
    tags: tuple[str, ...],
    no_tags: bool,
    expires_in: int | None,
    everywhere: bool,
    as_json: bool,
) -> None:
    """Change a memory, by key or id. With no TEXT and no option, open your editor.

    \b
    Examples:
      alveary edit test-command "Run the tests with just test"
      alveary edit test-command --vault reference
    """
    app, caller = take_seat()
    now = services.reading.to_edit(app, caller, key)
    write = services.writing.Write(
        now.memory.id, now.value, now.data, now.memory.content_type, version=now.memory.version
    )
    changed = replace(write, title=title, tags=[] if no_tags else list(tags) or None, vault=vault)
    changed = replace(changed, ttl_seconds=expires_in, everywhere=everywhere)
    if text is None and changed == write:
        if now.data is not None or not on_terminal():
            raise InvalidInput("Give the new TEXT, or an option that says what to change.")
        changed = replace(changed, value=edit_text(now.value))
        if changed == write:
            # Saving would confirm a note, and leaving an editor is no consent to that.
            return say("Nothing was changed.")
    elif text is not None:
        changed = replace(changed, value=_text(text), data=None, content_type=None)
    return _report(services.writing.remember(app, caller, changed), as_json)


@click.command()
@click.argument("keys", metavar="KEY...", nargs=-1)
@click.option("--tag", help="Forget all that has this tag.")
def forget(keys: tuple[str, ...], tag: str | None) -> None:
    """Move memories to the trash, by key or id. `alveary restore` brings one back.

    \b
    Example:
      alveary forget test-command
    """
    if not keys and not tag:
        raise click.UsageError("Give a KEY or --tag.")
    app, caller = take_seat()
    for key in keys:
        say(f"Moved {quoted(services.forgetting.forget(app, caller, key).name)} to the trash.")
    if tag:
        forgotten, skipped = services.forgetting.forget_tagged(app, caller, tag)
        say(
            f"Moved {plural(forgotten, 'memory', 'memories')} to the trash."
            + f" Skipped {skipped} confirmed." * bool(skipped)
        )


@click.command()
@click.argument("key")
@click.option("--version", metavar="TIME", help="A version's time, as `alveary history` prints it.")
def restore(key: str, version: str | None) -> None:
    """Bring a memory back from the trash, or bring back one of its earlier versions.

    \b
    Examples:
      alveary restore test-command
      alveary restore test-command --version 2027-01-04T09:30:12.482113Z
    """
    app, caller = take_seat()
    if version:
        return _report(services.writing.restore_version(app, caller, key, version), False)
    memory = services.forgetting.restore(app, caller, key)
    return say(f"{quoted(memory.name)} is {memory.state}.")


@click.command()
@click.argument("key")
@click.option("--reason", help="For the activity log.")
@yes_option
def redact(key: str, reason: str | None, yes: bool) -> None:
    """Erase a memory, with all its versions, from the store and its files. This cannot be undone.

    \b
    Example:
      alveary redact home-address --reason "personal data"
    """
    app, caller = take_human_seat()
    memory = services.reading.show(app, caller, key).memory
    confirm(f"Erase {quoted(memory.name)} ({quoted(excerpt(memory.preview, 60))}) for good?", yes=yes)
    report_erasure(services.erasure.redact(app, caller, key, reason))


@click.command()
@click.option("--empty", is_flag=True, help="Delete all that is in it, for good.")
@click.option("--limit", default=50, show_default=True, type=COUNT)
@yes_option
@json_option
def trash(empty: bool, limit: int, yes: bool, as_json: bool) -> None:
    """List what was forgotten, rejected or has expired. It is kept until you empty the trash.

    \b
    Examples:
      alveary trash
      alveary trash --empty
    """
    app, caller = take_human_seat()
    if not empty:
        return print_memories(app, caller, services.forgetting.TRASH, limit, as_json, empty="The trash is empty.")
    confirm("Delete all that is in the trash for good?", yes=yes)
    return say(f"Deleted {plural(services.forgetting.empty_trash(app, caller), 'memory', 'memories')}.")


def edit_text(text: str) -> str:
    """The text as it comes back from the person's editor, less the final line break that editors add."""
    edited = click.edit(text, extension=".md")
    if edited is None:
        return text
    return edited if text.endswith("\n") else edited.removesuffix("\n")


def report_erasure(erasure: "Erasure") -> None:
    say(f"{quoted(erasure.memory.name)} {'was erased before' if erasure.outcome == 'already' else 'is erased'}.")
    say_remains(erasure.files_clean, erasure.copies)


def _text(argument: str) -> str:
    if argument != "-":
        return argument
    # One byte past the limit is enough for the refusal. Bytes that are not UTF-8 are refused further on.
    return sys.stdin.buffer.read(limits.VALUE_BYTES + 2).decode("utf-8-sig", "surrogateescape").removesuffix("\n")


def _report(written: "Written", as_json: bool) -> None:
    if as_json:
        similar = [memory_json(hit.memory) for hit in written.similar]
        return print_json({"outcome": written.outcome, **memory_json(written.memory), "similar": similar})
    name = quoted(written.name)
    if written.outcome == "queued":
        say(f"Queued {name} for the human's review.")
    else:
        say(f"{written.outcome.capitalize()}: {name}, {written.memory.state}, in the vault {written.memory.vault}.")
    for hit in written.similar:
        say(f"  Similar: {quoted(hit.memory.name)} {excerpt(hit.text, 80)}")
    return None
