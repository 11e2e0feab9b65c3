"""One request to the page: what was sent, and the ways to answer it."""

import hmac
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlsplit

from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from alveary.caller import Caller
from alveary.errors import InvalidInput, Unauthenticated
from alveary.services import reading, review
from alveary.services.app import App
from alveary.text import check_text
from alveary.web import session_path
from alveary.web.rendering import link, render

Choice = TypeVar("Choice", bound=str)


class SignedOut(Unauthenticated):
    def __init__(self) -> None:
        super().__init__("You are signed out, so nothing was changed. Copy what you wrote, then reload to sign in.")


@dataclass(frozen=True)
class Visit:
    app: App
    public_url: str
    request: Request
    secret: str = ""
    """The cookie that the forms of this visit are bound to."""
    human: Caller | None = None
    form: FormData | None = None

    @property
    def caller(self) -> Caller:
        if self.human is None:
            raise SignedOut
        return self.human

    @property
    def csrf_token(self) -> str:
        """Derived from the cookie, so any replica can check it and nothing is stored."""
        return hmac.new(self.secret.encode(), b"form", "sha256").hexdigest()

    @property
    def session_path(self) -> str:
        return session_path.of_request(self.request)

    def cookie(self, purpose: str) -> str:
        return self.request.cookies.get(cookie_name(self.public_url, purpose), "")

    def set_cookie(
        self, response: Response, purpose: str, value: str, *, seconds: int | None = None, path: str = ""
    ) -> None:
        name, secure = cookie_name(self.public_url, purpose), self.public_url.startswith("https:")
        # Lax, since an OAuth client sends the browser to the consent page from another site.
        response.set_cookie(name, value, seconds, path=path or "/", secure=secure, httponly=True, samesite="lax")

    def texts(self, name: str) -> list[str]:
        """From the path, else from the form of a POST or the query of a GET."""
        if name in self.request.path_params:
            sent = [self.request.path_params[name]]
        else:
            sent = list((self.request.query_params if self.form is None else self.form).getlist(name))
        texts = [value for value in sent if isinstance(value, str)]
        for text in texts:
            check_text(f"'{name}'", text)
        return texts

    def text(self, name: str) -> str:
        """Browsers send every line break as CRLF."""
        return next(iter(self.texts(name)), "").replace("\r\n", "\n")

    def edited(self, name: str, shown: str, *, multiline: bool = False) -> str | None:
        """None if the field came back as it was shown, but for what a browser does to line breaks."""
        unchanged = shown.replace("\r\n", "\n").replace("\r", "\n")
        sent = self.text(name)
        return None if sent == (unchanged if multiline else unchanged.replace("\n", "")) else sent

    def flag(self, name: str) -> bool:
        return bool(self.text(name))

    def number(self, name: str) -> int | None:
        text = self.text(name)
        if text and not (text.isascii() and text.isdecimal() and len(text) <= 18):
            raise InvalidInput(f"'{name}' must be a whole number.")
        return int(text) if text else None

    def choice(self, name: str, choices: tuple[Choice, ...]) -> Choice:
        for choice in choices:
            if choice == self.text(name):
                return choice
        raise InvalidInput(f"'{name}' must be one of: {', '.join(filter(None, choices))}.")

    def here(self, **changed: object) -> str:
        return link(self.request.url.path, **{**self.request.query_params, **changed})

    def page(self, template: str, status: int = 200, /, **context: object) -> Response:
        waiting = reading.count(self.app, self.human, review.WAITING) if self.human else 0
        return HTMLResponse(render(template, visit=self, waiting=waiting, **context), status)

    def done(self, notice: str, then: str, *, undo: str | None = None) -> Response:
        """The answer to a change. The page's script shows it as a toast, and without scripts it is a page."""
        return HTMLResponse(render("outcome.html", visit=self, notice=notice, then=then, undo=undo, failed=False))


def cookie_name(public_url: str, purpose: str) -> str:
    """Browsers share cookies between the ports of a host, so each server names its own."""
    url = urlsplit(public_url)
    return f"{'__Host-' if url.scheme == 'https' else ''}alveary-{purpose}-{url.port or url.scheme}"
