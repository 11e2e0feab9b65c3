"""Find the project that a folder belongs to, by reading git's own files: no git process is needed."""

import configparser
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

_SCP_REMOTE = re.compile(r"(?:[^@/]+@)?(?P<host>[^:/\\]{2,}):(?!//)(?P<path>.*)")


@dataclass(frozen=True, slots=True)
class Workspace:
    project: str
    """The repository's remote without scheme or credentials, or else the path of its main worktree."""
    worktree: str | None = None
    branch: str | None = None


def find_workspace(folder: Path) -> Workspace | None:
    """None outside a repository. A repository of dotfiles in the home folder is no project either."""
    folder = folder.expanduser().resolve()
    worktree = next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)
    if worktree is None or worktree == Path.home().resolve():
        return None
    git_dir = worktree / ".git"
    if git_dir.is_file():
        git_dir = (worktree / _read(git_dir).removeprefix("gitdir:").strip()).resolve()
    common_dir = (git_dir / _read(git_dir / "commondir")).resolve()
    main_worktree = common_dir.parent if common_dir.name == ".git" else common_dir
    remote = _remote(common_dir / "config")
    head = _read(git_dir / "HEAD")
    return Workspace(
        project=normalise_remote(remote) if remote else str(main_worktree),
        worktree=str(worktree),
        branch=head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else None,
    )


def normalise_remote(url: str) -> str:
    """One name for every spelling of a remote: `git@host:a/b.git` and `https://me:token@host/a/b` give `host/a/b`."""
    if scp := _SCP_REMOTE.fullmatch(url):
        name = f"{scp['host']}/{scp['path'].strip('/')}".lower()
    elif "://" in url:
        parts = urlsplit(url)
        name = f"{parts.hostname}{parts.path}".lower() if parts.hostname else parts.path
    else:
        name = url
    return name.rstrip("/").removesuffix(".git")


def short_name(project: str) -> str:
    return re.split(r"[/\\]", project)[-1] or project


def _read(path: Path) -> str:
    return path.read_text("utf-8", "replace").strip() if path.is_file() else ""


def _remote(config_file: Path) -> str | None:
    config = configparser.RawConfigParser(strict=False, allow_no_value=True)
    try:
        # Git's indentation is decoration, but configparser would read it as a continued value.
        config.read_string("\n".join(line.strip() for line in _read(config_file).splitlines()))
    except configparser.Error:
        return None
    remotes = {name: config[name].get("url") for name in config.sections() if name.startswith("remote ")}
    url = remotes.get('remote "origin"') or next(filter(None, remotes.values()), None)
    return url.strip('"') if url else None
