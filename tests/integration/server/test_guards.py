import base64
import os

import pytest

from alveary.errors import InvalidInput
from alveary.http import pace
from alveary.http.site import Site
from alveary.services import reading
from alveary.services.auth import accounts
from alveary.store import schema
from tests.support.http import MCP_HEADERS, ThreadServer, bearer, rpc

PATHS = ("/mcp", "/api/v1/tools", "/login", "/authorize", "/static/style.css", "/healthz", "/nowhere")


def test_other_hosts_and_origins_are_refused_on_every_door(world):
    http = world.server.http
    for path in PATHS:
        for host in ("other.example", "localhost.example", "127.0.0.1.example", "localhost:1@other.example"):
            assert http.get(path, headers={"host": host}).status_code == 421
        for origin in ("https://other.example", "null", "http://127.0.0.1:1"):
            assert http.post(path, headers={"origin": origin}).json()["error"] == "wrong_origin"
        own = http.get(path, headers={"origin": world.server.url})
        assert own.status_code not in (403, 421)
        assert "default-src 'none'" in own.headers["content-security-policy"]
        assert own.headers["x-content-type-options"] == "nosniff"


def test_behind_a_tls_proxy_everything_names_the_public_url(world):
    url = "https://memory.example.com"
    http = world.keep(ThreadServer(world.app, "HTTPS://Memory.example.com:443/")).http
    for headers in ({"host": "memory.example.com", "origin": url}, {"host": "memory.example.com:443"}, {}):
        assert http.get("/.well-known/oauth-authorization-server", headers=headers).json()["issuer"] == url
    assert http.get("/login", headers={"origin": "http://memory.example.com"}).status_code == 403
    assert "strict-transport-security" in http.get("/login").headers
    for server, host in [(http, "replica-1:8765"), (world.server.http, "10.0.0.7:8765")]:
        assert server.get("/healthz", headers={"host": host}).json() == {"status": "ok"}


def test_a_client_that_takes_no_stream_gets_its_result_without_progress(world):
    call = rpc("tools/call", name="ping", arguments={}, _meta={"progressToken": 1})
    answer = world.agent(door="http").post("/mcp", call, MCP_HEADERS | {"accept": "application/json"})
    assert answer.json()["result"]["content"][0]["text"] == "ok"


@pytest.mark.parametrize("url", ["memory.example.com", "ftp://a.example", "https://a.example/m", "https://u@a.example"])
def test_a_public_url_is_an_origin(url):
    with pytest.raises(InvalidInput, match="cannot be the public URL"):
        Site.at(url)


def test_large_bodies_are_refused_declared_or_not(world):
    http, key = world.server.http, bearer(world.agent(door="rest").key)
    for path in ("/register", "/token", "/revoke"):
        assert http.post(path, data={"a": "x" * 40_000}).status_code == 413
        form = {"content-type": "application/x-www-form-urlencoded"}
        assert http.post(path, content=iter([b"x" * 40_000]), headers=form).status_code == 413
    for path in ("/mcp", "/api/v1/tools/remember"):
        assert http.post(path, content=b" " * (64 * 2**20 + 1), headers=key | MCP_HEADERS).status_code == 413


def test_each_credential_has_its_own_rate_limit(world, monkeypatch):
    server = world.keep(ThreadServer(world.app, calls_a_minute=3))
    busy, calm = (world.agent("ada", door="rest", server=server) for _ in range(2))
    assert [busy.post("/api/v1/tools/ping", {}).status_code for _ in range(4)] == [200, 200, 200, 429]
    refused = busy.post("/mcp", rpc("ping"), MCP_HEADERS)
    assert (refused.status_code, 0 < int(refused.headers["retry-after"]) <= 60) == (429, True)
    calm.ping()
    monkeypatch.setattr(pace, "monotonic", lambda: float("inf"))
    busy.ping()


def test_the_project_comes_from_a_header_or_the_url(world):
    key = bearer(world.agent(door="rest").key)
    for number, (params, headers, project) in enumerate(
        [
            ({"project": "https://me:token@Example.com/team/web.git"}, {}, "example.com/team/web"),
            ({"project": "other"}, {"x-alveary-project": "git@example.com:team/web.git"}, "example.com/team/web"),
            ({}, {"x-alveary-project": "café".encode()}, "café"),
            ({}, {"x-alveary-project": "${workspaceFolder}"}, None),
        ]
    ):
        call = rpc("tools/call", name="remember", arguments={"key": f"k{number}", "value": "Some fact."})
        world.server.http.post("/mcp", json=call, params=params, headers=MCP_HEADERS | key | headers)
        assert reading.recall(world.app, world.human, f"k{number}").memory.project == project
    for wrong in ("http://[", "x" * 513, "a\0"):
        assert world.server.http.post("/api/v1/tools/ping", params={"project": wrong}, headers=key).status_code == 400


def test_rest_answers_in_plain_json_with_a_status_for_each_refusal(world):
    ada, http = world.agent(door="rest"), world.server.http
    assert ada.post("/api/v1/tools/remember", {"key": "k", "value": "v"}).json()["result"] == "Stored memory 'k'."
    assert ada.post("/api/v1/tools/recall", {"key": "k"}).json()["result"] == "v"
    data = base64.b64encode(os.urandom(99)).decode()
    ada.remember_blob(key="page", data=data, content_type="text/html")
    blob = ada.post("/api/v1/tools/recall", {"key": "page"})
    assert (blob.headers["content-type"], blob.json()["result"]) == ("application/json", data)
    for name, body, status in [
        ("remember", {"key": "k", "value": "w", "version": "stale"}, 409),
        ("recall", {"key": "none"}, 404),
        ("recall", {"kee": "k"}, 400),
        ("recall", ["k"], 400),
        ("get_fleet_wisdom", {}, 404),
        ("distill_shared_scar", {}, 404),
    ]:
        assert ada.post(f"/api/v1/tools/{name}", body).status_code == status
    for body in (b"{", b"[" * 100_000, b'{"key": NaN}', b'{"\\ud800": 1}', b"\xff"):
        assert http.post("/api/v1/tools/recall", content=body, headers=bearer(ada.key)).status_code == 400
    shown = http.get("/api/v1/tools/schema/remember", headers=bearer(ada.key)).json()
    assert shown["input_schema"]["required"] == ["key", "value"]
    assert http.get("/api/v1/tools/schema/get_fleet_wisdom", headers=bearer(ada.key)).status_code == 404


def test_metrics_count_calls_and_are_for_the_operator(world):
    ada, http = world.agent(door="http"), world.server.http
    ada.ping()
    ada.fails("made-up-by-a-caller")
    http.request("MADEUP", "/made-up-by-a-caller")
    metrics = http.get("/metrics", headers=bearer(ada.key)).text
    assert 'alveary_http_requests_total{method="POST",route="/mcp",status="200"} 2.0' in metrics
    assert 'alveary_tool_call_seconds_count{tool="ping"} 1.0' in metrics
    assert "made" not in metrics.lower()
    tenant = world.agent(door="rest", account_id=accounts.create(world.app, world.human, "tenant").id)
    assert http.get("/metrics", headers=bearer(tenant.key)).status_code == 403


def test_a_replica_is_not_ready_once_a_newer_program_has_migrated_the_store(world, monkeypatch):
    assert world.server.http.get("/readyz").status_code == 200
    monkeypatch.setattr(schema, "VERSION", "0000")
    assert [world.server.http.get(path).status_code for path in ("/readyz", "/healthz")] == [503, 200]
