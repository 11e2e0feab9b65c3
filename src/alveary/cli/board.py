"""The human's seat at the board."""

import json
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from alveary import clock, services
from alveary.cli.output import (
    json_option,
    local_time,
    print_json,
    print_table,
    say,
    say_quoted,
    say_remains,
    yes_option,
)
from alveary.cli.seat import confirm, take_human_seat, take_seat
from alveary.project import find_workspace, short_name
from alveary.store.together.records import Claim, Kind, Message, Stage
from alveary.text import one_line, quoted

if TYPE_CHECKING:
    from alveary.caller import Caller
    from alveary.services.app import App

_FOLLOW_SECONDS = 3_600
_FOLLOW_PAGE = 100


@click.group(invoke_without_command=True)
@click.option("--follow", "-f", is_flag=True, help="Keep printing new messages. With --json, one object a line.")
@click.option("--limit", "-n", type=click.IntRange(1, 100_000), default=20, show_default=True, metavar="N")
@json_option
@click.pass_context
def board(context: click.Context, follow: bool, limit: int, as_json: bool) -> None:
    """Show the latest messages, and who holds which task.

    \b
    Examples:
      alveary board --follow
      alveary board release fix-login
    """
    if context.invoked_subcommand:
        return
    app, caller = take_seat()
    if follow:
        _follow(app, caller, limit, as_json)
    messages, claims = (
        services.together.board.read(app, caller, limit=limit).messages,
        services.together.claims.held(app, caller),
    )
    if as_json:
        print_json({"messages": list(map(_message_json, messages)), "claims": list(map(_claim_json, claims))})
        return
    for message in messages:
        _print_message(message)
    if not messages:
        say("The board is empty.")
    if claims:
        say()
        rows = ((each.task_id, each.holder, local_time(each.expires_at), each.project) for each in claims)
        print_table(("Task", "Held by", "Until", "Project"), rows, empty="")


@board.command()
@click.argument("task")
@click.option("--project", metavar="NAME", help="Needed only if several projects have a task of this id.")
def release(task: str, project: str | None) -> None:
    """End the claim on a task, so that another agent can take it."""
    claim = services.together.claims.release(*take_human_seat(), task, project)
    say(f"{claim.holder} no longer holds {quoted(claim.task_id)}.")


@board.command()
@click.argument("message_id", metavar="ID")
@yes_option
def delete(message_id: str, yes: bool) -> None:
    """Erase a message for good."""
    erase_for_good(services.together.board.delete, message_id, yes=yes)


def erase_for_good(delete: "Callable[[App, Caller, str], tuple[bool, list[Path]]]", name: str, *, yes: bool) -> None:
    """A message or a capsule, once the human has agreed."""
    app, caller = take_human_seat()
    confirm(f"Erase {quoted(name)} for good?", yes=yes)
    remains = delete(app, caller, name)
    say(f"{quoted(name)} is erased.")
    say_remains(*remains)


@click.command("say")
@click.argument("words", metavar="TEXT...", nargs=-1, required=True)
@click.option("--to", metavar="AGENT", help="Whom it is for. Every agent can still read it.")
@click.option("--kind", type=click.Choice(get_args(Kind)), help="A handoff waits until an agent answers it.")
@click.option("--stage", type=click.Choice(get_args(Stage)), help="With --task, start claims the task for two hours.")
@click.option("--task", metavar="ID")
@click.option("--ref", "refs", multiple=True, metavar="REF", help="A message id, key or path. May be repeated.")
@click.option("--ttl", type=int, metavar="SECONDS", help="[default: a day; a week for a hand-off]")
@click.option("--everywhere", is_flag=True, help="For every project, and not only that of the working folder.")
@json_option
def post(
    words: tuple[str, ...],
    to: str | None,
    kind: Kind | None,
    stage: Stage | None,
    task: str | None,
    refs: tuple[str, ...],
    ttl: int | None,
    everywhere: bool,
    as_json: bool,
) -> None:
    """Post a message to the board. A TEXT of - is read from standard input.

    \b
    Examples:
      alveary say "Staging is down until noon."
      alveary say --to codex --kind handoff "Finish the login tests."
    """
    app, caller = take_seat()
    if stage == "start" and task and not caller.is_human:
        raise click.ClickException("Claim a task with the tool `say`: a shell cannot tell an agent's windows apart.")
    caller = replace(caller, workspace=None if everywhere else find_workspace(Path.cwd()))
    summary = sys.stdin.read().rstrip("\n") if words == ("-",) else " ".join(words)
    posted = services.together.board.say(
        app, caller, services.together.board.Post(summary, to, kind, stage, task, list(refs), ttl)
    )
    if as_json:
        print_json(_message_json(posted.message))
        return
    say(f"Posted {posted.message.id} as {caller.name}.")
    for remark in posted.remarks:
        say(remark)


def _follow(app: "App", caller: "Caller", limit: int, as_json: bool) -> None:
    """Until interrupted."""
    page, never = services.together.board.read(app, caller, limit=limit), threading.Event()
    try:
        while True:
            for message in page.messages:
                if as_json:
                    click.echo(json.dumps(_message_json(message)))
                else:
                    _print_message(message)
            page = services.together.board.wait(
                app, caller, _FOLLOW_SECONDS, never, after=page.cursor, limit=_FOLLOW_PAGE
            )
    except KeyboardInterrupt:
        raise click.exceptions.Exit from None


def _print_message(message: Message) -> None:
    """The author comes before anything that an agent chose, and the text is set off below."""
    marks = [
        message.recipient and f"to {quoted(message.recipient)}",
        message.kind if message.kind not in ("data", message.stage) else None,
        message.stage,
        message.task_id and f"task {quoted(message.task_id)}",
        "waiting" if message.waits else None,
        message.project and f"in {one_line(short_name(message.project))}",
    ]
    say("  ".join([local_time(message.created_at), message.id, message.author, ", ".join(filter(None, marks))]).strip())
    say_quoted(message.summary)
    if message.refs:
        say_quoted(f"refs: {', '.join(message.refs)}")


def _message_json(message: Message) -> dict[str, object]:
    return message.as_json() | {"expires": clock.iso(message.expires_at)}


def _claim_json(claim: Claim) -> dict[str, object]:
    times = {"since": clock.iso(claim.created_at), "expires": clock.iso(claim.expires_at)}
    return {"task_id": claim.task_id, "holder": claim.holder, "project": claim.project or None, **times}
