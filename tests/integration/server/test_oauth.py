from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alveary import clock
from alveary.caller import ALL_SCOPES, READ, WRITE
from alveary.errors import Conflict, Forbidden, InvalidInput, NotFound
from alveary.services import access
from alveary.services.app import App
from alveary.services.auth import consent, keys
from tests.support.http import MCP_HEADERS, ThreadServer, bearer, rpc
from tests.support.oauth import REDIRECT, OAuthClient, query_of


def ping(server, token):
    return server.http.post("/api/v1/tools/ping", headers=bearer(token)).status_code


def test_a_401_leads_to_the_metadata_under_the_name_that_the_client_used(world):
    http, base = world.server.http, world.server.url.replace("127.0.0.1", "localhost")
    host = {"host": base.removeprefix("http://")}
    challenge = http.post("/mcp", json=rpc("ping"), headers=host).headers["www-authenticate"]
    assert challenge == (
        f'Bearer resource_metadata="{base}/.well-known/oauth-protected-resource/mcp", scope="{READ} {WRITE}"'
    )
    resource = http.get("/.well-known/oauth-protected-resource/mcp", headers=host).json()
    assert (resource["resource"], resource["authorization_servers"]) == (f"{base}/mcp", [base])
    server = http.get("/.well-known/oauth-authorization-server", headers=host).json()
    assert (server["issuer"], server["code_challenge_methods_supported"]) == (base, ["S256"])


def test_consent_sets_the_name_scopes_policy_and_vaults(world):
    world.add("pin", "The PIN is in the drawer.", vault="private")
    client = OAuthClient(world)
    request_id = client.request_id(scope="offline_access", resource=f"{world.server.url}/mcp")
    assert consent.pending(world.app, world.human, request_id).terms.scopes == [READ, WRITE]
    answer = consent.allow(world.app, world.human, request_id, "Helper", ALL_SCOPES, "review", ["private"])
    assert answer.startswith(f"{REDIRECT}?")
    assert (query_of(answer)["state"], query_of(answer)["iss"]) == ("a b&c", world.server.url)
    headers = bearer(client.exchange(query_of(answer)["code"]).json()["access_token"])
    post = world.server.http.post
    assert "drawer" in post("/api/v1/tools/recall", json={"key": "pin"}, headers=headers).json()["result"]
    assert "Queued" in post("/api/v1/tools/remember", json={"key": "k", "value": "v"}, headers=headers).json()["result"]
    assert [agent.name for agent in access.list_agents(world.app, world.human)] == ["helper"]


def test_a_request_is_answered_once_and_for_no_more_than_it_asked(world):
    request_id = OAuthClient(world).request_id(scope=READ)
    with pytest.raises(InvalidInput, match="asked only for"):
        consent.allow(world.app, world.human, request_id, "remote", ALL_SCOPES, "direct")
    assert query_of(consent.deny(world.app, world.human, request_id))["error"] == "access_denied"
    with pytest.raises(NotFound):
        consent.allow(world.app, world.human, request_id, "remote", [READ], "direct")


def test_a_clients_own_name_gives_it_no_agents_identity(world):
    access.set_grant(world.app, world.human, "claude-code-remote", "private", granted=True)
    client = OAuthClient(world, client_name="Claude Code")
    assert consent.pending(world.app, world.human, client.request_id()).suggested_name == "claude-code-remote-2"
    with pytest.raises(Conflict):
        client.code("claude-code-remote")
    assert ping(world.server, client.tokens("claude-code-remote", existing=True)["access_token"]) == 200
    assert access.list_agents(world.app, world.human)[0].grants == []
    access.revoke(world.app, world.human, "claude-code-remote")
    with pytest.raises(Forbidden, match="stays revoked"):
        client.code("claude-code-remote", existing=True)


def test_any_name_of_a_client_suggests_a_usable_name(world):
    @given(st.text(max_size=200))
    @settings(max_examples=25)
    def check(name):
        suggested = consent.pending(world.app, world.human, OAuthClient(world, client_name=name).request_id())
        assert access.clean_agent_name(suggested.suggested_name) == suggested.suggested_name

    check()


def test_only_safe_redirects_register(world):
    for uri in ("javascript:alert(1)", "http://example.com/cb", "http://localhost.example.com/", "data:text/html,x"):
        assert OAuthClient(world, redirect_uris=[REDIRECT, uri]).registration.json()["error"] == "invalid_redirect_uri"
    for uri in ("https://good.example@bad.example/", "https://example.com/cb#x", "http://localhost@example.com/"):
        assert OAuthClient(world, redirect_uris=[uri]).registration.status_code == 400
    assert OAuthClient(world, redirect_uris=None).registration.status_code == 400
    for uri in ("https://example.com/cb", "http://[::1]:1/", "cursor://anysphere.cursor-mcp/oauth/callback"):
        assert OAuthClient(world, redirect_uris=[uri]).registration.status_code == 201


