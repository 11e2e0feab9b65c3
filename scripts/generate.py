"""Write the files that come from the tool catalogue and the commands: `python scripts/generate.py`."""

import inspect
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from alveary.cli import COMMANDS, cli
from alveary.tools.catalogue import TOOLS
from alveary.tools.definition import Tool
from alveary.tools.parameters import Parameter

ROOT = Path(__file__).parents[1]
_ORIGIN = "Written by `python scripts/generate.py`. Do not edit."
_HINTS = {list: "list[str]", dict: "dict[str, Any]"}

_API_HEAD = f'''"""A typed method for each tool. {_ORIGIN}"""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from alveary.api import Result


class Tools(ABC):
    @abstractmethod
    def call(self, tool: str, /, **arguments: Any) -> "Result": ...
'''
_TOOLS_HEAD = f"""# Tools

<!-- {_ORIGIN} -->

What an agent can call, with the descriptions that its model reads. MCP, REST and [Python](python.md) offer the same
tools. `alveary mcp --tools core` offers only those marked *core*.

An optional argument that is null or empty counts as omitted, a list may be sent as a string, and a count that is out
of range is clamped. An unknown argument is an error.
"""
_CLI_HEAD = f"""# Commands

<!-- {_ORIGIN} -->
"""


def generated() -> dict[str, str]:
    return {
        "src/alveary/api_tools.py": _formatted("\n".join([_API_HEAD, *map(_method, TOOLS.values())])),
        "docs/tools.md": "\n".join([_TOOLS_HEAD, *map(_tool_section, TOOLS.values())]),
        "docs/cli.md": "\n".join([_CLI_HEAD, *_command_sections()]),
    }


def _method(tool: Tool) -> str:
    """Required arguments may go by position, and so may a first optional one: `recall("key")`."""
    declared = [_declaration(each, _default(tool, each)) for each in tool.parameters.values()]
    by_position = max(1, sum(each.required for each in tool.parameters.values()))
    named = ["*", *declared[by_position:]] if declared[by_position:] else []
    text = textwrap.fill(f'"""{tool.description(TOOLS)}"""', 120, initial_indent=" " * 8, subsequent_indent=" " * 8)
    passed = "".join(f", {name}={name}" for name in tool.parameters)
    return (
        f'    def {tool.name}({", ".join(["self", *declared[:by_position], *named])}) -> "Result":\n'
        f'{text}\n        return self.call("{tool.name}"{passed})\n'
    )


def _declaration(parameter: Parameter, default: Any) -> str:
    hint = f"Literal{list(parameter.choices)}" if parameter.choices else _HINTS.get(parameter.kind)
    declared = f"{parameter.name}: {hint or parameter.kind.__name__}"
    return declared if parameter.required else f"{declared}{' | None' * (default is None)} = {default!r}"


def _default(tool: Tool, parameter: Parameter) -> Any:
    return None if parameter.required else inspect.signature(tool.function).parameters[parameter.name].default


def _formatted(source: str) -> str:
    command = [sys.executable, "-m", "ruff", "format", "-"]
    return subprocess.run(command, input=source, cwd=ROOT, capture_output=True, encoding="utf-8", check=True).stdout


def _tool_section(tool: Tool) -> str:
    scopes = " or ".join(f"`{scope}`" for scope in sorted(tool.scopes)) or "none"
    traits = {"read-only": tool.read_only, "destructive": tool.destructive, "*core*": tool.core}
    facts = "; ".join([f"Scope: {scopes}", *(name for name, holds in traits.items() if holds)])
    lines = [f"## {tool.name}", "", tool.description(TOOLS), "", f"{facts}.", ""]
    if tool.parameters:
        lines += ["| Argument | Type | Default | Notes |", "|---|---|---|---|"]
        lines += [*(_parameter_row(each, _default(tool, each)) for each in tool.parameters.values()), ""]
    return "\n".join(lines)


def _parameter_row(parameter: Parameter, default: Any) -> str:
    kind = ", ".join(f"`{choice}`" for choice in parameter.choices) or parameter.schema["type"]
    shown = "required" if parameter.required else "" if default is None else f"`{str(default).lower()}`"
    notes = parameter.schema.get("description", "").replace("|", "\\|")
    fields = ", ".join(f"`{name}`" for name in parameter.schema.get("properties", ()))
    return f"| `{parameter.name}` | {kind} | {shown} | {notes}{f' (fields: {fields})' if fields else ''} |"


def _command_sections() -> Iterator[str]:
    root = click.Context(cli, info_name="alveary", terminal_width=100, **cli.context_settings)
    yield f"```text\n{cli.get_help(root)}\n```\n"
    for title, section in COMMANDS.items():
        yield f"## {title}\n"
        for name in section:
            yield from _help_sections(root, name)


def _help_sections(parent: click.Context, name: str) -> Iterator[str]:
    command = parent.command.get_command(parent, name)
    context = click.Context(command, parent, name)
    yield f"### {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for inner in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from _help_sections(context, inner)


if __name__ == "__main__":
    for path, content in generated().items():
        (ROOT / path).write_text(content, "utf-8")
