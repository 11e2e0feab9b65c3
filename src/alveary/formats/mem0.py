"""What mem0's `get_all` returns, and OpenMemory's export."""

import gzip
import io
import zipfile
import zlib
from pathlib import PurePosixPath

from alveary.formats.faults import BadRecord, UnknownFormat, Unreadable
from alveary.formats.fields import Fields, list_of, split_tags, text_of
from alveary.formats.json_items import Objects, each, in_list, on_lines
from alveary.formats.records import Items, Notice, Place, Record, Skip
from alveary.formats.source import Source

_DEFAULT_PAGE = 20
_ARCHIVED_MEMBER = "memories.jsonl.gz"
_UNPACKED_MIB = 256
# zipfile raises RuntimeError for a password, and its subclass NotImplementedError for an unknown compression.
_ARCHIVE_FAULTS = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError, ValueError)


def recognises(fields: Fields) -> bool:
    return "id" in fields and ("memory" in fields or ("content" in fields and "state" in fields))


def read(source: Source, objects: Objects) -> Items:
    return each(source, objects, _record)


def is_page(document: Fields) -> bool:
    results = document.get("results")
    return results == [] or any(isinstance(item, dict) and recognises(item) for item in list_of(results))


def read_page(source: Source, document: Fields) -> Items:
    if document.get("next"):
        yield Notice(source.at(), "This is one page of several. Save and import the other pages too.")
    elif "next" not in document and len(list_of(document["results"])) == _DEFAULT_PAGE:
        yield Notice(source.at(), f"It has {_DEFAULT_PAGE} memories, mem0's default limit, so some may be missing.")
    yield from read(source, in_list(source, document["results"]))
    yield from each(source, in_list(source, document.get("relations")), _relation)


def is_openmemory(document: Fields) -> bool:
    return "memories" in document and "export_meta" in document


def read_openmemory(source: Source, document: Fields) -> Items:
    categories = (found[1] for found in in_list(source, document.get("categories")) if not isinstance(found, Skip))
    names = {str(category.get("id")): category.get("name") for category in categories}

    def with_names(source: Source, place: Place, fields: Fields) -> Record:
        tags = [names.get(str(category)) for category in list_of(fields.get("category_ids"))]
        return _record(source, place, {**fields, "categories": tags, "user_id": None})

    return each(source, in_list(source, document["memories"]), with_names)


def read_archive(source: Source) -> Items:
    most = _UNPACKED_MIB * 1024 * 1024
    try:
        with zipfile.ZipFile(source.path) as archive:
            members = [name for name in archive.namelist() if PurePosixPath(name).name == _ARCHIVED_MEMBER]
            if not members:
                raise UnknownFormat("This zip is no OpenMemory export. Unpack it, and import the folder.")
            with archive.open(members[0]) as packed, gzip.open(packed) as member:
                data = member.read(most + 1)
    except _ARCHIVE_FAULTS as error:
        raise Unreadable(f"Cannot unpack it: {error}.") from None
    if len(data) > most:
        raise Unreadable(f"It unpacks to more than {_UNPACKED_MIB} MiB. Unpack it, and import memories.jsonl.")
    return read(source, on_lines(source, io.BytesIO(data)))


def _record(source: Source, place: Place, fields: Fields) -> Record:
    identifier, user = text_of(fields, "id"), text_of(fields, "user_id")
    record = source.record(
        place,
        text_of(fields, "memory") or text_of(fields, "content"),
        key=identifier and f"mem0/{identifier}",
        tags=[*split_tags(fields.get("categories")), user and f"user:{user}"],
        created=fields.get("created_at") or fields.get("createdAt"),
        updated=fields.get("updated_at") or fields.get("updatedAt"),
        expires=fields.get("expiration_date"),
    )
    if fields.get("state") == "deleted":
        record.gone = ("deleted", "It was deleted.")
    elif fields.get("replaced_by"):
        record.gone = ("replaced", "A newer memory replaced it.")
    elif fields.get("state") in ("paused", "archived"):
        record.vault = "archive"
    return record


def _relation(source: Source, place: Place, fields: Fields) -> Record:
    parts = [text_of(fields, name) for name in ("source", "relationship", "target")]
    if not all(parts):
        raise BadRecord("A relation needs 'source', 'relationship' and 'target'.")
    return source.record(place, " ".join(parts))
