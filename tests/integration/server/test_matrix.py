"""Every tool and every route, taken from the catalogue and the router, against every wrong caller."""

import itertools
import re

import pytest
from sqlalchemy import select
from starlette.routing import Route

from alveary import web
from alveary.caller import READ, WRITE
from alveary.services import access, writing
from alveary.services.auth import accounts, sign_in
from alveary.store import schema
from alveary.tools.catalogue import TOOLS
from tests.support.http import MCP_HEADERS, bearer, http_client, rpc
from tests.support.oauth import OAuthClient, signed_in_browser

SECRET = "zanzibar"
OPEN_TO_ALL = {
    *("/healthz", "/readyz", "/openapi.json", "/api/v1/openapi.json", "/login", "/enter", "/static/{name}"),
    *("/register", "/authorize", "/token", "/revoke", "/.well-known/oauth-authorization-server"),
    *("/.well-known/oauth-protected-resource", "/.well-known/oauth-protected-resource/mcp"),
}
CAPSULE = {"version": "1", "goal": "Ship", "next": "Test"}
HUMAN_ROUTES = [(each.method, each.path) for each in web.ENDPOINTS if each.path not in OPEN_TO_ALL]


class Victim:
    """An account with one of everything, whose names a stranger knows but whose text they must never see."""

    def __init__(self, world):
        self.world, self.ada = world, world.agent("ada", door="http")
        world.add("plan", f"The first plan is {SECRET}.", tags=["plans"])
        self.memory = world.add("plan", f"The plan is {SECRET}.")
        self.pending = self.ada.propose(content=f"Another plan is {SECRET}.")["id"]
        self.ada.say(summary=SECRET, stage="start", task_id="plan")
        self.fleet = self.ada.create_fleet(name=SECRET)["fleet_id"]
        self.session = self.ada.resume_session()["session_id"]
        self.note = self.ada.leave_hive_note(capsule=CAPSULE | {"done": SECRET}, fleet_id=self.fleet)["note_id"]
        self.timestamp = self.ada.memory_history(key="plan")["versions"][0]["version_timestamp"]

    def rows(self):
        """All that the account owns, but for its browser sessions."""
        tables = [table for table in schema.metadata.sorted_tables if "account_id" in table.c]
        with self.world.app.store.read() as tx:
            return {
                table.name: sorted(map(repr, tx.execute(select(table).where(table.c.account_id == self.account_id))))
                for table in tables
                if table.name != "sign_ins"
            }

    @property
    def account_id(self):
        return self.world.account_id

    def calls(self, tool):
        """The required arguments alone, then with each further one that can point at something of ours."""
        known = {
            **dict.fromkeys(("query", "topic", "task_id", "name", "value", "content", "summary"), "plan"),
            "key": self.memory.id,
            "supersedes": self.memory.id,
            "tag": "plans",
            "id": self.pending,
            "fleet_id": self.fleet,
            "session_id": self.session,
            "note_id": self.note,
            "capsule": CAPSULE,
            "version_timestamp": self.timestamp,
            "data": "AAAA",
            "content_type": "image/png",
            "roster": True,
            "invite_token": self.fleet,
            "agent_id": "ada",
            "member_agent_id": "ada",
            "action": "list_pending",
        }
        required = {name: known[name] for name, each in tool.parameters.items() if each.required}
        calls = [
            required,
            *(required | {name: known[name]} for name in known.keys() & tool.parameters - required.keys()),
        ]
        if "action" in required:
            actions = itertools.product(tool.parameters["action"].choices, (self.pending, self.memory.id))
            calls += [{"action": action, "id": target} for action, target in actions]
        return calls + ([required | {"key": "plan"}] if "key" in tool.parameters else [])

    def visits(self, method, path):
        """The route with each of our ids in its path, and a form that would do what it is for."""
        form = {"id": self.pending, "entry": self.pending, "policy": "review", "vault": "private", "granted": "1"}
        form |= {"agent": "ada", "name": "ada", "value": "Changed.", "since": "2000-01-01", "q": "plan"}
        for target in (self.memory.id, self.pending, self.ada.credential.id, self.fleet) if "{id}" in path else ("",):
            named = {"id": target, "name": "ada", "number": "1"}
            yield method, re.sub(r"\{(\w+)[^}]*\}", lambda found: named.get(found[1], "plan"), path), form  # noqa: B023


@pytest.fixture
def victim(world):
    return Victim(world)


@pytest.fixture
def stranger(world):
    return access.human(world.app, accounts.create(world.app, world.human, "stranger").id)


def send(http, method, path, form, **options):
    return http.request(method, path, **{"data" if method == "POST" else "params": form}, **options)


def test_without_a_credential_no_tool_runs(world, victim):
    before, http = victim.rows(), world.server.http
    browser, _ = signed_in_browser(world)
    (session,) = browser.cookies.values()
    link = sign_in.new_link(world.app, world.human)
    for tool, headers in itertools.product(TOOLS.values(), ({}, bearer("alv_key_0"), bearer(session), bearer(link))):
        arguments = victim.calls(tool)[0]
        call = rpc("tools/call", name=tool.name, arguments=arguments)
        # The browser sends its cookie, which is no credential here.
        assert browser.post("/mcp", json=call, headers=MCP_HEADERS | headers).status_code == 401
        assert http.post(f"/api/v1/tools/{tool.name}", json=arguments, headers=headers).status_code == 401
    assert victim.rows() == before


