"""What the tests of the board, capsules and fleets share."""

import subprocess

from alveary import clock
from alveary.services import access


def capsule(goal, **fields):
    return {"version": "1", "goal": goal, **fields}


def goals(notes):
    return [note["goal"] for note in notes]


def summaries(page):
    return [item["summary"] for item in page["items"]]


def waiting(agent):
    return [entry.get("goal") or entry["excerpt"] for entry in agent.get_context()["waiting"]]


def new_account(world, name):
    with world.app.store.write(None) as tx:
        return access.open_account(tx, name).id


def add_worktree(repository, branch):
    folder = repository.with_name(f"{repository.name}-{branch}")
    git = ["git", "-C", repository, "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "start"], check=True)
    subprocess.run([*git, "worktree", "add", "-q", "-b", branch, folder], check=True)
    return folder


def files_holding(home, text):
    return [path.name for path in home.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def pass_time(monkeypatch, span):
    """Move this process's clock on."""
    before = clock.now
    monkeypatch.setattr(clock, "now", lambda: before() + span)
