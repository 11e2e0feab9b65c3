"""A hook as a whole process: whatever goes wrong, it ends soon, with status 0 and only its protocol on stdout."""

import gc
import os
import sys
import threading
from collections.abc import Callable
from typing import NoReturn

from alveary.errors import AlvearyError
from alveary.text import one_line

PATIENCE_SECONDS = 8
"""Below the timeout that `install` gives the client, so that the user never sees a hook fail."""


def run(answer: Callable[[bytes], str]) -> NoReturn:
    threading.Timer(PATIENCE_SECONDS, os._exit, [0]).start()
    # Most of the time goes on imports, which make little garbage.
    gc.disable()
    # A download would only be cut off when the hook ends.
    os.environ["HF_HUB_OFFLINE"] = "1"
    try:
        with os.fdopen(os.dup(1), "wb") as protocol:
            os.dup2(2, 1)
            protocol.write(answer(b"" if sys.stdin.isatty() else sys.stdin.buffer.read()).encode())
    except Exception as error:
        # Any other exception's text may quote the prompt or a memory.
        complain(str(error) if isinstance(error, AlvearyError) else type(error).__name__)
    finally:
        os._exit(0)


def complain(problem: str) -> None:
    print(f"Alveary's hook did nothing: {one_line(problem)}", file=sys.stderr, flush=True)
