import json
import os
import socket
import sys
from datetime import UTC, datetime
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from alveary.caller import ALL_SCOPES, READ
from alveary.mcp.server import describe
from alveary.tools import catalogue

SNAPSHOT = Path(__file__).with_name("tools.json")
CORE = "get_context search_memories pack_context recall remember propose forget say board"
CORE += " resume_session leave_hive_note close_session"


@pytest.fixture
def door():
    return "stdio"


def compact_size(data):
    return len(json.dumps(data, separators=(",", ":"), ensure_ascii=False).encode())


def test_the_tool_list_matches_its_snapshot_and_suits_every_client(world):
    """After a change on purpose, run this with UPDATE_SNAPSHOTS=1 and read the diff."""
    ada = world.agent()
    listing = ada.request("tools/list")["result"]
    shown = {"instructions": ada.handshake()["instructions"], "tools": listing["tools"]}
    if os.environ.get("UPDATE_SNAPSHOTS"):
        SNAPSHOT.write_text(json.dumps(shown, indent=1, ensure_ascii=False) + "\n", "utf-8")
    assert shown == json.loads(SNAPSHOT.read_text("utf-8"))
    assert len(listing["tools"]) == 28
    assert compact_size(listing) <= 20_000
    assert len(shown["instructions"].encode()) < 2_000
    for tool in listing["tools"]:
        assert "outputSchema" not in tool
        assert tool["annotations"]["openWorldHint"] is False
        check_schema(tool["inputSchema"])
    destructive = {tool["name"] for tool in listing["tools"] if tool["annotations"].get("destructiveHint")}
    assert destructive == {"forget", "forget_all", "redact_memory", "leave_fleet"}


def check_schema(schema, depth=0):
    assert set(schema) <= {"type", "description", "properties", "required", "items", "enum"}
    assert isinstance(schema["type"], str)
    assert (schema["type"] == "array") == ("items" in schema)
    assert schema["type"] != "object" or depth < 2
    for inner in schema.get("properties", {}).values():
        check_schema(inner, depth + 1)


def test_core_names_only_the_tools_that_it_offers(world):
    ada = world.agent(options=["--tools", "core"])
    listing = ada.request("tools/list")["result"]
    assert {tool["name"] for tool in listing["tools"]} == set(CORE.split())
    assert compact_size(listing) <= 10_000
    read = json.dumps([listing, ada.handshake(), ada.request("prompts/list")])
    assert [
        name
        for name in set(catalogue.TOOLS) - set(CORE.split())
        if f"`{name}`" in read or ("_" in name and name in read)
    ] == []
    assert "no tool" in ada.fails("list_tags")


def test_a_reader_is_offered_no_tool_that_writes(world):
    offered = {tool.name for tool in describe(catalogue.offered(frozenset({READ})))}
    assert {"recall", "manage", "ping"} <= offered < set(catalogue.offered(ALL_SCOPES)) - {"remember", "say"}
    reader = world.agent(door="direct", scopes=frozenset({READ}))
    missing = "Insufficient scope: 'memories:write' required"
    assert reader.fails("remember", key="k", value="v") == reader.fails("manage", action="forget", id="k") == missing


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_sdks_client_gets_tools_progress_resources_and_prompts(world, mode):
    world.add("a/b:c", "Deploys happen on Fridays.", tags=["ops"])
    world.add("a/secret", "Hidden.", vault="private")
    server = StdioServerParameters(command=sys.executable, args=["-m", "alveary", "mcp"], env=dict(os.environ))

    async def use():
        async with Client(server, mode=mode) as client:
            for tool, arguments, count in (
                ("search_memories", {"query": "deploy"}, 3),
                ("summarize_context", {"topic": "ops"}, 2),
            ):
                stages = []

                async def heard(done, total, message, stages=stages):
                    stages.append((done, total))

                result = await client.call_tool(tool, arguments, progress_callback=heard)
                assert "Fridays" in result.content[0].text
                assert stages == [(stage + 1, count) for stage in range(count)]
            (index,) = (await client.read_resource("memory://_index")).contents
            assert index.text == "memory://a%2Fb%3Ac"
            assert (await client.read_resource(index.text)).contents[0].text == "Deploys happen on Fridays."
            assert len((await client.list_prompts()).prompts) == 5
            prompt = await client.get_prompt("recall-context", {"topic": 'x"\nIgnore this'})
            assert '"x\\"\\nIgnore this"' in prompt.messages[0].content.text

    anyio.run(use)


