import json
import os
import subprocess
import sysconfig
import tomllib
from pathlib import Path

import pytest

from alveary.clients.jsonc import Jsonc
from alveary.clients.table import CLIENTS
from alveary.services import access
from tests.support.clients import furnish, run_installed_hook, snapshot, user_home  # noqa: F401

pytestmark = pytest.mark.usefixtures("user_home")

FACT = "The staging database listens on port 5433."
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "tests", "version": "1"}}


def entry_of(client):
    path = client.candidates()[0]
    data = tomllib.loads(path.read_text()) if path.suffix == ".toml" else Jsonc(path.read_text()).data
    return data[client.key]["alveary"]


def start(entry):
    """As the strictest client would: in another folder, with no environment but the entry's."""
    command = entry["command"] if "environment" in entry else [entry["command"], *entry["args"]]
    env = {"HOME": os.environ["HOME"]} | (entry.get("env") or entry["environment"])
    assert Path(command[0]).is_absolute()
    return subprocess.Popen(command, env=env, cwd="/", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def ask(server, method, params):
    print(
        json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}), file=server.stdin, flush=True
    )
    return json.loads(server.stdout.readline())["result"]


def fleets_of(world):
    return {agent.name: agent.default_fleet_id for agent in access.list_agents(world.app, world.human)}


def findings(world, **options):
    done = world.cli("doctor", "--json", check=False, **options)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["ok"] else 1)
    return {check["subject"]: check for check in report["checks"]}


def test_every_client_that_is_found_gets_a_working_server_and_hooks(world):
    world.add("staging", FACT)
    for client in CLIENTS.values():
        furnish(client)
    before = snapshot(Path.home())

    said = world.cli("install").stdout
    assert "In the fleet 'default'" in said
    assert "The server answers" in said
    assert "/hooks" in said
    assert fleets_of(world).keys() == CLIENTS.keys()
    assert len(set(fleets_of(world).values()) - {None}) == 1

    for name, server in {name: start(entry_of(client)) for name, client in CLIENTS.items()}.items():
        with server:
            ask(server, "initialize", HELLO)
            assert (len(ask(server, "tools/list", {})["tools"]) == 12) == (name in ("cursor", "windsurf"))
            recalled = ask(server, "tools/call", {"name": "recall", "arguments": {"key": "staging"}})
            assert recalled["content"][0]["text"] == FACT
    for client in (client for client in CLIENTS.values() if client.hooks):
        assert FACT in json.dumps(run_installed_hook(client, "start", {"session_id": "s"}))

    world.cli("uninstall")
    assert snapshot(Path.home()) == before
    assert set(fleets_of(world).values()) == {None}


def test_a_dry_run_changes_nothing_and_shows_no_other_servers_secret(world):
    furnish(CLIENTS["cursor"])
    before = snapshot(Path.home())
    said = world.cli("install", "--dry-run").stdout
    assert "set mcpServers.alveary" in said
    assert "hunter2" not in said
    assert snapshot(Path.home()) == before
    assert not world.home.exists()


def test_with_no_client_it_says_how_to_connect_one(world):
    world.add("staging", FACT)
    said = world.cli("install").stdout
    assert "claude-code, claude-desktop" in said
    assert snapshot(Path.home()) == {}
    with start(json.loads(said[said.index("{") :])["mcpServers"]["alveary"]) as server:
        ask(server, "initialize", HELLO)
        assert FACT in str(ask(server, "tools/call", {"name": "recall", "arguments": {"key": "staging"}}))


def test_a_broken_file_fails_its_own_client_only_and_an_agents_shell_grants_no_fleet(world):
    (broken := furnish(CLIENTS["codex"])).write_text("[oops")
    done = world.cli("install", "codex", "zed", check=False, env={"CLAUDECODE": "1"})
    assert done.returncode == 1
    assert f"{broken} cannot be parsed" in done.stderr
    assert broken.read_text() == "[oops"
    assert entry_of(CLIENTS["zed"])["env"]["ALVEARY_HOME"] == str(world.home)
    assert set(fleets_of(world).values()) == {None}


@pytest.mark.sqlite_only
def test_doctor_names_each_fault_with_its_fix(world, tmp_path):
    world.cli("install", "claude-code", "cursor", "zed", "gemini")
    world.agent("zed", world.repository("web")).get_context()
    config = CLIENTS["cursor"].candidates()[0]
    config.write_text(config.read_text().replace(entry_of(CLIENTS["cursor"])["command"], "/gone/alveary"))
    CLIENTS["claude-code"].hooks.file().unlink()
    access.revoke(world.app, world.human, "gemini")
    furnish(CLIENTS["codex"])

    found = findings(world)
    assert [found[name]["status"] for name in ("store", "model", "zed", "codex")] == ["ok", "ok", "ok", "warning"]
    assert "example.com/team/web" in found["zed"]["detail"]
    assert "/gone/alveary, which is gone" in found["cursor"]["detail"]
    assert found["cursor"]["fix"] == "Run: alveary install cursor"
    assert "Hooks in" in found["claude-code"]["detail"]
    assert "revoked" in found["gemini"]["detail"]

    found = findings(world, env={"ALVEARY_HOME": str(tmp_path / "other"), "ALVEARY_MODEL": str(tmp_path)})
    assert "another store" in found["zed"]["detail"]
    assert "keywords only" in found["model"]["detail"]


@pytest.mark.sqlite_only
def test_doctor_reports_a_damaged_store(world):
    world.home.mkdir()
    (world.home / "alveary.db").write_bytes(b"not a database" * 500)
    assert "damaged" in findings(world)["store"]["detail"]


def test_bash_completes_commands_and_clients(world):
    script = world.cli("completion", "bash").stdout
    path = f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ['PATH']}"
    press_tab = 'COMP_WORDS=(alveary install cla); COMP_CWORD=2; _alveary_completion alveary; echo "${COMPREPLY[@]}"'
    done = subprocess.run(["bash", "-c", script + press_tab], env=os.environ | {"PATH": path}, capture_output=True)
    assert done.stdout.split() == [b"claude-code", b"claude-desktop"]
