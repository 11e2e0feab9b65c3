"""The exports of mcp-memory-service, from its command line and its dashboard."""

from alveary.formats.fields import Fields, split_tags, text_of
from alveary.formats.json_items import each, in_list
from alveary.formats.records import Items, Place, Record
from alveary.formats.source import Source

_NO_TAGS = "untagged"


def recognises(document: Fields) -> bool:
    return "memories" in document and ("export_metadata" in document or "export_date" in document)


def read(source: Source, document: Fields) -> Items:
    return each(source, in_list(source, document["memories"]), _record)


def _record(source: Source, place: Place, fields: Fields) -> Record:
    tags = [tag for tag in split_tags(fields.get("tags")) if tag.strip() != _NO_TAGS]
    return source.record(
        place,
        text_of(fields, "content"),
        tags=[*tags, fields.get("memory_type")],
        created=fields.get("created_at") or fields.get("created_at_iso"),
        updated=fields.get("updated_at") or fields.get("updated_at_iso"),
    )