def test_redirects_match_exactly_but_for_a_loopback_port(world):
    client = OAuthClient(world, redirect_uris=[REDIRECT, "https://example.com/cb"])
    assert client.request_id(redirect_uri="http://localhost:5555/callback")
    for uri in (f"{REDIRECT}/x", f"{REDIRECT}?x", "https://example.com:8443/cb", "http://a@localhost:8787/callback"):
        response = client.authorize(redirect_uri=uri)
        assert (response.status_code, response.headers.get("location")) == (400, None)


def test_a_bad_request_goes_back_only_to_this_machine(world):
    client = OAuthClient(world, redirect_uris=[REDIRECT, "https://example.com/cb"])
    for wrong, error in [
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": "short"}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"resource": "http://127.0.0.1:1/mcp"}, "invalid_target"),
    ]:
        answer = query_of(client.authorize(**wrong).headers["location"])
        assert (answer["error"], answer["iss"]) == (error, world.server.url)
        shown = client.authorize(redirect_uri="https://example.com/cb", **wrong)
        assert (shown.status_code, shown.json()["error"]) == (400, error)


def test_a_code_needs_its_verifier_client_redirect_and_resource_and_works_once(world):
    client = OAuthClient(world)
    code = client.code()
    for wrong in (
        {"code_verifier": "w" * 43},
        {"client_id": OAuthClient(world).id},
        {"redirect_uri": "http://localhost:1/callback"},
        {"resource": "https://other.example/mcp"},
        {"resource": "http://localhost/mcp"},
    ):
        assert client.exchange(code, **wrong).status_code == 400
    token = client.exchange(code, resource=world.server.url.replace("127.0.0.1", "localhost")).json()["access_token"]
    assert ping(world.server, token) == 200
    assert client.exchange(code).json()["error"] == "invalid_grant"
    assert ping(world.server, token) == 401


def test_of_many_exchanges_at_once_one_succeeds(world):
    client = OAuthClient(world)
    with ThreadPoolExecutor(8) as pool:
        statuses = [response.status_code for response in pool.map(client.exchange, [client.code()] * 8)]
    assert sorted(statuses) == [200] + [400] * 7


def test_refresh_rotates_and_a_second_use_ends_the_grant(world):
    client = OAuthClient(world)
    first = client.tokens()
    narrowed = client.refresh(first["refresh_token"], scope=READ).json()
    assert world.server.http.post("/api/v1/tools/say", headers=bearer(narrowed["access_token"])).status_code == 403
    last = client.refresh(narrowed["refresh_token"]).json()
    assert last["scope"] == f"{READ} {WRITE}"
    assert client.refresh(first["refresh_token"]).json()["error"] == "invalid_grant"
    assert ping(world.server, last["access_token"]) == 401
    assert client.refresh(last["refresh_token"]).status_code == 400


def test_a_refresh_passes_over_offline_access_as_consent_does(world):
    client = OAuthClient(world)
    tokens = client.tokens()
    for asked, granted in [(f"{READ} offline_access", READ), ("offline_access", f"{READ} {WRITE}")]:
        tokens = client.refresh(tokens["refresh_token"], scope=asked).json()
        assert tokens["scope"] == granted


def test_a_browser_gets_a_page_for_a_client_that_is_not_known(world):
    asked = OAuthClient(world).authorize(client_id="gone").request.url
    shown = world.server.http.get(asked, headers={"accept": "text/html"})
    assert (shown.status_code, shown.headers["content-type"]) == (400, "text/html; charset=utf-8")
    assert "not found. Remove Alveary from the client" in shown.text


def test_a_read_grant_cannot_widen_itself_and_is_told_to_ask(world):
    client = OAuthClient(world)
    tokens = client.tokens(scopes=[READ])
    assert client.refresh(tokens["refresh_token"], scope=WRITE).json()["error"] == "invalid_scope"
    call = rpc("tools/call", name="say", arguments={"summary": "Hello"})
    response = world.server.http.post("/mcp", json=call, headers=MCP_HEADERS | bearer(tokens["access_token"]))
    assert response.status_code == 403
    assert 'error="insufficient_scope"' in response.headers["www-authenticate"]
    assert response.json()["error_description"] == "Insufficient scope: 'memories:write' required"


