"""Objects with `key` and `value`: plain JSON Lines, and Hive's import file and exports."""

from alveary.formats.faults import BadRecord
from alveary.formats.fields import Fields, text_of
from alveary.formats.json_items import Objects, each
from alveary.formats.records import Items, Place, Record
from alveary.formats.source import Source

_TOMBSTONE = "__redacted__"
_EXPORTED_WITHOUT_CONTENT = ("text-large", "image", "blob")


def recognises(fields: Fields) -> bool:
    return "value" in fields


def read(source: Source, objects: Objects) -> Items:
    return each(source, objects, _record)


def _record(source: Source, place: Place, fields: Fields) -> Record:
    if not recognises(fields):
        raise BadRecord("It has no 'value'.")
    record = source.record(
        place,
        text_of(fields, "value"),
        key=text_of(fields, "key"),
        tags=fields.get("tags"),
        created=fields.get("created_at"),
        updated=fields.get("updated_at"),
        expires=fields.get("expires_at"),
    )
    record.last_wins = place.line is not None
    if record.value == _TOMBSTONE:
        record.gone = ("redacted", "It was redacted.")
    elif not record.value and fields.get("value_type") in _EXPORTED_WITHOUT_CONTENT:
        record.gone = ("empty", f"Hive exports a memory of type {fields['value_type']} without its content.")
    return record
