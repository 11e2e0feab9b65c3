"""Commands for agents and vaults."""

import click

from alveary import clock, services
from alveary.caller import Policy
from alveary.cli.output import json_option, print_json, print_table, say
from alveary.cli.seat import take_human_seat, take_seat

_POLICY = click.Choice(["direct", "review"])


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def agent(context: click.Context, as_json: bool) -> None:
    """List agents, and set what they may do.

    \b
    Examples:
      alveary agent policy codex review
      alveary agent grant claude-code private
    """
    if context.invoked_subcommand is None:
        context.invoke(list_agents, as_json=as_json)


@agent.command("list")
@json_option
def list_agents(as_json: bool) -> None:
    """List the agents, with their policies and grants."""
    app, caller = take_human_seat()
    agents = services.access.list_agents(app, caller)
    if as_json:
        listed = [
            {"name": each.name, "policy": each.policy, "grants": each.grants, "revoked": bool(each.revoked_at)}
            | {"last_active": each.last_active and clock.iso(each.last_active), "last_project": each.last_project}
            for each in agents
        ]
        return print_json({"agents": listed, "default_policy": services.access.default_policy(app, caller)})
    rows = (
        (
            each.name,
            "revoked" if each.revoked_at else each.policy,
            ", ".join(each.grants),
            clock.age(each.last_active) if each.last_active else "never",
            each.last_project,
        )
        for each in agents
    )
    headers = ("Agent", "Policy", "Private vaults", "Last active", "Project")
    return print_table(headers, rows, empty="No agent has connected yet. Run `alveary install`.")


@agent.command()
@click.argument("name")
@click.argument("policy", type=_POLICY)
def policy(name: str, policy: Policy) -> None:
    """direct: its notes are stored at once, unconfirmed. review: all its writes wait for you."""
    changed = services.access.set_policy(*take_human_seat(), name, policy)
    say(f"{changed.name} now has the policy {policy}{', but stays revoked' if changed.revoked_at else ''}.")


@agent.command("default-policy")
@click.argument("policy", type=_POLICY)
def default_policy(policy: Policy) -> None:
    """Set the policy that new agents start with."""
    services.access.set_default_policy(*take_human_seat(), policy)
    say(f"New agents now start with the policy {policy}.")


@agent.command()
@click.argument("name")
@click.argument("vault")
def grant(name: str, vault: str) -> None:
    """Let an agent see a private vault."""
    services.access.set_grant(*take_human_seat(), name, vault, granted=True)
    say(f"{name} now sees the vault {vault}.")


@agent.command()
@click.argument("name")
@click.argument("vault")
def ungrant(name: str, vault: str) -> None:
    """Take a private vault away from an agent."""
    services.access.set_grant(*take_human_seat(), name, vault, granted=False)
    say(f"{name} no longer sees the vault {vault}.")


@agent.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Shut an agent out, from its next call and for good. What it wrote stays: see `alveary undo`."""
    services.access.revoke(*take_human_seat(), name)
    say(f"{name} is revoked.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def vault(context: click.Context, as_json: bool) -> None:
    """List and add vaults.

    \b
    Example:
      alveary vault add health --private
    """
    if context.invoked_subcommand is None:
        context.invoke(list_vaults, as_json=as_json)


@vault.command("list")
@json_option
def list_vaults(as_json: bool) -> None:
    """List the vaults, and how many memories each holds."""
    counts = services.access.list_vaults(*take_seat())
    if as_json:
        return print_json({"vaults": [each._asdict() | {"memories": count} for each, count in counts.items()]})
    rows = ((each.name, "private" if each.private else "open", f"{count:,}") for each, count in counts.items())
    return print_table(("Vault", "Kind", "Memories"), rows, empty="")


@vault.command("add")
@click.argument("name")
@click.option("--private", is_flag=True, help="Only agents that you grant it can see it.")
def add_vault(name: str, private: bool) -> None:
    """Add a vault."""
    added = services.access.add_vault(*take_human_seat(), name, private=private)
    say(f"Added the {'private' if private else 'open'} vault {added.name}.")
