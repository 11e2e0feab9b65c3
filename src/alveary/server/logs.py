"""One JSON object a line, on stderr. No line holds a secret or the text of a memory."""

import json
import logging
import traceback
from pathlib import Path

from alveary import clock

_TRUSTED = ("alveary", "uvicorn")


class JsonLines(logging.Formatter):
    """Libraries and exceptions quote what they were given, so of theirs only the kind and the place are written."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, object] = {
            "time": clock.iso(int(record.created * clock.SECOND), exact=True),
            "level": record.levelname.lower(),
            "logger": record.name,
        }
        if record.name.startswith(_TRUSTED):
            line |= {"message": record.getMessage().strip(), **getattr(record, "fields", {})}
        else:
            line["message"] = f"reported at {record.filename}:{record.lineno}"
        if record.exc_info and record.exc_info[0]:
            frames = traceback.extract_tb(record.exc_info[2])
            line["error"] = record.exc_info[0].__name__
            line["stack"] = [f"{Path(frame.filename).name}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps(line)


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("alveary").setLevel(level.upper())
    logging.captureWarnings(True)
