import json
import subprocess
import sys

import pytest

from tests.support.clients import user_home  # noqa: F401

pytestmark = pytest.mark.usefixtures("user_home")

FACT = "The staging database in Đà Nẵng listens on port 5433."
PROMPT = {"session_id": "s", "prompt": "Which port does the staging database listen on?"}


def hook(world, moment, client, event, **options):
    done = world.cli("hook", moment, "--client", client, stdin=json.dumps(event), **options)
    assert done.stderr == ""
    return json.loads(done.stdout or "{}")


@pytest.mark.parametrize(("client", "name"), [("claude-code", "UserPromptSubmit"), ("gemini", "BeforeAgent")])
def test_the_model_gets_the_memory_and_only_the_human_the_count(world, client, name):
    world.add("staging", FACT)
    world.agent().propose(content="Deploys are on Fridays.")
    reply = hook(world, "prompt", client, PROMPT, env={"PYTHONIOENCODING": "cp1252"})
    assert "1 entry waits" in reply.pop("systemMessage")
    context = reply["hookSpecificOutput"].pop("additionalContext")
    assert reply == {"hookSpecificOutput": {"hookEventName": name}}
    assert FACT in context
    assert "review" not in context


def test_cursor_has_its_own_words_and_silences_claude_codes_hook(world):
    web = world.repository("web")
    world.agent("ada", web).remember(key="staging", value=FACT)
    event = {"conversation_id": "c", "cursor_version": "3", "workspace_roots": [str(web)]}
    assert hook(world, "start", "claude-code", event) == {}
    in_its_terminal = hook(world, "start", "codex", {"cwd": str(web)}, env={"CURSOR_VERSION": "3"})
    assert FACT in in_its_terminal["hookSpecificOutput"]["additionalContext"]
    assert FACT in hook(world, "start", "cursor", event)["additional_context"]
    assert hook(world, "compact", "cursor", event) == {}
    reply = hook(world, "prompt", "cursor", event | {"prompt": "ok"})
    assert FACT in reply.pop("additional_context")
    assert reply == {"continue": True}


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        ([], ""),
        (["start", "--nonsense"], "{}"),
        (["start"], "not json"),
        (["start"], "[1]"),
        (["start", "--env", "="], ""),
    ],
)
def test_bad_input_exits_with_0_and_prints_nothing(world, arguments, stdin):
    done = world.cli("hook", *arguments, stdin=stdin)
    assert done.stdout == ""
    assert done.stderr.startswith("Alveary's hook did nothing")


@pytest.mark.sqlite_only
def test_a_damaged_store_does_not_break_the_client(world):
    world.home.mkdir()
    (world.home / "alveary.db").write_bytes(b"not a database" * 500)
    done = world.cli("hook", "prompt", stdin=json.dumps(PROMPT))
    assert done.stdout == ""
    assert "damaged" in done.stderr


def test_it_answers_while_another_process_writes_and_without_the_model(world, tmp_path):
    world.add("staging", FACT)
    world.agent("codex").ping()
    with world.app.store.write(world.account_id):
        event = PROMPT | {"prompt": "staging database port 5433", "cwd": 7, "transcript_path": "\0"}
        reply = hook(world, "prompt", "codex", event, env={"HF_HUB_CACHE": str(tmp_path / "empty")})
    assert FACT in reply["hookSpecificOutput"]["additionalContext"]


def test_it_gives_up_on_input_that_never_ends():
    code = "from alveary.hooks import process; process.PATIENCE_SECONDS = 0.1; process.run(bytes.decode)"
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.wait(60) == 0
        assert process.stdout.read() == b""


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"sqlalchemy", "pydantic", "rich"}),
        (["hook", "start"], {"pydantic", "mcp", "numpy", "rich", "alembic", "tomlkit"}),
        (["hook", "prompt"], {"pydantic", "mcp", "rich", "alembic", "tomlkit"}),
    ],
)
def test_heavy_libraries_stay_out(world, arguments, unwanted):
    world.add("staging", FACT)
    done = world.cli(*arguments, stdin=json.dumps(PROMPT), env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout
    assert "click" in imported
    assert not imported & unwanted
