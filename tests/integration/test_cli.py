import os
import sys

import pytest

from alveary.cli import COMMANDS


def test_every_command_has_help(run):
    overview = run("--help")
    for name in (name for section in COMMANDS.values() for name in section):
        assert name in overview
        assert "Usage:" in run(name, "--help")


def test_a_memorys_life(run):
    assert "Stored" in run("add", "Deploys happen on Fridays.", "--key", "deploy", "--tag", "ops")
    assert "deploy" in run("search", "when", "do", "we", "deploy")
    run("edit", "deploy", "-", input="Deploys happen on Mondays.\n")
    run("edit", "deploy", "--vault", "reference")
    shown = run("show", "deploy", "--json")
    assert (shown["value"], shown["vault"], shown["tags"]) == ("Deploys happen on Mondays.", "reference", ["ops"])
    oldest = run("history", "deploy", "--json")["versions"][-1]
    run("restore", "deploy", "--version", oldest["version_timestamp"])
    assert run("show", "deploy", "--raw") == "Deploys happen on Fridays."
    run("forget", "deploy")
    assert run("list", "--json")["items"] == []
    assert "Fridays" in run("trash")
    assert "confirmed" in run("restore", "deploy")
    assert "--yes" in run("redact", "deploy", fails=True)
    run("redact", "deploy", "--yes")
    assert "Fridays" not in run("show", "deploy") + run("activity")
    assert run("activity", "--since", "1h", "--json")["events"][0]["action"] == "redacted"
    assert "No memory found" in run("edit", "ghost", "text", fails=True)


def test_stored_text_cannot_steer_the_terminal(world, run):
    world.agent().remember(key="k\x1b[2J", value="[red]x[/red] \x1b]0;title\x07 \x9b2J", tags=["\x1b[1m"])
    for command in (["list"], ["show", "k\x1b[2J"], ["review"], ["activity"], ["search", "title"]):
        output = run(*command)
        assert "\x1b" not in output
        assert "\x9b" not in output
    assert "[red]x[/red]" in run("list")


@pytest.mark.parametrize("env", [{"ALVEARY_AGENT": "claude-code"}, {"CLAUDECODE": "1"}])
def test_in_an_agents_shell_the_cli_is_that_agent(world, run, env):
    entry = world.agent().propose(content="Approve me.")["id"]
    world.add("secret", "Hidden.", vault="private")
    added = run("add", "From a shell.", "--json", env=env)
    assert (added["state"], added["author"]) == ("noted", "claude-code")
    assert "Hidden" not in run("list", env=env)
    for command in (
        ["approve", entry, "--yes"],
        ["reject", entry],
        ["review"],
        ["agent", "grant", "claude-code", "private"],
        ["redact", added["id"], "--yes"],
        ["trash", "--empty", "--yes"],
        ["undo", "--agent", "ada", "--since", "1h", "--yes"],
        ["export"],
    ):
        assert "Only the human" in run(*command, env=env, fails=True)


def test_agents_and_vaults_are_governed(world, run):
    run("vault", "add", "Health", "--private")
    run("add", "Allergic to nuts.", "--key", "allergy", "--vault", "health")
    run("agent", "grant", "ada", "health")
    run("agent", "policy", "ada", "review")
    (listed,) = run("agent", "--json")["agents"]
    assert (listed["grants"], listed["policy"]) == (["health"], "review")
    assert {"name": "health", "private": True, "memories": 1} in run("vault", "--json")["vaults"]
    ada = world.agent()
    assert ada.recall(key="allergy").text == "Allergic to nuts."
    entry = ada.remember(key="k", value="v")["id"]
    assert "--yes" in run("approve", entry, fails=True)
    run("undo", "--agent", "ada", "--since", "5m", "--yes")
    assert run("review", "--json")["pending"] == []
    run("agent", "ungrant", "ada", "health")
    ada.fails("recall", key="allergy")
    assert "reserved" in run("agent", "policy", "Human", "direct", fails=True)
    assert "ada" in run("agent", "revoke", "typo", fails=True)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_review_on_a_terminal_takes_one_key_an_entry(world):
    import pty
    import subprocess

    world.add("port", "The API listens on port 8080.")
    ada = world.agent()
    ada.remember(key="port", value="The API listens on port 9090.")
    ada.propose(content="The API listens on port 7070 now.")
    ada.propose(content="teh typo")
    ada.propose(content="Later.")
    ada.remember(key="note", value="A note.")
    (editor := world.scratch / "editor.py").write_text("import sys; open(sys.argv[1], 'w').write('The typo.\\n')")
    ours, theirs = pty.openpty()
    env = os.environ | {"VISUAL": f"{sys.executable} {editor}"}
    process = subprocess.Popen([sys.executable, "-m", "alveary", "review"], stdin=theirs, stdout=theirs, env=env)
    screen = b""
    for prompts, key in enumerate(b"aresa", 1):
        while screen.count(b"[q]uit") < prompts:
            screen += os.read(ours, 4096)
        wait_for_raw_mode(theirs)
        os.write(ours, bytes([key]))
    assert process.wait(30) == 0
    os.close(ours)
    os.close(theirs)
    assert b"[-8080-]" in screen
    assert b"may repeat or contradict 'port'" in screen
    confirmed = {item["value"] for item in ada.list_memories()["items"] if item["confirmed"]}
    assert confirmed == {"The API listens on port 9090.", "The typo.", "A note."}
    assert [item.entry.opening for item in world.inbox()] == ["Later."]


def wait_for_raw_mode(terminal):
    """Entering raw mode discards what was typed before it."""
    import termios
    import time

    while termios.tcgetattr(terminal)[3] & termios.ICANON:
        time.sleep(0.01)


def test_odd_arguments_get_an_answer_and_no_traceback(world, run):
    world.add("k", "Kept.")
    assert "Kept." in run("list", "--limit", "9" * 20)
    run("list", "--limit", "0", fails=True)
    assert "UTF-8" in run("list", "--tag", "\udcff", fails=True)
    assert "limit is 512" in run("show", "k" * 513, fails=True)


def test_a_list_takes_a_projects_short_name_and_says_when_nothing_matches(world, run):
    world.agent("ada", world.repository("api")).remember(key="k", value="From the API.")
    assert "From the API." in run("list", "--project", "api", "--author", "Ada")
    assert run("list", "--project", "web") == "No memory matches.\n"


def test_a_standing_is_told_as_it_is(world, run):
    world.add("k", "An address.")
    world.agent("ada").redact_memory(key="k")
    assert "hidden until you decide" in run("show", "k")
    run("agent", "revoke", "ada")
    assert "stays revoked" in run("agent", "policy", "ada", "direct")
