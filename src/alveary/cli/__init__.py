"""The command line. Commands are imported only when run, so that `--help` and every hook start quickly."""

import gc
import io
import sys
from importlib import import_module

import click

from alveary import __version__
from alveary.errors import AlvearyError

# Section -> command -> (module:function, one line of help)
COMMANDS = {
    "Connect agents": {
        "install": ("install:install", "Wire Alveary into your agents' clients."),
        "uninstall": ("install:uninstall", "Take that wiring out again."),
        "doctor": ("doctor:doctor", "Check the store, the model and the clients."),
        "mcp": ("stdio:mcp", "Serve one agent over MCP on stdio."),
        "hook": ("hook:hook", "Answer a client's session hook."),
        "completion": ("completion:completion", "Print a shell's tab completion script."),
    },
    "Your memory": {
        "add": ("memories:add", "Store a confirmed memory."),
        "search": ("browsing:search", "Find memories by meaning and by keyword."),
        "show": ("browsing:show", "Print one memory."),
        "list": ("browsing:list_memories", "List memories, newest first."),
        "edit": ("memories:edit", "Change a memory."),
        "history": ("browsing:history", "Show a memory's earlier versions."),
        "forget": ("memories:forget", "Move memories to the trash."),
        "restore": ("memories:restore", "Bring back a forgotten memory or an earlier version."),
        "redact": ("memories:redact", "Erase a memory for good."),
        "trash": ("memories:trash", "List or empty the trash."),
    },
    "Govern": {
        "ui": ("page:ui", "Open your inbox and memories in a browser."),
        "review": ("inbox:review", "Go through what agents proposed and noted."),
        "approve": ("inbox:approve", "Confirm entries of the inbox."),
        "reject": ("inbox:reject", "Turn down entries of the inbox."),
        "agent": ("access:agent", "List agents, and set what they may do."),
        "vault": ("access:vault", "List and add vaults."),
        "activity": ("audit:activity", "Show who changed what, and when."),
        "undo": ("audit:undo", "Take back all that an agent did since some time."),
    },
    "Work together": {
        "board": ("board:board", "Show agents' messages, and who holds which task."),
        "say": ("board:post", "Post a message to the board."),
        "fleet": ("fleet:fleet", "Manage fleets, and read the capsules that agents leave."),
    },
    "In and out": {
        "import": ("transfer:import_", "Bring in memories from files, folders and other programs."),
        "export": ("transfer:export", "Write everything to one file, or to a folder of Markdown."),
    },
    "Serve and maintain": {
        "serve": ("serving:serve", "Serve MCP over HTTP with OAuth, the REST API and the page."),
        "key": ("keys:key", "List, create and revoke API keys and OAuth grants."),
        "account": ("accounts:account", "List and add the accounts of a team's server."),
        "backup": ("backups:backup", "Copy the whole store while agents write, or restore it."),
        "move": ("backups:move", "Move the SQLite store to PostgreSQL."),
    },
}
_FLAT = {name: target for section in COMMANDS.values() for name, (target, _) in section.items()}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_FLAT)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _FLAT:
            return None
        module, function = _FLAT[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), function)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name, summary) for name, (_, summary) in section.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except AlvearyError as error:
            from alveary.text import printable

            raise click.ClickException(printable(str(error))) from None
        except UnicodeEncodeError:
            # Python hands on an argument's undecodable bytes as lone surrogates, which no database takes.
            raise click.ClickException("An argument is not valid UTF-8.") from None


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""\b
Examples:
  alveary install
  alveary add "I prefer tabs to spaces"
  alveary search indentation
  alveary review""",
)
@click.option("--account", envvar="ALVEARY_ACCOUNT", metavar="NAME", help="On a team's store: whose memory to use.")
@click.version_option(__version__, prog_name="alveary")
def cli(account: str | None) -> None:
    """One memory that all of your AI agents share and that you govern."""


def main() -> None:
    # Start-up makes many objects and no garbage, and the default of 700 has the collector walk them again and again.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    cli(prog_name="alveary")
