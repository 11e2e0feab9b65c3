"""The command that opens the page."""

import threading
import webbrowser
from typing import TYPE_CHECKING

import click

from alveary import services
from alveary.cli.output import say
from alveary.cli.seat import take_human_seat
from alveary.errors import InvalidInput

if TYPE_CHECKING:
    from socket import socket

_USUAL_PORT = 8766


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65_535), help=f"[default: {_USUAL_PORT}, or any free one if it is taken]"
)
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def ui(port: int | None, no_browser: bool) -> None:
    """Open your inbox and memories in a browser, signed in.

    The page is served to this computer only, until you press Ctrl+C. Its link works once.

    \b
    Example:
      alveary ui --no-browser --port 9000
    """
    app, caller = take_human_seat()
    from alveary import web
    from alveary.server import logs, running
    from alveary.server.application import Application

    with _listen(port) as listener:
        site = running.site_of(listener)
        link = web.sign_in_link(site.url, services.auth.sign_in.new_link(app, caller))

        def announce() -> None:
            say(f"Alveary is at {site.url} until you press Ctrl+C.")
            say(f"This link signs you in, once: {link}")
            if not no_browser:
                # With some browsers, opening returns only when they close.
                threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()

        logs.configure("warning")
        app.index.warm(caller.account_id)
        running.Server(Application(app, site), announce).run([listener])


def _listen(port: int | None) -> "socket":
    from alveary.server import running

    try:
        return running.listen("127.0.0.1", _USUAL_PORT if port is None else port)
    except InvalidInput:
        if port is not None:
            raise
        return running.listen("127.0.0.1", 0)
