"""What Alveary writes into a client's files, and how it knows those entries again."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from alveary.clients.config_file import ConfigFile
from alveary.clients.jsonc import Address
from alveary.clients.table import Client, Hooks, Moment

SERVER_NAME = "alveary"
STORE_VARIABLES = ("ALVEARY_HOME", "ALVEARY_DATABASE_URL", "ALVEARY_ACCOUNT")
OUR_VARIABLES = (*STORE_VARIABLES, "HF_HUB_CACHE")


class Launch(NamedTuple):
    command: list[str]
    env: dict[str, str]


def server_entry(client: Client, alveary: Launch, *, core: bool) -> dict[str, Any]:
    command = [*alveary.command, "mcp", "--agent", client.name]
    if core:
        command += ["--tools", "core"]
    if client.workspace_variable:
        command += ["--project", client.workspace_variable]
    start = {"command": command} if client.one_list else {"command": command[0], "args": command[1:]}
    return {**client.fixed, **start, client.env_key: alveary.env}


def read_server_entry(client: Client, entry: Any) -> Launch | None:
    """None unless it has the shape that `install` writes: the user may have given our name to something else."""
    try:
        command = list(entry["command"]) if client.one_list else [entry["command"], *entry["args"]]
        env = {name: str(value) for name, value in entry[client.env_key].items()}
        ours = "ALVEARY_HOME" in env and f" mcp --agent {client.name} " in f"{' '.join(command)} "
    except (KeyError, TypeError, AttributeError):
        return None
    return Launch(command, env) if ours else None


def hook_command(client: Client, moment: Moment, alveary: Launch) -> str:
    """Settings go as arguments, since shells differ in how a variable is set."""
    words = [*alveary.command, "hook", moment, "--client", client.name]
    for name, value in alveary.env.items():
        words += ["--env", f"{name}={value}"]
    if sys.platform == "win32":
        return subprocess.list2cmdline([word.replace("\\", "/") for word in words])
    return shlex.join(words)


def hook_entry(hooks: Hooks, moment: Moment, command: str) -> dict[str, Any]:
    handler = {"command": command, "timeout": hooks.timeout}
    matcher = {"matcher": hooks.matchers[moment]} if moment in hooks.matchers else {}
    return handler if hooks.flat else matcher | {"hooks": [{"type": "command", **handler}]}


def our_hooks(client: Client, file: ConfigFile, event: str) -> Iterator[tuple[Address, str]]:
    """The address and command of each of our handlers for an event."""
    ours = re.compile(rf"alveary\S* hook \w+ --client {client.name}\b")
    for place, item in enumerate(file.get(("hooks", event), list) or []):
        handlers: list[tuple[Address, Any]] = [((), item)]
        if isinstance(item, dict) and isinstance(item.get("hooks"), list):
            handlers = [(("hooks", index), handler) for index, handler in enumerate(item["hooks"])]
        for inside, handler in handlers:
            if isinstance(handler, dict) and ours.search(str(handler.get("command"))):
                yield ("hooks", event, place, *inside), handler["command"]
