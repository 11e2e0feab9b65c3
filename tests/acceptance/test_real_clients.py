"""The clients' own programs, each in a network namespace with no way out. docs/clients.md says how to run this."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from alveary.clients.config_file import ConfigFile
from alveary.clients.table import CLIENTS
from tests.support import stand_in_model
from tests.support.clients import user_home  # noqa: F401

PROGRAMS = os.environ.get("ALVEARY_TEST_CLIENTS")
pytestmark = [
    pytest.mark.skipif(not PROGRAMS, reason="ALVEARY_TEST_CLIENTS does not name a folder with the clients' programs"),
    pytest.mark.usefixtures("user_home"),
]

_MODEL_URL = f"http://127.0.0.1:{stand_in_model.PORT}"
_SETTINGS = {
    "ANTHROPIC_BASE_URL": _MODEL_URL,
    "ANTHROPIC_API_KEY": "none",
    "GOOGLE_GEMINI_BASE_URL": _MODEL_URL,
    "GEMINI_API_KEY": "none",
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
}


def wired(world, name):
    """The client's program, after `install` and the answers that a user gives at its first start."""
    first_start = {
        "claude-code": (("projects", str(world.scratch), "hasTrustDialogAccepted"), True),
        "gemini": (("security", "auth", "selectedType"), "gemini-api-key"),
    }
    world.cli("install", name)
    if name in first_start:
        file = ConfigFile(CLIENTS[name].candidates()[0])
        file.set(*first_start[name])
        file.save()
    return Path(PROGRAMS, CLIENTS[name].program).absolute()


def isolated(world, *command, stderr=subprocess.STDOUT):
    env = {name: os.environ[name] for name in ("HOME", "PATH")} | _SETTINGS
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
    return subprocess.Popen(["unshare", "-n", *command], cwd=world.scratch, env=env, encoding="utf-8", **pipes)


@pytest.mark.parametrize("name", ["claude-code", "gemini", "opencode"])
def test_the_client_reports_the_server_as_connected(world, name):
    listing, _ = isolated(world, wired(world, name), "mcp", "list").communicate(timeout=180)
    (line,) = (line for line in listing.splitlines() if "alveary" in line and "connected" in line.lower())
    assert "✓" in line or "✔" in line


def test_codex_gets_the_tools_and_reads_the_hooks(world):
    """`codex mcp list` only repeats the file, so this asks the server behind its own interface."""
    with isolated(world, wired(world, "codex"), "app-server", stderr=subprocess.DEVNULL) as codex:

        def ask(method, **params):
            print(json.dumps({"id": method, "method": method, "params": params}), file=codex.stdin, flush=True)
            return next(reply for reply in map(json.loads, codex.stdout) if reply.get("id") == method)["result"]

        ask("initialize", clientInfo={"name": "tests", "version": "1"})
        assert "remember" in ask("mcpServerStatus/list")["data"][0]["tools"]
        hooks = ask("hooks/list")["data"][0]["hooks"]
        assert [hook["eventName"] for hook in hooks] == ["sessionStart", "userPromptSubmit"]


@pytest.mark.parametrize(("name", "options"), [("claude-code", []), ("gemini", ["-m", "gemini-2.5-flash"])])
def test_both_hooks_reach_the_model_and_the_humans_notice_does_not(world, name, options):
    world.add("cat", "The office cat is called Miso.")
    world.add("staging", "The staging database listens on port 5433.", vault="reference")
    world.agent().propose(content="Deploys are on Fridays.")
    command = [wired(world, name), *options, "-p", "Which port does the staging database listen on?"]
    client = isolated(world, sys.executable, "-P", stand_in_model.__file__, *command, stderr=subprocess.DEVNULL)
    requests, _ = client.communicate(timeout=180)
    assert "called Miso" in requests
    assert "port 5433" in requests
    assert list((world.home / "hooks").glob("told-*"))
    assert "entry waits" not in requests
