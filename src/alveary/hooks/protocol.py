"""From a client's event to the briefing service, and back in that client's words."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from alveary import services
from alveary.clients.table import Client, Hooks, Moment
from alveary.errors import InvalidInput
from alveary.project import find_workspace


def answer(client: Client, hooks: Hooks, moment: Moment, raw: bytes, account: str | None) -> str:
    """What to print, which is nothing if there is nothing to say."""
    event = json.loads(raw.decode("utf-8-sig", "replace").strip() or "{}")
    if not isinstance(event, dict):
        raise InvalidInput("A hook's input must be a JSON object.")
    # Cursor runs Claude Code's hooks as well as its own.
    if client.name == "claude-code" and ("cursor_version" in event or os.environ.get("CURSOR_VERSION")):
        return ""
    folder = _text(event, "cwd", "workspace_roots")
    turn = services.briefing.Turn(_text(event, "conversation_id", "session_id"), _transcript_bytes(event))
    # The process ends with the answer, so the store is not worth closing.
    app = services.app.App()
    account_id = services.access.find_account(app, account).id
    workspace = find_workspace(Path(folder)) if folder else None
    caller = services.access.agent(app, account_id, client.name, workspace=workspace)
    if moment == "compact":
        services.briefing.note_compaction(app, caller, turn)
        return ""
    if moment == "start":
        context = services.briefing.at_start(app, caller, turn)
    else:
        context = services.briefing.at_prompt(app, caller, turn, _text(event, "prompt") or "")
    reply: dict[str, Any] = {}
    if context and hooks.flat:
        reply = {"additional_context": context} | ({"continue": True} if moment == "prompt" else {})
    elif context:
        reply = {"hookSpecificOutput": {"hookEventName": hooks.events[moment], "additionalContext": context}}
    if not hooks.flat and (notice := services.briefing.notice_for_human(app, caller)):
        reply["systemMessage"] = notice
    return json.dumps(reply) + "\n" if reply else ""


def _text(event: dict[str, Any], *names: str) -> str | None:
    """The first of these fields that holds text. Of a list, its first item counts."""
    values = (event.get(name) for name in names)
    firsts = (value[0] if value and isinstance(value, list) else value for value in values)
    return next((value for value in firsts if value and isinstance(value, str)), None)


def _transcript_bytes(event: dict[str, Any]) -> int:
    """Its size tells how much work was done. The file is never opened."""
    with suppress(OSError, ValueError):
        if path := _text(event, "transcript_path"):
            return Path(path).stat().st_size
    return 0
