import subprocess

import pytest

from alveary.project import find_workspace, normalise_remote


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, "-C", folder, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Team/Web.git",
        "https://example.com/team/web",
        "https://me:s3cret@example.com/team/web.git/",
        "ssh://git@example.com:2222/team/web.git",
    ],
)
def test_every_spelling_of_a_remote_is_one_project(url):
    assert normalise_remote(url) == "example.com/team/web"


def test_subfolders_and_worktrees_belong_to_the_repository(tmp_path):
    assert find_workspace(tmp_path) is None
    main, side = tmp_path / "main", tmp_path / "side"
    (main / "src").mkdir(parents=True)
    git(main, "init", "-b", "trunk")
    git(main, "commit", "--allow-empty", "-m", "Start")
    git(main, "worktree", "add", "-b", "fix/it", side)
    inside, beside = find_workspace(main / "src"), find_workspace(side)
    assert inside.project == beside.project == str(main.resolve())
    assert (inside.branch, beside.branch, beside.worktree) == ("trunk", "fix/it", str(side.resolve()))
    git(main, "remote", "add", "fork", "git@example.com:me/web.git")
    git(main, "remote", "add", "origin", "git@example.com:team/web.git")
    assert find_workspace(side).project == "example.com/team/web"
