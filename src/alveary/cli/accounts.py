"""The accounts of a team's server."""

import sys
from typing import TYPE_CHECKING

import click

from alveary import clock, services
from alveary.cli.output import json_option, local_time, print_json, print_table, say, yes_option
from alveary.cli.seat import account_name, confirm, on_terminal, take_human_seat
from alveary.cli.serving import port_option, public_url_option

if TYPE_CHECKING:
    from alveary.caller import Caller
    from alveary.services.app import App

_stdin_option = click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def account(context: click.Context, as_json: bool) -> None:
    """List and add accounts, and set how their people sign in.

    \b
    Examples:
      alveary account create support
      alveary account password
    """
    if context.invoked_subcommand is None:
        context.invoke(list_accounts, as_json=as_json)


@account.command("list")
@json_option
def list_accounts(as_json: bool) -> None:
    """List the accounts."""
    found = services.auth.accounts.list_accounts(*take_human_seat()).items()
    if as_json:
        rows = [
            {"name": each.name, "has_password": has, "created_at": clock.iso(each.created_at)} for each, has in found
        ]
        return print_json({"accounts": rows})
    table = ((each.name, "set" if has else "none", local_time(each.created_at)) for each, has in found)
    return print_table(("Account", "Password", "Made"), table, empty="No accounts yet.")


@account.command()
@click.argument("name")
@_stdin_option
def create(name: str, password_stdin: bool) -> None:
    """Add an account. On a terminal it asks for the password."""
    app, caller = take_human_seat()
    chosen = _read_password(password_stdin) if password_stdin or on_terminal() else None
    made = services.auth.accounts.create(app, caller, name, chosen)
    say(f"Made the account '{made.name}'.")
    if chosen is None:
        say(f"It has no password yet. Set one with: alveary account password {made.name}")


@account.command()
@click.argument("name", required=False)
@_stdin_option
def password(name: str | None, password_stdin: bool) -> None:
    """Set the password for the page, and sign out the account's browsers."""
    app, owner, name = _owner(name)
    services.auth.accounts.set_password(app, owner, _read_password(password_stdin))
    say(f"Set the password of the account '{name}'.")


@account.command()
@click.argument("name", required=False)
@port_option
@public_url_option
def link(name: str | None, port: int, public_url: str | None) -> None:
    """Print a link that signs one browser in, within ten minutes."""
    from alveary import web
    from alveary.http.site import Site

    site = Site.at(public_url or f"http://127.0.0.1:{port}")
    app, owner, _ = _owner(name)
    say(web.sign_in_link(site.url, services.auth.sign_in.new_link(app, owner)))


@account.command()
@click.argument("name")
@yes_option
def lock(name: str, yes: bool) -> None:
    """Take away an account's password, browser sessions, keys and grants. Its memories stay."""
    app, owner, name = _owner(name)
    confirm(f"Shut the people and the remote agents of '{name}' out?", yes=yes)
    services.auth.accounts.lock(app, owner)
    say(f"Locked the account '{name}'. A new password or key opens it again.")


def _owner(name: str | None) -> "tuple[App, Caller, str]":
    """Whoever has the command line has the whole store, and so may act for any account."""
    app, _ = take_human_seat()
    found = services.access.find_account(app, name or account_name())
    return app, services.access.human(app, found.id), found.name


def _read_password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    if not on_terminal():
        raise click.ClickException("There is no terminal to ask on, so this needs --password-stdin.")
    chosen: str = click.prompt("Password", hide_input=True, confirmation_prompt=True)
    return chosen
