"""`alveary serve`, `key` and `account` as real processes."""

import json
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from alveary.services.auth import keys, sign_in
from tests.support.http import MCP_HEADERS, ProcessServer, bearer, rpc


def test_a_key_from_the_command_line_works_until_it_is_revoked(world):
    server = world.keep(ProcessServer(world))
    world.cli("account", "create", "team", "--password-stdin", stdin="a long enough password\n")
    assert sign_in.log_in(world.app, "team", "a long enough password", "192.0.2.1")
    printed = world.cli("key", "create", "--agent", "ci", "--account", "team", "--scope", "memories:read").stdout
    assert re.fullmatch(r"alv_key_[0-9a-f]{48}\n", printed)

    def status(tool):
        return server.http.post(f"/api/v1/tools/{tool}", headers=bearer(printed.strip())).status_code

    assert (status("list_tags"), status("say")) == (200, 403)
    assert keys.list_credentials(world.app, world.human) == []
    (listed,) = json.loads(world.cli("--account", "team", "key", "--json").stdout)["keys"]
    assert (listed["agent"], listed["scopes"], bool(listed["last_used_at"])) == ("ci", ["memories:read"], True)
    world.cli("key", "revoke", listed["id"], "--account", "team")
    assert status("list_tags") == 401
    link = world.cli("account", "link", "team", "--port", server.url.rpartition(":")[2]).stdout.strip()
    assert [server.http.get(link).headers["location"], server.http.get("/").status_code] == ["/", 200]
    taken = world.cli("serve", "--port", server.url.rpartition(":")[2], check=False)
    assert (taken.returncode, "Cannot listen" in taken.stderr) == (1, True)


def test_an_agents_shell_gets_no_key_password_or_link(world):
    for command in (
        "key create --agent other",
        "account password --password-stdin",
        "account link",
        "account create x",
    ):
        done = world.cli(*command.split(), env={"CLAUDECODE": "1"}, stdin="a long enough password\n", check=False)
        assert (done.returncode, done.stdout, "Only the human" in done.stderr) == (1, "", True)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_it_answers_the_calls_in_flight_when_it_stops_and_logs_nothing_private(world):
    server = world.keep(ProcessServer(world))
    ada, rest = (world.agent(door=door, server=server) for door in ("http", "rest"))
    ada.remember(key="zanzibar", value="Zanzibar is the code name.")
    rest.fails("recall", zanzibar="zanzibar")
    rest.fails("zanzibar")
    for malformed in ({"zanzibar": 1}, rpc("zanzibar"), rpc("tools/call", name=["zanzibar"])):
        assert "error" in ada.post("/mcp", malformed, MCP_HEADERS).json()
    link = sign_in.new_link(world.app, world.human)
    server.http.get("/enter", params={"token": link})
    assert "Zanzibar" in server.http.get("/memories", params={"q": "zanzibar"}).text

    wait = {"wait_seconds": 25, "since": ada.board()["cursor"]}
    streamed = rpc("tools/call", name="board", arguments=wait, _meta={"progressToken": 1})
    with ThreadPoolExecutor() as pool:
        waits = [pool.submit(client.board, **wait) for client in (ada, rest)]
        stream = pool.submit(ada.post, "/mcp", streamed, MCP_HEADERS)
        while "in_flight 4.0" not in server.http.get("/metrics", headers=bearer(ada.key)).text:
            assert not any(each.done() for each in waits)
            time.sleep(0.02)
        server.process.terminate()
        assert [each.result(20)["count"] for each in waits] == [0, 0]
        assert '"count":0' in stream.result(20).text
    assert server.process.wait(20) == 0

    log = server.log_file.read_text()
    assert [secret for secret in ("zanzibar", ada.key, link) if secret in log.lower()] == []
    first = next(line for line in map(json.loads, log.splitlines()) if line.get("tool") == "remember")
    assert (first["route"], first["status"], first["agent"]) == ("/mcp", 200, "ada")
