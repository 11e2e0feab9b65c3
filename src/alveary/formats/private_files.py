"""Write a file or a folder that only the user can read, and that appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath


def write_file(target: Path, chunks: Iterable[bytes]) -> None:
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".alveary-", suffix=".part")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_folder(target: Path, files: Iterable[tuple[PurePosixPath, bytes]]) -> None:
    """`target` is absent or empty. Each path is a folder and a name."""
    # A folder that exists is filled and not replaced: it may be a mount point, or the shell's working folder.
    exists = target.exists()
    draft = Path(tempfile.mkdtemp(dir=target if exists else target.parent, prefix=".alveary-", suffix=".part"))
    try:
        for path, data in files:
            (draft / path.parent).mkdir(mode=0o700, exist_ok=True)
            with open(draft / path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(data)
        if exists:
            for folder in list(draft.iterdir()):
                folder.rename(target / folder.name)
        else:
            draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
