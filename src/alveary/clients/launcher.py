"""How a client is to start Alveary: a command that will still exist tomorrow, and where the store is."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from alveary.clients.files import replace_file
from alveary.errors import AlvearyError
from alveary.settings import Settings
from alveary.tokens import fingerprint

_CACHE_VARIABLES = ("HF_HUB_CACHE", "HF_HOME", "XDG_CACHE_HOME")


def own_command() -> list[str]:
    script = shutil.which("alveary", path=sysconfig.get_path("scripts"))
    # Without -P, a project's own `mcp` or `click` folder would be imported in place of ours.
    return [script] if script else [sys.executable, "-P", "-m", "alveary"]


def runs_from_cache() -> bool:
    """uvx and pipx run keep their environments in a folder that is tagged as safe to delete."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).resolve().parents)


def is_temporary(command: list[str]) -> bool:
    return Path(command[0]).is_relative_to(tempfile.gettempdir())


def lasting_command(*, dry_run: bool) -> list[str]:
    """Install this same Alveary as a uv tool, and give the command of that copy."""
    uv, source = os.environ.get("UV") or shutil.which("uv"), _source()
    if not (uv and source):
        raise AlvearyError(
            "This Alveary runs from a cache that may be cleared at any time, so no client was wired to it. "
            f"Install it for good first, as with: pipx install {source or 'PATH'}"
        )
    if not dry_run:
        extras = "[postgres]" if find_spec("psycopg") else ""
        _run(uv, "tool", "install", "--quiet", "--reinstall-package", "alveary", f"alveary{extras} @ {source}")
    return [str(Path(_run(uv, "tool", "dir", "--bin"), "alveary.exe" if sys.platform == "win32" else "alveary"))]


def store_environment(settings: Settings, account: str | None, *, dry_run: bool) -> dict[str, str]:
    """All of it is spelled out, since a client passes on only part of the shell's environment."""
    env = {"ALVEARY_HOME": str(settings.home)}
    if settings.database_url:
        env["ALVEARY_DATABASE_URL"] = _without_password(settings.database_url, settings.home, dry_run)
    if account:
        env["ALVEARY_ACCOUNT"] = account
    if any(map(os.environ.get, _CACHE_VARIABLES)):
        from huggingface_hub.constants import HF_HUB_CACHE

        env["HF_HUB_CACHE"] = str(Path(HF_HUB_CACHE).absolute())
    return env


def _without_password(database_url: str, home: Path, dry_run: bool) -> str:
    """Clients' files get shared and a hook's arguments are public, so the password goes into a private passfile."""
    url = urlsplit(database_url)
    query = dict(parse_qsl(url.query))
    password = query.pop("password", None) or unquote(url.password or "")
    if not password:
        return database_url
    host = url.netloc.rpartition("@")[2]
    public = f"{url.scheme}://{f'{url.username}@' if url.username else ''}{host}{url.path}"
    passfile = home / "clients" / f"{fingerprint(public)[:8]}.pgpass"
    if not dry_run:
        escaped = password.replace("\\", "\\\\").replace(":", "\\:")
        replace_file(passfile, f"*:*:*:*:{escaped}\n".encode())
    return f"{public}?{urlencode(query | {'passfile': passfile}, safe='/', quote_via=quote)}"


def _source() -> str | None:
    """Where this copy was installed from, as its installer recorded it."""
    origin = json.loads(distribution("alveary").read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        return f"{vcs['vcs']}+{origin['url']}@{vcs.get('requested_revision', '')}".removesuffix("@")
    url: str | None = origin.get("url")
    return url


def _run(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if done.returncode:
        raise AlvearyError(f"uv could not install a lasting copy of Alveary, so no client was wired: {done.stderr}")
    return done.stdout.strip()
