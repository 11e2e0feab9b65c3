"""Commands for seeing and taking back what was done."""

import click

from alveary import clock, services
from alveary.cli.options import COUNT, MOMENT
from alveary.cli.output import json_option, local_time, print_json, print_table, say, yes_option
from alveary.cli.seat import confirm, take_human_seat
from alveary.text import quoted

_NAMED_MOST = 20


@click.command()
@click.option("--agent", metavar="NAME", help="Only this actor: an agent's name, or human.")
@click.option("--since", type=MOMENT, help="A time, or a span such as 2h.")
@click.option("--limit", default=50, show_default=True, type=COUNT)
@json_option
def activity(agent: str | None, since: int | None, limit: int, as_json: bool) -> None:
    """Show who changed what, and when, newest first.

    \b
    Example:
      alveary activity --agent codex --since 2h
    """
    app, caller = take_human_seat()
    events = services.audit.recent(app, caller, actor=agent and agent.lower(), since=since or 0, limit=limit)
    if as_json:
        listed = [
            {"at": clock.iso(event.at), "actor": event.actor, "action": event.action, "detail": event.detail}
            | {"id": memory and memory.id, "key": memory and memory.key}
            for event, memory in events
        ]
        return print_json({"events": listed})
    rows = (
        (
            local_time(event.at),
            event.actor,
            event.action,
            " ".join(filter(None, [memory and memory.name, event.detail])),
        )
        for event, memory in events
    )
    return print_table(("When", "Who", "Did", "What"), rows, empty="Nothing has happened.")


@click.command()
@click.option("--agent", required=True, metavar="NAME")
@click.option("--since", required=True, type=MOMENT, help="A time, or a span such as 2h.")
@click.option("--dry-run", is_flag=True, help="Only show what would be taken back.")
@yes_option
def undo(agent: str, since: int, dry_run: bool, yes: bool) -> None:
    """Take back all that an agent did since some time.

    What it wrote goes to the trash, and what it changed or forgot comes back. Later work by others stays.

    \b
    Example:
      alveary undo --agent codex --since 2h
    """
    app, caller = take_human_seat()
    if dry_run or not yes:
        _report(services.undo.undo_agent(app, caller, agent, since, dry_run=True), "Would take back")
    if not dry_run:
        confirm("Go ahead?", yes=yes)
        _report(services.undo.undo_agent(app, caller, agent, since), "Took back")


def _report(undone: "services.undo.Undone", verb: str) -> None:
    say(f"{verb} {undone.summary}.")
    for memory in undone.reverted[:_NAMED_MOST]:
        say(f"  {quoted(memory.name)}")
    for memory, why in undone.left:
        say(f"Left {quoted(memory.name)} as it is: {why}.")
