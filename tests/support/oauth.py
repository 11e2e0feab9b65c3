"""An OAuth client and a browser, a step at a time, so that a test can get any one step wrong."""

import base64
import hashlib
import re
from urllib.parse import parse_qsl, urlsplit

from alveary.caller import ALL_SCOPES
from alveary.services.auth import consent, sign_in
from tests.support.http import http_client

REDIRECT = "http://localhost:8787/callback"
VERIFIER = "v" * 43
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def csrf_token(response):
    return re.search(r'name="csrf" value="(\w+)"', response.text)[1]


def signed_in_browser(world, human=None):
    """An HTTP client with the human's cookie, and the token that its forms need."""
    browser = world.keep(http_client(world.server.url))
    link = sign_in.new_link(world.app, human or world.human)
    return browser, csrf_token(browser.get("/enter", params={"token": link}, follow_redirects=True))


class OAuthClient:
    def __init__(self, world, server=None, **metadata):
        self.world, self.http = world, (server or world.server).http
        defaults = {"client_name": "Some App", "redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"}
        self.registration = self.http.post("/register", json=defaults | metadata)
        self.id = self.registration.json().get("client_id")

    def authorize(self, **changed):
        asked = {"client_id": self.id, "redirect_uri": REDIRECT, "response_type": "code", "state": "a b&c"}
        asked |= {"code_challenge": CHALLENGE, "code_challenge_method": "S256"} | changed
        return self.http.get("/authorize", params={name: value for name, value in asked.items() if value is not None})

    def request_id(self, **changed):
        return query_of(self.authorize(**changed).headers["location"])["request"]

    def code(self, agent="remote", scopes=ALL_SCOPES, policy="direct", **choices):
        world = self.world
        answer = consent.allow(world.app, world.human, self.request_id(), agent, scopes, policy, **choices)
        return query_of(answer)["code"]

    def exchange(self, code, **changed):
        form = {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER, "redirect_uri": REDIRECT}
        return self.http.post("/token", data={"client_id": self.id} | form | changed)

    def refresh(self, token, **changed):
        form = {"grant_type": "refresh_token", "refresh_token": token, "client_id": self.id}
        return self.http.post("/token", data=form | changed)

    def tokens(self, *choice, **choices):
        return self.exchange(self.code(*choice, **choices)).json()
