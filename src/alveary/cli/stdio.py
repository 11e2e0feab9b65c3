"""The command that an agent's client runs."""

from pathlib import Path

import click

from alveary.cli.seat import account_name


@click.command()
@click.option("--agent", envvar="ALVEARY_AGENT", default="agent", metavar="NAME", help="A new name registers itself.")
@click.option("--tools", type=click.Choice(["all", "core"]), default="all", help="core is the twelve everyday tools.")
@click.option("--project", type=click.Path(path_type=Path), help="The folder that the agent works in.")
def mcp(agent: str, tools: str, project: Path | None) -> None:
    """Serve one agent over MCP on stdio.

    \b
    Example:
      alveary mcp --agent claude-code
    """
    from alveary.mcp.stdio import serve

    # With no workspace, a client passes ${workspaceFolder} on as it is, or expands it to the home folder.
    folder = project and project.expanduser()
    named = folder if folder and folder.is_dir() and folder != Path.home() else None
    serve(agent, core=tools == "core", project=named, account=account_name())