def test_without_a_credential_only_the_listed_routes_answer(world, victim):
    before = victim.rows()
    routes = [route for route in world.server.application.routes if isinstance(route, Route)]
    assert {route.path for route in routes} > OPEN_TO_ALL
    for route in routes:
        for method in (route.methods or {"GET", "POST", "DELETE"}) - {"HEAD"}:
            for visit in victim.visits(method, route.path):
                response = send(world.server.http, *visit)
                to_login = response.headers.get("location", "").startswith("/login")
                assert route.path in OPEN_TO_ALL or response.status_code == 401 or to_login, visit
                assert response.status_code < 500
                assert SECRET not in response.text
    assert victim.rows() == before


@pytest.mark.parametrize(("held", "missing"), [(READ, WRITE), (WRITE, READ)])
def test_a_scope_admits_exactly_its_tools(world, victim, held, missing):
    mcp, rest = (world.agent("bob", door=door, scopes={held}) for door in ("http", "rest"))
    allowed = [name for name, tool in TOOLS.items() if not tool.scopes or held in tool.scopes]
    assert [
        tool["name"] for tool in mcp.post("/mcp", rpc("tools/list"), MCP_HEADERS).json()["result"]["tools"]
    ] == allowed
    listed = world.server.http.get("/api/v1/tools", headers=bearer(rest.key)).json()["tools"]
    assert [tool["name"] for tool in listed] == allowed
    for name in TOOLS.keys() - allowed:
        arguments = victim.calls(TOOLS[name])[0]
        assert mcp.fails(name, **arguments) == f"Insufficient scope: '{missing}' required"
        assert rest.post(f"/api/v1/tools/{name}", arguments).status_code == 403
    action = {"action": "forget" if missing == WRITE else "get_by_id", "id": victim.memory.id}
    assert rest.post("/api/v1/tools/manage", action).status_code == 403


def test_a_read_key_changes_nothing_with_any_tool(world, victim):
    reader = world.agent("bob", door="rest", scopes={READ})
    reader.ping()
    before = victim.rows()
    for tool in TOOLS.values():
        for arguments in victim.calls(tool):
            reader.call(tool.name, **arguments)
    assert victim.rows() == before


@pytest.mark.parametrize("door", ["http", "rest"])
def test_another_accounts_agent_of_the_same_name_sees_and_changes_nothing(world, victim, stranger):
    twin, before = world.agent("ada", account_id=stranger.account_id), victim.rows()
    assert SECRET in victim.ada.recall(key=victim.memory.id).text
    for tool in TOOLS.values():
        for arguments in victim.calls(tool):
            assert SECRET not in repr(twin.call(tool.name, **arguments)), (tool.name, arguments)
    assert victim.rows() == before


def test_another_accounts_human_sees_and_changes_nothing(world, victim, stranger):
    writing.remember(world.app, stranger, writing.Write("own", "Something of their own."))
    before = victim.rows()
    browser, csrf = signed_in_browser(world, stranger)
    for route in HUMAN_ROUTES:
        for method, path, form in victim.visits(*route) if route[1] != "/logout" else ():
            response = send(browser, method, path, form | {"csrf": csrf})
            assert response.status_code not in (401, 500), path
            assert SECRET not in response.text, path
    assert victim.rows() == before


def test_an_agents_credential_opens_no_route_of_the_human(world, victim):
    secrets = (victim.ada.key, OAuthClient(world).tokens()["access_token"])
    browser, csrf = signed_in_browser(world)
    (cookie,) = browser.cookies.keys()
    agent, before = world.keep(http_client(world.server.url)), victim.rows()
    for secret, route in itertools.product(secrets, HUMAN_ROUTES):
        method, path, form = next(victim.visits(*route))
        headers = bearer(secret) | {"cookie": f"{cookie}={secret}"}
        response = send(agent, method, path, form | {"csrf": csrf}, headers=headers)
        assert response.status_code == 401 or response.headers["location"].startswith("/login"), path
        assert agent.get("/enter", params={"token": secret}).status_code == 403
    assert victim.rows() == before


def test_the_humans_cookie_alone_changes_nothing(world, victim):
    (browser, csrf), before = signed_in_browser(world), victim.rows()
    for route in HUMAN_ROUTES:
        method, path, form = next(victim.visits(*route))
        if method == "POST":
            assert send(browser, method, path, form).status_code == 403, path
            foreign = {"origin": "https://other.example"}
            assert send(browser, method, path, form | {"csrf": csrf}, headers=foreign).status_code == 403, path
    assert victim.rows() == before


def test_no_tool_confirms_anything(world, victim):
    for tool in TOOLS.values():
        for arguments in victim.calls(tool) if tool.name != "manage" else [{"action": "approve", "id": victim.pending}]:
            victim.ada.call(tool.name, **arguments)
    assert victim.ada.manage(action="get_by_id", id=victim.pending)["state"] == "pending"
    table = schema.metadata.tables["memories"]
    with world.app.store.read() as tx:
        assert tx.execute(select(table.c.id).where(table.c.confirmed_at > 0)).scalars().all() == [victim.memory.id]
