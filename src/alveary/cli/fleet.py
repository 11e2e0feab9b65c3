"""Commands for fleets, and for the capsules that agents leave."""

import click

from alveary import clock, services
from alveary.cli.board import erase_for_good
from alveary.cli.output import json_option, local_time, print_json, print_table, say, say_quoted, yes_option
from alveary.cli.seat import confirm, take_human_seat
from alveary.project import short_name
from alveary.store.together.records import LONG_FIELDS
from alveary.text import excerpt, one_line, plural, quoted

_fleet_argument = click.argument("ref", metavar="FLEET")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def fleet(context: click.Context, as_json: bool) -> None:
    """Manage fleets, whose members read each other's capsules. FLEET is a name or an id.

    \b
    Examples:
      alveary fleet create team
      alveary fleet add team claude-code codex --default
      alveary fleet capsules
    """
    if context.invoked_subcommand is None:
        context.invoke(list_fleets, as_json=as_json)


@fleet.command("list")
@json_option
def list_fleets(as_json: bool) -> None:
    """List the fleets and their members."""
    rolls = services.together.fleets.listing(*take_human_seat())
    if as_json:
        listed = [
            {"fleet_id": roll.fleet.id, "name": roll.fleet.name, "owner": roll.fleet.owner}
            | {"members": [{"name": each.name, "default": each.is_default} for each in roll.members]}
            for roll in rolls
        ]
        return print_json({"fleets": listed})
    rows = (
        (
            roll.fleet.id,
            roll.fleet.name,
            roll.fleet.owner,
            ", ".join(each.name + (" (default)" if each.is_default else "") for each in roll.members),
        )
        for roll in rolls
    )
    return print_table(("Id", "Name", "Owner", "Members"), rows, empty="There is no fleet yet.")


@fleet.command()
@click.argument("name")
def create(name: str) -> None:
    """Make an empty fleet."""
    made = services.together.fleets.create(*take_human_seat(), name)
    say(f"Created the fleet {quoted(made.name)}, with the id {made.id}.")


@fleet.command()
@_fleet_argument
@click.argument("names", metavar="AGENT...", nargs=-1, required=True)
@click.option("--default", is_flag=True, help="Make it their default fleet, which all their new capsules reach.")
def add(ref: str, names: tuple[str, ...], default: bool) -> None:
    """Admit agents, with no invite."""
    joined = services.together.fleets.add_members(*take_human_seat(), ref, names, default=default)
    reach = "All their new capsules reach it." if default else "A capsule reaches it when left with its fleet_id."
    say(f"The fleet {quoted(joined.name)} now has {', '.join(names)}. {reach}")


@fleet.command()
@_fleet_argument
@click.argument("name", metavar="AGENT")
def remove(ref: str, name: str) -> None:
    """End a member's access at once. Its capsules stay in the fleet."""
    say(f"Removed {services.together.fleets.remove_member(*take_human_seat(), ref, name).name} from the fleet.")


@fleet.command("default")
@click.argument("name", metavar="AGENT")
@click.argument("ref", metavar="[FLEET]", required=False)
@click.option("--none", is_flag=True, help="Give the agent no default fleet. It stays a member.")
def set_default(name: str, ref: str | None, none: bool) -> None:
    """Set the fleet that all of an agent's new capsules reach."""
    if bool(ref) == none:
        raise click.UsageError("Give either a FLEET or --none.")
    if ref:
        chosen = services.together.fleets.add_members(*take_human_seat(), ref, [name], default=True)
        say(f"{name} now has the default fleet {quoted(chosen.name)}.")
    else:
        services.together.fleets.clear_default(*take_human_seat(), name)
        say(f"{name} now has no default fleet.")


@fleet.command()
@_fleet_argument
@click.option("--uses", type=click.IntRange(1), default=1, show_default=True, metavar="N")
def invite(ref: str, uses: int) -> None:
    """Print an invite, for an agent of another account. Earlier invites stop working."""
    made = services.together.fleets.invite(*take_human_seat(), ref, uses)
    say(made.token)
    click.echo(f"It admits {plural(made.uses, 'agent')} until {local_time(made.expires_at)}.", err=True)


@fleet.command()
@_fleet_argument
@yes_option
def delete(ref: str, yes: bool) -> None:
    """End a fleet. Each capsule stays with its author."""
    app, caller = take_human_seat()
    confirm(f"Delete the fleet {quoted(ref)}?", yes=yes)
    say(f"Deleted the fleet {quoted(services.together.fleets.delete(app, caller, ref).name)}.")


@fleet.command()
@click.argument("ref", metavar="[FLEET]", required=False)
@click.option("--limit", "-n", type=click.IntRange(1, 100_000), default=20, show_default=True, metavar="N")
@json_option
def capsules(ref: str | None, limit: int, as_json: bool) -> None:
    """List the latest capsules of your agents, or of one fleet."""
    found = services.together.capsules.latest(*take_human_seat(), fleet=ref, limit=limit)
    if as_json:
        return print_json({"capsules": [capsule.as_json() for capsule in found]})
    rows = (
        (each.id, clock.age(each.created_at), each.author, short_name(each.project), excerpt(each.goal, 80))
        for each in found
    )
    return print_table(("Id", "When", "By", "Project", "Goal"), rows, empty="There is no capsule.")


@fleet.command()
@click.argument("note_id", metavar="ID")
@json_option
def read(note_id: str, as_json: bool) -> None:
    """Print one capsule whole."""
    capsule = services.together.capsules.get(*take_human_seat(), note_id)
    if as_json:
        print_json(capsule.as_json())
        return
    place = f", in {one_line(capsule.project)}" if capsule.project else ""
    say(f"{'Sealed' if capsule.sealed else 'Checkpoint'} by {capsule.author}, {clock.age(capsule.created_at)}{place}")
    for name in (*LONG_FIELDS, "handoff_to"):
        if value := capsule.body.get(name):
            say(f"{name}:")
            say_quoted(value if isinstance(value, str) else "\n".join(f"- {item}" for item in value))


@fleet.command()
@click.argument("note_id", metavar="ID")
@yes_option
def erase(note_id: str, yes: bool) -> None:
    """Erase a capsule for good."""
    erase_for_good(services.together.capsules.delete, note_id, yes=yes)
