"""`install` and `uninstall`."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from alveary import services
from alveary.cli.output import progress_bar, say
from alveary.cli.seat import account_name, take_seat
from alveary.clients.table import CLIENTS, Client
from alveary.errors import AlvearyError, NotFound
from alveary.settings import Settings
from alveary.text import printable

if TYPE_CHECKING:
    from alveary.caller import Caller
    from alveary.clients.entries import Launch
    from alveary.clients.wiring import Wiring
    from alveary.services.app import App

_clients_argument = click.argument(
    "names", metavar="[CLIENT]...", nargs=-1, type=click.Choice(list(CLIENTS), case_sensitive=False)
)
_dry_run_option = click.option("--dry-run", is_flag=True, help="Show each edit, and change nothing.")


@click.command(
    epilog=f"""\b
Clients: {", ".join(CLIENTS)}

\b
Examples:
  alveary install
  alveary install codex cursor
  alveary install --dry-run""",
)
@_clients_argument
@_dry_run_option
@click.option("--hooks/--no-hooks", default=None, help="By default, session hooks are added where a client has them.")
@click.option("--tools", type=click.Choice(["all", "core"]), help="By default, core where a client takes few tools.")
def install(names: tuple[str, ...], dry_run: bool, hooks: bool | None, tools: str | None) -> None:
    """Wire Alveary into the named clients, or into all that are found.

    Everything else in their files stays as it is, comments included. Running it again changes only what is out of date,
    and keeps your earlier choice of hooks and tools.
    """
    clients = _chosen(names)
    if not clients:
        _explain_connecting(dry_run)
        return
    seat = None if dry_run else take_seat()
    alveary = _launch(dry_run)

    def wire(wiring: "Wiring") -> None:
        wiring.add(alveary, core=tools == "core" if tools else None, with_hooks=hooks)
        if not dry_run:
            wiring.save()
        _report(wiring, dry_run, unchanged="already wired")

    wired = _for_each(clients, wire)
    answering = True
    if seat and wired:
        _join_fleet(*seat, wired)
        _fetch_model(seat[0])
        answering = _check_servers(wired)
    if len(wired) < len(clients) or not answering:
        raise click.exceptions.Exit(1)


@click.command(
    epilog="""\b
Examples:
  alveary uninstall cursor
  alveary uninstall --dry-run""",
)
@_clients_argument
@_dry_run_option
def uninstall(names: tuple[str, ...], dry_run: bool) -> None:
    """Take back what `install` added to the named clients, or to all. Your memories stay."""

    def unwire(wiring: "Wiring") -> None:
        wiring.remove()
        if not dry_run:
            wiring.save_removal()
            _leave_fleet(wiring)
        _report(wiring, dry_run, unchanged="was not wired")

    clients = _chosen(names)
    if not clients:
        say("No client was found.")
    if len(_for_each(clients, unwire)) < len(clients):
        raise click.exceptions.Exit(1)


def _chosen(names: tuple[str, ...]) -> list[Client]:
    return [client for name, client in CLIENTS.items() if name in names or (not names and client.is_present())]


def _explain_connecting(dry_run: bool) -> None:
    from alveary.clients import entries, launcher

    say(f"No client was found, so nothing was changed. To wire one all the same, name it: {', '.join(CLIENTS)}.")
    say("\n  alveary install claude-code\n")
    if launcher.runs_from_cache():
        say("For any other MCP client, install Alveary for good (uv tool install), and run this again.")
        return
    env = launcher.store_environment(Settings.from_environment(), account_name(), dry_run=dry_run)
    command, *args = [*launcher.own_command(), "mcp", "--agent", "my-agent"]
    servers = {entries.SERVER_NAME: {"command": command, "args": args, "env": env}}
    say("For any other MCP client, add this to its settings, with a name of your choice for the agent:\n")
    say(json.dumps({"mcpServers": servers}, indent=2, ensure_ascii=False))


def _for_each(clients: list[Client], act: "Callable[[Wiring], None]") -> "list[Wiring]":
    """One client's broken file does not hold up the others. Returns those that went well."""
    from alveary.clients.wiring import Wiring

    done = []
    for client in clients:
        try:
            wiring = Wiring(client, Settings.from_environment().home)
            act(wiring)
            done.append(wiring)
        except AlvearyError as error:
            _complain(f"{client.title}: {error}")
    return done


def _launch(dry_run: bool) -> "Launch":
    from alveary.clients import entries, launcher

    if launcher.runs_from_cache():
        say(f"This Alveary runs from a cache, so a lasting copy {'would be' if dry_run else 'is'} installed with uv.")
        with progress_bar("Installing"):
            command = launcher.lasting_command(dry_run=dry_run)
        say(f"Clients start {command[0]}. To remove it: uv tool uninstall alveary")
    else:
        command = launcher.own_command()
    if launcher.is_temporary(command):
        _complain(f"Warning: {command[0]} is in a temporary folder. If that is cleared, install again.")
    env = launcher.store_environment(Settings.from_environment(), account_name(), dry_run=dry_run)
    return entries.Launch(command, env)


def _report(wiring: "Wiring", dry_run: bool, *, unchanged: str) -> None:
    for file in wiring.changed:
        say(f"{wiring.client.title}: {'would change' if dry_run else 'changed'} {file.path}")
        for edit in file.edits if dry_run else ():
            say(f"  {edit}")
    if not wiring.changed:
        say(f"{wiring.client.title}: {unchanged}")


def _join_fleet(app: "App", caller: "Caller", wired: "list[Wiring]") -> None:
    if not caller.is_human:
        return say("No client was put into a fleet: only the human can, from their own terminal.")
    by_name = {wiring.client.name: wiring for wiring in wired}
    settled = {agent.name for agent in services.access.list_agents(app, caller) if agent.default_fleet_id}
    fleet = services.together.fleets.ensure_default(app, caller, by_name)
    for name in by_name.keys() - settled:
        by_name[name].receipt.fleet_id = fleet.id
        by_name[name].save_receipt()
    members = [agent.name for agent in services.access.list_agents(app, caller) if agent.default_fleet_id == fleet.id]
    return say(f"In the fleet '{fleet.name}', and so able to resume each other's work: {', '.join(members) or 'none'}.")


def _leave_fleet(wiring: "Wiring") -> None:
    if fleet_id := wiring.receipt.fleet_id:
        app, caller = take_seat()
        if caller.is_human:
            with suppress(NotFound):
                services.together.fleets.remove_member(app, caller, fleet_id, wiring.client.name)


def _fetch_model(app: "App") -> None:
    with progress_bar("Fetching the search model") as progress:
        problem = app.index.drain(progress)
    say(
        f"{problem}\nSearch runs on keywords until `alveary doctor` can fetch it." if problem else "The model is ready."
    )


def _check_servers(wired: "list[Wiring]") -> bool:
    from alveary.clients import probe

    with progress_bar("Starting the server"):
        problems = probe.problems([next(iter(wiring.servers().values())) for wiring in wired])
    for wiring, problem in zip(wired, problems, strict=True):
        if problem:
            _complain(f"{wiring.client.title}: the server does not answer: {problem}")
        elif wiring.client.advice and wiring.changed:
            say(wiring.client.advice)
    if not any(problems):
        say("The server answers. Restart your clients to connect them.")
    return not any(problems)


def _complain(text: str) -> None:
    click.echo(printable(text), err=True)
