"""The command that runs the server."""

from typing import TYPE_CHECKING

import click

from alveary import services
from alveary.cli.output import say
from alveary.http.pace import CALLS_A_MINUTE

if TYPE_CHECKING:
    from alveary.http.site import Site

port_option = click.option(
    "--port", envvar="ALVEARY_PORT", type=click.IntRange(0, 65_535), default=8765, show_default=True
)
public_url_option = click.option(
    "--public-url", envvar="ALVEARY_PUBLIC_URL", metavar="URL", help="Where clients reach the server, behind a proxy."
)


@click.command()
@click.option("--host", envvar="ALVEARY_HOST", default="127.0.0.1", show_default=True, help="The address to listen on.")
@port_option
@public_url_option
@click.option(
    "--rate-limit",
    envvar="ALVEARY_RATE_LIMIT",
    type=click.IntRange(min=0),
    default=CALLS_A_MINUTE,
    show_default=True,
    help="Calls a minute for each credential; 0 for no limit.",
)
@click.option(
    "--log-level",
    envvar="ALVEARY_LOG_LEVEL",
    type=click.Choice(["info", "warning", "error"]),
    default="info",
    help="info logs every request.",
)
def serve(host: str, port: int, public_url: str | None, rate_limit: int, log_level: str) -> None:
    """Serve MCP over HTTP with OAuth, the REST API and the page.

    \b
    Examples:
      alveary serve
      alveary serve --host 0.0.0.0 --public-url https://memory.example.com
    """
    from alveary.server import logs, running
    from alveary.server.application import WholeApplication

    with running.listen(host, port) as listener:
        site = running.site_of(listener, public_url)
        logs.configure(log_level)
        with services.app.App() as app:
            app.index.warm(services.access.find_account(app).id)
            greeting = _greeting(site, exposed=host in running.EVERY_ADDRESS)
            running.Server(WholeApplication(app, site, rate_limit), lambda: say(greeting)).run([listener])


def _greeting(site: "Site", *, exposed: bool) -> str:
    lines = [
        f"Alveary is serving at {site.url}",
        f"  Agents: {site.url}/mcp, with OAuth or a key from `alveary key create --agent NAME`",
        f"  People: {site.url}, with a password from `alveary account password`",
    ]
    if site.is_local and exposed:
        lines.append("Requests for any name but localhost are refused until you give --public-url.")
    if not site.is_local and site.url.startswith("http:"):
        lines.append("Passwords and keys cross the network unencrypted. Put a TLS proxy in front.")
    return "\n".join(lines)
