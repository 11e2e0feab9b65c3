"""Whether each client on this machine is wired to this store, and whether its server answers."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from alveary import clock
from alveary.clients import entries, probe
from alveary.clients.entries import Launch
from alveary.clients.table import CLIENTS, Client
from alveary.clients.wiring import Wiring
from alveary.errors import AlvearyError
from alveary.services.health import Finding
from alveary.store.records import Agent


def check_clients(env: dict[str, str], agents: Mapping[str, Agent]) -> list[Finding]:
    """`env` is what `install` would write now."""
    found = {name: _inspect(client, env) for name, client in CLIENTS.items() if client.is_present()}
    launches = {name: each for name, each in found.items() if isinstance(each, Launch)}
    problems = dict(zip(launches, probe.problems(list(launches.values())), strict=True))
    return [
        each if isinstance(each, Finding) else _verdict(name, problems[name], agents.get(name))
        for name, each in found.items()
    ] or [Finding("clients", "warning", "No known client was found.", "Run `alveary install` to see how.")]


def _inspect(client: Client, env: dict[str, str]) -> Finding | Launch:
    """What is wrong in the client's files, or else the server to try."""
    fix = f"Run: alveary install {client.name}"
    try:
        wiring = Wiring(client, Path(env["ALVEARY_HOME"]))
        servers, hooks = wiring.servers(), wiring.hook_commands()
    except AlvearyError as error:
        return Finding(client.name, "problem", str(error))
    if not servers:
        return Finding(client.name, "problem" if hooks else "warning", "It is not wired to Alveary.", fix)
    for path, launch in servers.items():
        if not shutil.which(launch.command[0]):
            return Finding(client.name, "problem", f"{path} starts {launch.command[0]}, which is gone.", fix)
        for name in entries.STORE_VARIABLES:
            if launch.env.get(name) != env.get(name):
                detail = f"It uses another store than this shell does: {name} differs in {path}."
                return Finding(client.name, "problem", detail, f"Set {name} as it is there. Or, to switch: {fix}")
    if client.hooks and wiring.receipt.with_hooks:
        program = launch.command[: launch.command.index("mcp")]
        alveary = Launch(program, {name: launch.env[name] for name in entries.OUR_VARIABLES if name in launch.env})
        if {entries.hook_command(client, moment, alveary) for moment in client.hooks.events} - set(hooks):
            return Finding(client.name, "problem", f"Hooks in {client.hooks.file()} are missing or out of date.", fix)
    return launch


def _verdict(name: str, problem: str | None, agent: Agent | None) -> Finding:
    if problem:
        return Finding(name, "problem", f"Its server fails: {problem}")
    if agent is None:
        return Finding(name, "ok", "Its server answers.")
    if agent.last_active is None:
        return Finding(name, "ok", "Its server answers. It has called no tool yet.")
    place = f"the project {agent.last_project}" if agent.last_project else "no project"
    return Finding(name, "ok", f"Its server answers. It was last active {clock.age(agent.last_active)}, in {place}.")