def test_each_secret_serves_only_its_purpose(world):
    client = OAuthClient(world)
    tokens, code = client.tokens(), client.code("other")
    assert ping(world.server, tokens["refresh_token"]) == ping(world.server, code) == 401
    assert client.refresh(tokens["access_token"]).status_code == client.refresh(code).status_code == 400
    assert client.exchange(tokens["refresh_token"]).status_code == 400


def test_everything_expires(world, skip_ahead):
    client, unused = OAuthClient(world), OAuthClient(world)
    tokens, code, request_id = client.tokens(), client.code("late"), client.request_id()
    skip_ahead(clock.HOUR)
    assert (ping(world.server, tokens["access_token"]), client.exchange(code).status_code) == (401, 400)
    with pytest.raises(NotFound):
        consent.pending(world.app, world.human, request_id)
    assert [each.agent for each in keys.list_credentials(world.app, world.human)] == ["remote"]
    skip_ahead(30 * clock.DAY)
    assert unused.authorize().status_code == 400
    tokens = client.refresh(tokens["refresh_token"]).json()
    skip_ahead(91 * clock.DAY)
    assert client.refresh(tokens["refresh_token"]).status_code == 400


@pytest.mark.parametrize("by", ["access_token", "refresh_token", "grant", "agent"])
def test_revoking_holds_from_the_next_call(world, by):
    client = OAuthClient(world)
    tokens = client.tokens()
    client.http.post("/revoke", data={"client_id": OAuthClient(world).id, "token": tokens["access_token"]})
    assert ping(world.server, tokens["access_token"]) == 200
    if by == "grant":
        keys.revoke(world.app, world.human, keys.list_credentials(world.app, world.human)[0].id)
    elif by == "agent":
        access.revoke(world.app, world.human, "remote")
    else:
        assert client.http.post("/revoke", data={"client_id": client.id, "token": tokens[by]}).status_code == 200
    assert ping(world.server, tokens["access_token"]) == 401
    assert client.refresh(tokens["refresh_token"]).status_code == 400


def test_a_client_with_a_secret_must_show_it(world):
    client = OAuthClient(world, token_endpoint_auth_method="client_secret_basic")
    secret, code = client.registration.json()["client_secret"], client.code()
    assert client.exchange(code).status_code == client.exchange(code, client_secret="wrong").status_code == 401
    tokens = client.exchange(code, client_secret=secret).json()
    form = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}
    assert client.http.post("/token", data=form, headers={"authorization": "Basic ?"}).status_code == 401
    assert client.http.post("/token", data=form, auth=(client.id, secret)).status_code == 200


def test_replicas_share_a_flow_and_a_server_of_another_name_takes_no_part(world):
    url = "https://memory.example.com"
    one, two, other = (world.keep(ThreadServer(world.keep(App()), each)) for each in (url, url, "https://example.org"))
    client = OAuthClient(world, one)
    assert client.authorize(resource=f"{url}/mcp").headers["location"].startswith(f"{url}/consent?")
    code = client.code()
    client.http = two.http
    tokens = client.exchange(code).json()
    assert [ping(server, tokens["access_token"]) for server in (one, two, other)] == [200, 200, 401]
    client.http = other.http
    assert client.refresh(tokens["refresh_token"]).status_code == 400


def test_registrations_are_limited_across_replicas(world, skip_ahead):
    servers = [world.server, world.keep(ThreadServer(world.keep(App())))]
    assert {OAuthClient(world, servers[number % 2]).registration.status_code for number in range(30)} == {201}
    refused = OAuthClient(world).registration
    assert refused.status_code == 429
    assert 0 < int(refused.headers["retry-after"]) <= 3600
    skip_ahead(clock.HOUR)
    assert OAuthClient(world).id


def test_no_form_makes_the_oauth_routes_fail(world):
    client = OAuthClient(world)
    names = ["client_id", "code", "code_verifier", "code_challenge", "redirect_uri"]
    names += ["refresh_token", "token", "scope", "state", "resource"]
    whole = {"client_id": client.id, "code": "c", "code_verifier": "v", "refresh_token": "r", "token": "t"}
    texts = st.text(max_size=20) | st.sampled_from(["\0", "http://[", "https://[::1", "x:", "é" * 3000])

    @given(st.dictionaries(st.sampled_from(names), texts, max_size=3))
    @settings(max_examples=40)
    def check(wrong):
        authorized = client.authorize(**wrong)
        assert "server_error" not in authorized.headers.get("location", authorized.text)
        for path, kind in (("/token", "authorization_code"), ("/token", "refresh_token"), ("/revoke", "")):
            assert client.http.post(path, data=whole | {"grant_type": kind} | wrong).status_code < 500
        assert OAuthClient(world, redirect_uris=list(wrong.values())).registration.status_code < 500

    check()
