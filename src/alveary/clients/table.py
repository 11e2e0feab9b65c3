"""The clients that `install` knows: where each keeps its settings, and in what shape."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Moment = Literal["start", "prompt", "compact"]


@dataclass(frozen=True)
class Hooks:
    file: Callable[[], Path]
    events: Mapping[Moment, str]
    """The client's name for each moment. One whose start event fires again after a compaction needs no `compact`."""
    timeout: int = 10
    """In the client's own unit."""
    matchers: Mapping[Moment, str] = field(default_factory=dict)
    flat: bool = False
    """Cursor's shape: no groups in the file, no envelope in the answer, and no way to speak to the human."""


@dataclass(frozen=True)
class Client:
    name: str
    """Also the name of its agent."""
    title: str
    program: str
    candidates: Callable[[], list[Path]]
    """Where its list of servers may be, the usual place first."""
    key: str = "mcpServers"
    fixed: Mapping[str, Any] = field(default_factory=dict)
    env_key: str = "env"
    one_list: bool = False
    """Whether the command and its arguments are one list."""
    workspace_variable: str | None = None
    """For a client that starts servers in the home folder."""
    few_tools: bool = False
    hooks: Hooks | None = None
    advice: str | None = None

    def config_files(self) -> list[Path]:
        """Those that exist, and a new one in each folder that has none: two builds can be installed at once."""
        candidates = self.candidates()
        files = [path for path in candidates if path.exists()]
        for path in candidates:
            if path.parent.is_dir() and all(path.parent != other.parent for other in files):
                files.append(path)
        return files or candidates[:1]

    def is_present(self) -> bool:
        files = [*self.candidates(), *([self.hooks.file()] if self.hooks else [])]
        traces = (path if path.parent == Path.home() else path.parent for path in files)
        return any(trace.exists() for trace in traces) or shutil.which(self.program) is not None


def _folder(variable: str, *usual: str) -> Path:
    moved = os.environ.get(variable)
    return Path(moved).expanduser().absolute() if moved else Path.home().joinpath(*usual)


def _xdg() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config")


def _dot_config() -> Path:
    return _folder("APPDATA", "AppData", "Roaming") if sys.platform == "win32" else _xdg()


def _application_data() -> Path:
    return Path.home() / "Library" / "Application Support" if sys.platform == "darwin" else _dot_config()


def _claude_desktop() -> list[Path]:
    packaged = (_folder("LOCALAPPDATA", "AppData", "Local") / "Packages").glob("Claude_*/LocalCache/Roaming")
    return [folder / "Claude" / "claude_desktop_config.json" for folder in (_application_data(), *packaged)]


def _gemini() -> Path:
    return _folder("GEMINI_CLI_HOME") / ".gemini" / "settings.json"


_USUAL_EVENTS: dict[Moment, str] = {"start": "SessionStart", "prompt": "UserPromptSubmit"}

_TABLE = (
    Client(
        "claude-code",
        "Claude Code",
        "claude",
        lambda: [_folder("CLAUDE_CONFIG_DIR") / ".claude.json"],
        fixed={"type": "stdio"},
        hooks=Hooks(lambda: _folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json", _USUAL_EVENTS),
    ),
    Client("claude-desktop", "Claude Desktop", "claude-desktop", _claude_desktop),
    Client(
        "codex",
        "Codex",
        "codex",
        lambda: [_folder("CODEX_HOME", ".codex") / "config.toml"],
        key="mcp_servers",
        hooks=Hooks(lambda: _folder("CODEX_HOME", ".codex") / "hooks.json", _USUAL_EVENTS),
        advice="Codex skips new hooks until you trust them: run /hooks in Codex.",
    ),
    Client(
        "cursor",
        "Cursor",
        "cursor",
        lambda: [Path.home() / ".cursor" / "mcp.json"],
        fixed={"type": "stdio"},
        workspace_variable="${workspaceFolder}",
        few_tools=True,
        hooks=Hooks(
            lambda: Path.home() / ".cursor" / "hooks.json",
            {"start": "sessionStart", "prompt": "beforeSubmitPrompt", "compact": "preCompact"},
            flat=True,
        ),
    ),
    Client(
        "vscode",
        "VS Code",
        "code",
        lambda: [_application_data() / "Code" / "User" / "mcp.json"],
        key="servers",
        fixed={"type": "stdio"},
        workspace_variable="${workspaceFolder}",
    ),
    Client(
        "gemini",
        "Gemini CLI",
        "gemini",
        lambda: [_gemini()],
        hooks=Hooks(
            _gemini,
            {"start": "SessionStart", "prompt": "BeforeAgent", "compact": "PreCompress"},
            timeout=10_000,
            # With the trigger `auto` it fires at every turn, before the client checks whether to compress at all.
            matchers={"compact": "manual"},
        ),
        advice="Gemini CLI starts servers only in folders that you have trusted.",
    ),
    Client(
        "windsurf",
        "Windsurf",
        "windsurf",
        lambda: [_dot_config() / "devin" / "mcp_config.json", Path.home() / ".codeium/windsurf/mcp_config.json"],
        few_tools=True,
    ),
    Client(
        "zed",
        "Zed",
        "zed",
        lambda: [(Path.home() / ".config" if sys.platform == "darwin" else _dot_config()) / "zed" / "settings.json"],
        key="context_servers",
    ),
    Client(
        "opencode",
        "OpenCode",
        "opencode",
        lambda: [_xdg() / "opencode" / name for name in ("opencode.json", "opencode.jsonc")],
        key="mcp",
        fixed={"type": "local"},
        env_key="environment",
        one_list=True,
    ),
)
CLIENTS = {client.name: client for client in _TABLE}
