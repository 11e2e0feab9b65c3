"""The command that a client's session hooks run."""

import os
from functools import partial
from typing import get_args

import click

from alveary.cli.seat import account_name
from alveary.clients.table import CLIENTS, Moment
from alveary.hooks import process


class _Harmless(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A usage error exits with 2, which tells a client to block the user's prompt."""
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            process.complain(" ".join(error.format_message().split()))
            ctx.exit(0)


@click.command(
    cls=_Harmless,
    epilog="""\b
Example:
  echo '{"cwd": "."}' | alveary hook start --client claude-code""",
)
@click.argument("moment", type=click.Choice(get_args(Moment)))
@click.option(
    "--client",
    "name",
    type=click.Choice([name for name, client in CLIENTS.items() if client.hooks]),
    default="claude-code",
    help="Whose protocol to speak, and which agent to act as.",
)
@click.option("--env", "settings", multiple=True, metavar="NAME=VALUE", help="A setting, such as ALVEARY_HOME.")
def hook(moment: Moment, name: str, settings: tuple[str, ...]) -> None:
    """Answer a client's session hook, with its event as JSON on standard input.

    `install` sets this up. It always exits with 0, and reports a problem on standard error.
    """
    process.run(partial(_answer, moment, name, settings))


def _answer(moment: Moment, name: str, settings: tuple[str, ...], event: bytes) -> str:
    from alveary.hooks.protocol import answer

    os.environ.update(setting.partition("=")[::2] for setting in settings)
    client = CLIENTS[name]
    assert client.hooks
    return answer(client, client.hooks, moment, event, account_name() or os.environ.get("ALVEARY_ACCOUNT"))
