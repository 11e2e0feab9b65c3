"""A user's home folder in which clients already keep other servers, hooks and comments."""

import json
import os
import subprocess

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from alveary.clients.jsonc import Jsonc
from alveary.clients.table import CLIENTS

_MOVERS = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "APPDATA", "LOCALAPPDATA", "CURSOR_VERSION")

TOML = """# my model
model = "o9"

[mcp_servers.other]  # keep me
command = "other"

# about the terminal
[tui]
theme = "dark"
"""
JSONC = """// my settings
{
    "theme": "dark", /* not // light */
    "KEY": {
        // the other server
        "other": {"command": "other", "env": {"TOKEN": "hunter2", "URL": "https://example.com/*x*/"}}, // keep me
    },
}
"""
GROUPED_HOOKS = '{\n  "hooks": {\n    "SessionStart": [{"hooks": [{"type": "command", "command": "true"}]}]\n  }\n}\n'
FLAT_HOOKS = '{"version": 1, "hooks": {"sessionStart": [{"command": "true"}]}}'


@pytest.fixture
def user_home(tmp_path, monkeypatch):
    """No test can reach a real client's files, or find a real client on the PATH."""
    (folder := tmp_path / "the user's home").mkdir()
    for name in [*_MOVERS, *(name for name in os.environ if name.startswith("XDG_"))]:
        monkeypatch.delenv(name, raising=False)
    for name, value in {"HOME": folder, "USERPROFILE": folder, "HF_HUB_CACHE": HF_HUB_CACHE}.items():
        monkeypatch.setenv(name, str(value))
    programs = {client.program for client in CLIENTS.values()}
    kept = [each for each in os.get_exec_path() if not any(os.path.exists(f"{each}/{name}") for name in programs)]  # noqa: PTH110
    monkeypatch.setenv("PATH", os.pathsep.join(kept))
    return folder


def furnish(client):
    """Give a client the files of someone who has used it for a while."""
    texts = {}
    if client.hooks:
        texts[client.hooks.file()] = FLAT_HOOKS if client.hooks.flat else GROUPED_HOOKS
    config = client.candidates()[0]
    texts[config] = TOML if config.suffix == ".toml" else JSONC.replace("KEY", client.key)
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return config


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def run_installed_hook(client, moment, event):
    """The last command that the client's file has for this moment, through a shell with a bare environment."""
    entry = Jsonc(client.hooks.file().read_text()).data["hooks"][client.hooks.events[moment]][-1]
    command = entry["command"] if client.hooks.flat else entry["hooks"][0]["command"]
    env = {name: os.environ[name] for name in ("HOME", "PATH")}
    done = subprocess.run(command, shell=True, env=env, input=json.dumps(event), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}")
