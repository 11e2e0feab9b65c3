"""The command that opens the page."""

import os
import sys
import threading
import webbrowser
from typing import TYPE_CHECKING

import click

from alveary import services
from alveary.cli.output import say
from alveary.cli.seat import on_terminal, take_human_seat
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
    """
    app, caller = take_human_seat()
    from alveary import web
    from alveary.server import running
    from alveary.server.application import Application

    with _listen(port) as listener:
        site = running.site_of(listener)

        def new_link() -> str:
            link = web.sign_in_link(site.url, services.sign_in.new_link(app, caller))
            say(f"Sign in with this link, which works once: {link}")
            return link

        def attend() -> None:
            say(f"Alveary is at {site.url}. Press {'Enter for another link, or ' * on_terminal()}Ctrl+C to stop.")
            link = new_link()
            if not no_browser:
                webbrowser.open(link)
            while on_terminal() and os.read(sys.stdin.fileno(), 1_024):
                new_link()

        app.index.warm(caller.account_id)
        # In a thread, since opening some browsers returns only when they close.
        running.Server(Application(app, site), threading.Thread(target=attend, daemon=True).start).run([listener])


def _listen(port: int | None) -> "socket":
    from alveary.server import running

    try:
        return running.listen("127.0.0.1", _USUAL_PORT if port is None else port)
    except InvalidInput:
        if port is not None:
            raise
        return running.listen("127.0.0.1", 0)
