"""Start a server as its client would, and see that it reads the store."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters, stdio_client

from alveary.clients.entries import Launch
from alveary.text import excerpt

_PATIENCE_SECONDS = 60


def problems(launches: Sequence[Launch]) -> list[str | None]:
    """For each server, why it does not answer, or None. They start side by side."""
    found: list[str | None] = [None] * len(launches)

    async def ask(place: int) -> None:
        found[place] = await _problem(launches[place])

    async def ask_all() -> None:
        async with anyio.create_task_group() as tasks:
            for place in range(len(launches)):
                tasks.start_soon(ask, place)

    anyio.run(ask_all)
    return found


async def _problem(launch: Launch) -> str | None:
    # The SDK passes on little of our own environment, like the strictest clients.
    env = launch.env | {"HF_HUB_OFFLINE": "1"}
    server = StdioServerParameters(command=launch.command[0], args=launch.command[1:], env=env, cwd=Path.home())
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        try:
            with anyio.fail_after(_PATIENCE_SECONDS):
                async with Client(stdio_client(server, log), mode="legacy") as client:
                    # Unlike a tool call, this leaves the agent's last project and last activity as they were.
                    await client.read_resource("memory://_index")
        # A server can fail in any way at all, and each is an answer.
        except Exception as error:
            log.seek(0)
            return excerpt(log.read().strip().rpartition("\n")[2] or _cause(error), 300)
    return None


def _cause(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return _cause(error.exceptions[0])
    return f"No answer in {_PATIENCE_SECONDS} seconds." if isinstance(error, TimeoutError) else str(error)
