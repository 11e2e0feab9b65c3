"""Replace one of the user's files, whole or not at all."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from alveary.formats.private_files import write_file


def replace_file(path: Path, data: bytes) -> None:
    """A symbolic link stays a link. The file keeps its owner and permissions, and a new one is private."""
    target = path.resolve()
    old = target.stat() if target.exists() else None
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_file(target, [data])
    if old:
        if sys.platform != "win32":
            with suppress(PermissionError):
                os.chown(target, old.st_uid, old.st_gid)
        target.chmod(stat.S_IMODE(old.st_mode))