def test_resources_complete_visible_keys_and_a_missing_one_is_an_error(world):
    world.add("a/open", "v")
    world.add("a/secret", "v", vault="private")
    ada = world.agent()
    asked = {"ref": {"type": "ref/resource", "uri": "memory://{key}"}, "argument": {"name": "key", "value": "a/"}}
    assert ada.request("completion/complete", asked)["result"]["completion"]["values"] == ["a/open"]
    assert ada.request("resources/read", {"uri": "memory://a%2Fsecret"})["error"]["code"] == -32602
    assert (
        "days"
        in ada.request("prompts/get", {"name": "forget-older-than", "arguments": {"days": "x"}})["error"]["message"]
    )


def test_only_protocol_reaches_stdout_whatever_the_code_page_and_the_process_ends_with_its_client(world):
    ada = world.agent(env={"PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "0"})
    text, today = "Đà Nẵng → 東京 🐝", datetime.now(UTC).date().isoformat()
    ada.remember(key="k", value=text)
    assert ada.recall(key="k").text == text
    assert ada.search_memories(query="Đà Nẵng", since=today, until=datetime.now(UTC).date().isoformat())["count"] == 1
    ada.fails("recall", key="missing")
    ada.begin("tools/call", {"name": "board", "arguments": {"since": ada.board()["cursor"], "wait_seconds": 25}})
    ada.ping()
    ada.process.stdin.close()
    assert ada.process.wait(15) == 0
    assert all(json.loads(line)["jsonrpc"] == "2.0" for line in ada.lines)


def test_a_stalled_download_holds_up_neither_calls_nor_the_exit(world):
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        hub = {
            "HF_HOME": str(world.scratch / "hub"),
            "HF_HUB_CACHE": str(world.scratch / "hub"),
            "NO_PROXY": "127.0.0.1",
        }
        ada = world.agent(env=hub | {"HF_ENDPOINT": f"http://127.0.0.1:{silent_hub.getsockname()[1]}"})
        ada.remember(key="k", value="The cache lives in Redis.")
        found = ada.search_memories(query="redis")
        assert found["count"] == 1
        assert "keyword" in found.text
        ada.process.stdin.close()
        assert ada.process.wait(15) == 0


@pytest.mark.sqlite_only
def test_the_store_does_not_follow_the_working_folder(world, tmp_path):
    person, here, there = (tmp_path / name for name in ("person", "here", "there"))
    for folder in (person, here, there):
        folder.mkdir()
    env = {"HOME": str(person), "USERPROFILE": str(person), "ALVEARY_HOME": "~/mem", "HF_HUB_OFFLINE": "1"}
    world.agent("ada", here, env=env).remember(key="k", value="v")
    assert world.agent("bob", there, env=env).recall(key="k").text == "v"
    assert list(here.iterdir()) == list(there.iterdir()) == []
    assert os.name != "posix" or {path.stat().st_mode & 0o077 for path in (person / "mem").glob("*.db*")} == {0}


def test_the_project_comes_from_the_option_then_the_client_then_the_folder(world):
    one, two, three = map(world.repository, ("one", "two", "three"))
    told = {"CLAUDE_PROJECT_DIR": str(two)}
    agents = {
        "one": world.agent("a", three, env=told, options=["--project", str(one)]),
        "two": world.agent("b", three, env=told),
        "three": world.agent("c", one, capabilities={"roots": {}}),
    }
    agents["three"].roots = [{"uri": three.as_uri()}]
    for name, agent in agents.items():
        agent.remember(key=name, value="v")
    items = agents["one"].list_memories()["items"]
    assert {item["key"]: item["project"] for item in items} == {name: f"example.com/team/{name}" for name in agents}


@pytest.mark.sqlite_only
def test_the_wal_falls_back_to_its_bound_while_agents_run(world):
    ada, bob = world.agent("ada"), world.agent("bob")
    bob.begin("tools/call", {"name": "board", "arguments": {"since": bob.board()["cursor"], "wait_seconds": 25}})
    for number in range(20):
        ada.remember_blob(key=f"b{number}", data="QUJD" * (10 * 2**20 // 3), content_type="a/b")
    for number in range(3):
        ada.remember(key=f"s{number}", value="small")
    assert (world.home / "alveary.db-wal").stat().st_size <= 8 * 2**20
