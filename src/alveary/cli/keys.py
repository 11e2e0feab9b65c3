"""API keys and OAuth grants."""

from typing import TYPE_CHECKING, Any

import click

from alveary import clock, services
from alveary.caller import ALL_SCOPES
from alveary.cli.output import json_option, local_time, print_json, print_table, say
from alveary.cli.seat import take_human_seat

if TYPE_CHECKING:
    from alveary.store.auth.credentials import Credential


def _choose_account(context: click.Context, parameter: click.Parameter, name: str | None) -> None:
    if name:
        context.find_root().params["account"] = name


account_option = click.option(
    "--account", metavar="NAME", expose_value=False, callback=_choose_account, help="On a team's store: whose keys."
)


@click.group(invoke_without_command=True)
@json_option
@account_option
@click.pass_context
def key(context: click.Context, as_json: bool) -> None:
    """List, create and revoke API keys and OAuth grants.

    \b
    Examples:
      alveary key create --agent ci --scope memories:read
      alveary key revoke k_3kq7v2m5xw4d
    """
    if context.invoked_subcommand is None:
        context.invoke(list_keys, as_json=as_json)


@key.command("list")
@json_option
@account_option
def list_keys(as_json: bool) -> None:
    """List the keys and grants that work now."""
    found = services.auth.keys.list_credentials(*take_human_seat())
    if as_json:
        return print_json({"keys": [_as_json(each) for each in found]})
    return print_table(
        ("Id", "Kind", "Agent", "Scopes", "Made", "Last used", "Label"),
        map(_as_row, found),
        empty="No keys yet. Make one with: alveary key create --agent NAME",
    )


@key.command()
@click.option("--agent", required=True, metavar="NAME", help="Whom the key acts as. A new name registers itself.")
@click.option("--scope", "scopes", multiple=True, metavar="S", help="memories:read or memories:write; both by default.")
@click.option("--label", default="", help="A note for yourself, such as where the key is used.")
@account_option
def create(agent: str, scopes: tuple[str, ...], label: str) -> None:
    """Make an API key and print it. It cannot be shown again."""
    chosen = " ".join(scopes).replace(",", " ").split() if scopes else ALL_SCOPES
    credential, secret = services.auth.keys.create(*take_human_seat(), agent, chosen, label)
    click.echo(f"Made the key {credential.id} for '{credential.agent}'. It is shown only this once.", err=True)
    say(secret)


@key.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@account_option
def revoke(ids: tuple[str, ...]) -> None:
    """End keys or grants, from their next call."""
    app, caller = take_human_seat()
    for credential_id in ids:
        revoked = services.auth.keys.revoke(app, caller, credential_id)
        say(f"Revoked {revoked.id} of '{revoked.agent}'.")


def _as_row(each: "Credential") -> tuple[str, ...]:
    used = clock.age(each.last_used_at) if each.last_used_at else "never"
    return each.id, each.kind, each.agent, " ".join(each.scopes), local_time(each.created_at), used, each.label


def _as_json(each: "Credential") -> dict[str, Any]:
    return {
        **{name: getattr(each, name) for name in ("id", "kind", "agent", "scopes", "label")},
        "created_at": clock.iso(each.created_at),
        "last_used_at": clock.iso(each.last_used_at) if each.last_used_at else None,
    }
