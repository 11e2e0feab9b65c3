"""Filling a store quickly, and asking it for keys."""

import json

from alveary import clock
from alveary.services import search
from alveary.services.transfer import importing

FILLER = "The committee reviewed the quarterly figures and agreed to meet again about the schedule. "


def fill(world, memories):
    """Import `{key: value}`, or `{key: (value, days_old)}`, as confirmed memories."""
    lines = []
    for key, entry in memories.items():
        value, age = entry if isinstance(entry, tuple) else (entry, 0)
        lines.append(json.dumps({"key": key, "value": value, "created_at": clock.iso(clock.now() - age * clock.DAY)}))
    (source := world.scratch / "memories.jsonl").write_text("\n".join(lines))
    importing.import_paths(world.app, world.human, [source], importing.Options())


def found(world, query, *, app=None, caller=None, **options):
    return [hit.memory.key for hit in search.search(app or world.app, caller or world.human, query, **options).hits]
