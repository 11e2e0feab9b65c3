"""Read files as an import would, without a store."""

import json
import os
from datetime import UTC, datetime

from alveary import clock
from alveary.formats.reading import Reading
from alveary.formats.records import Notice, Record, Skip

FILE_TIME = "2020-02-02T00:00:00Z"


class Read:
    def __init__(self, *paths):
        self.items = list(Reading.of(paths))
        self.records = [item for item in self.items if isinstance(item, Record)]
        self.skips = [item for item in self.items if isinstance(item, Skip)]
        self.notices = [item.message for item in self.items if isinstance(item, Notice)]
        self.values = [record.value for record in self.records]
        self.keyed = {record.key: record.value for record in self.records}
        self.tags = [list(record.tags) for record in self.records]
        self.created = [clock.iso(record.created_at) for record in self.records]
        self.skipped = [(skip.place.line or skip.place.item, skip.kind) for skip in self.skips]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    moment = datetime.fromisoformat(FILE_TIME).astimezone(UTC).timestamp()
    os.utime(path, (moment, moment))
    return path


def json_lines(*objects):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in objects)
