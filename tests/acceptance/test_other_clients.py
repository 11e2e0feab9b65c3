"""Clients and checkers that we did not write, against the real server."""

import base64
import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from alveary.services import reading
from alveary.services.auth import accounts
from alveary.tools.catalogue import TOOLS
from tests.support.browser import chromium
from tests.support.http import MCP_HEADERS, ThreadServer, bearer, rpc
from tests.support.node import NODE_FOLDER, PACKAGES, needs_node
from tests.support.stdio import ALVEARY, PATIENCE

STAGES = ["vector search", "hydrate", "rank"]
# The other scenarios call fixture tools, prompts and resources by name, or need features that we do not declare.
SCENARIOS = (
    *("server-initialize", "ping", "tools-list", "resources-list", "prompts-list", "completion-complete"),
    "dns-rebinding-protection",
)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=5 * PATIENCE, **options)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-2000:]
    return done.stdout


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_python_sdk_gets_progress_and_a_large_blob(world, mode):
    ada, data = world.agent(door="http"), random.Random(0).randbytes(3 * 2**20)
    ada.remember(key="editor", value="The team edits in Helix.")
    ada.remember_blob(key="scan", data=base64.b64encode(data).decode(), content_type="image/png")
    stages = []

    async def note(progress, total, message):
        stages.append(message)

    async def use():
        async with httpx2.AsyncClient(headers=bearer(ada.key), trust_env=False, timeout=PATIENCE) as http:
            transport = streamable_http_client(f"{world.server.url}/mcp", http_client=http)
            async with Client(transport, mode=mode) as client:
                assert client.protocol_version == ("2025-11-25" if mode == "legacy" else "2026-07-28")
                found = await client.call_tool("search_memories", {"query": "Helix"}, progress_callback=note)
                assert found.structured_content["items"][0]["key"] == "editor"
                image = await client.call_tool("recall", {"key": "scan"}, progress_callback=note)
                assert base64.b64decode(image.content[0].data) == data
                assert base64.b64decode((await client.read_resource("memory://scan")).contents[0].blob) == data

    anyio.run(use)
    assert stages == STAGES


def test_every_version_with_a_handshake_is_served_without_a_session(world):
    ada = world.agent(door="http")
    for version in HANDSHAKE_PROTOCOL_VERSIONS:
        hello = rpc("initialize", protocolVersion=version, capabilities={}, clientInfo={"name": "t", "version": "1"})
        greeting = ada.post("/mcp", hello, {"accept": MCP_HEADERS["accept"]})
        assert greeting.json()["result"]["protocolVersion"] == version
        assert "mcp-session-id" not in greeting.headers
        search = rpc("tools/call", name="search_memories", arguments={"query": "x"}, _meta={"progressToken": 0})
        stream = ada.post("/mcp/", search, MCP_HEADERS | {"mcp-protocol-version": version}).text
        assert (stream.count("notifications/progress"), stream.count('"structuredContent"')) == (3, 1)


@needs_node
def test_the_typescript_sdk_lists_and_calls_tools_on_stdio(world):
    seen = json.loads(run("node", NODE_FOLDER / "stdio-client.js", *ALVEARY, "mcp", cwd=world.scratch))
    assert seen["tools"] == list(TOOLS)
    assert seen["stored"]["structuredContent"]["result"] == "Stored memory 'editor'."
    assert seen["found"]["structuredContent"]["items"][0]["key"] == "editor"
    assert (seen["missing"]["isError"], seen["missing"]["content"][0]["text"]) == (
        True,
        "No memory found for key 'nothing'.",
    )


@needs_node
def test_the_typescript_sdk_goes_from_a_401_through_consent_to_revocation(world):
    accounts.set_password(world.app, world.human, "a long enough password")
    url = f"{world.server.url.replace('127.0.0.1', 'localhost')}/mcp?project=example.com/team/web"
    command = ["node", NODE_FOLDER / "oauth-client.js", url]
    with chromium() as browser, subprocess.Popen(command, stdout=subprocess.PIPE) as client:
        try:
            asked = json.loads(client.stdout.readline())
            assert asked["refusedAtFirst"]
            page = browser.new_page()
            page.goto(asked["consentUrl"])
            page.get_by_label("Account").fill("default")
            page.get_by_label("Password").fill("a long enough password")
            page.get_by_role("button", name="Sign in").click()
            assert page.get_by_label("Agent name").input_value() == "typescript-sdk-remote"
            assert "127.0.0.1:" in page.inner_text("main")
            page.get_by_label("Agent name").fill("scribe")
            page.get_by_role("button", name="Allow").click()
            seen = json.loads(client.communicate(timeout=PATIENCE)[0].splitlines()[-1])
        finally:
            client.kill()
    assert seen.pop("stored").startswith("Stored memory 'editor'.")
    assert seen == {"afterRefresh": "The team edits in Helix.", "rotated": True, "refusedAtLast": True}
    memory = reading.recall(world.app, world.human, "editor").memory
    assert (memory.author, memory.state, memory.project) == ("scribe", "noted", "example.com/team/web")


@needs_node
def test_the_conformance_scenarios_pass(world):
    header = (b"authorization", f"Bearer {world.agent(door='http').key}".encode())

    def adding_the_key(application):
        async def forward(scope, receive, send):
            await application(scope | {"headers": [*scope.get("headers", ()), header]}, receive, send)

        return forward

    url = f"{world.keep(ThreadServer(world.app, wrap=adding_the_key)).url}/mcp"
    suite = ("node", PACKAGES / "conformance" / "dist" / "index.js", "server", "--url", url, "--scenario")
    with ThreadPoolExecutor(2) as pool:
        for report in pool.map(lambda scenario: run(*suite, scenario, cwd=world.scratch), SCENARIOS):
            assert "SUCCESS" in report
            assert ", 0 failed" in report


def test_schemathesis_finds_no_failure_in_the_rest_api(world):
    hooks = Path(__file__).parents[1] / "support" / "schemathesis_hooks.py"
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    report = run(
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{world.server.url}/api/v1/openapi.json"),
        *("--header", f"Authorization: Bearer {world.agent(door='rest').key}", "--seed", "1"),
        *("--checks", checks, "--phases", "fuzzing", "--max-examples", "8"),
        env=os.environ | {"SCHEMATHESIS_HOOKS": str(hooks)},
        cwd=world.scratch,
    )
    assert f"Tested: {len(TOOLS) + 2}" in report
