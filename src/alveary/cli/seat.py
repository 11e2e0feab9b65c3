"""Who is at the command line: the human, unless there are signs of an agent's shell."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from alveary import services

if TYPE_CHECKING:
    from alveary.caller import Caller
    from alveary.services.app import App

AGENT_SHELL_MARKERS = {
    "CLAUDECODE": "claude-code",
    "CLAUDE_CODE_CHILD_SESSION": "claude-code",
    "CODEX_SANDBOX": "codex",
    "CODEX_SANDBOX_NETWORK_DISABLED": "codex",
    "CODEX_THREAD_ID": "codex",
    "CURSOR_AGENT": "cursor",
    "GEMINI_CLI": "gemini",
    "OPENCODE": "opencode",
}


def on_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def acting_agent() -> str | None:
    if named := os.environ.get("ALVEARY_AGENT"):
        return named
    marked = (agent for marker, agent in AGENT_SHELL_MARKERS.items() if os.environ.get(marker))
    return None if on_terminal() else next(marked, None)


def account_name() -> str | None:
    name: str | None = click.get_current_context().find_root().params.get("account")
    return name


def take_seat() -> "tuple[App, Caller]":
    """Open the store until the command ends."""
    from alveary.project import find_workspace

    app = click.get_current_context().with_resource(services.app.App())
    account_id = services.access.find_account(app, account_name()).id
    if name := acting_agent():
        caller = services.access.agent(app, account_id, name, workspace=find_workspace(Path.cwd()), window="shell")
    else:
        caller = services.access.human(app, account_id)
    services.upkeep.visit(app, caller)
    return app, caller


def take_human_seat() -> "tuple[App, Caller]":
    app, caller = take_seat()
    caller.require_human()
    return app, caller


def operator() -> "Caller":
    """For work on the whole store, which belongs to no account and may find no store to open."""
    from alveary.caller import HUMAN, Caller

    name = acting_agent()
    return Caller(0, name, agent_id=0) if name else Caller(0, HUMAN)


def confirm(question: str, *, yes: bool) -> None:
    if yes:
        return
    if not on_terminal():
        raise click.ClickException("There is no terminal to ask on, so this needs --yes.")
    click.confirm(question, abort=True)
