"""The human at the page, without a browser."""

from bs4 import BeautifulSoup

from alveary import web
from alveary.services.auth import consent, sign_in
from tests.support.http import http_client


def sign_in_link(world, server=None):
    return web.sign_in_link((server or world.server).url, sign_in.new_link(world.app, world.human))


def consent_path(world, client_name="Claude", redirect="https://client.example/back"):
    terms = consent.Terms("client", client_name, redirect, True, [], "s", "a" * 43, world.server.url, world.server.url)
    return f"/consent?request={consent.ask(world.app, terms, 'test')}"


def parsed(response):
    return BeautifulSoup(response.text, "html.parser")


class Visitor:
    def __init__(self, world):
        self.http = world.keep(http_client(world.server.url))
        self.http.get(sign_in_link(world))
        self.csrf = self.read("/").select_one("[name=csrf]")["value"]

    def read(self, path, **query):
        response = self.http.get(path, params=query or None)
        assert response.status_code == 200, response.text
        return parsed(response)

    def post(self, path, files=None, **fields):
        return self.http.post(path, data={"csrf": self.csrf, **fields}, files=files)

    def does(self, path, **fields):
        """The notice of a change that must succeed."""
        response = self.post(path, **fields)
        assert response.status_code == 200, response.text
        return parsed(response).select_one("#outcome p").text

    def is_refused(self, path, **fields):
        response = self.post(path, **fields)
        assert 400 <= response.status_code < 500, response.text
        return parsed(response).select_one("#outcome p").text
