"""The knowledge graph of the MCP reference memory server: entities, and relations between them."""

from alveary.formats.faults import BadRecord
from alveary.formats.fields import Fields, list_of, text_of
from alveary.formats.json_items import Objects
from alveary.formats.records import Items, Place, Record, Skip
from alveary.formats.source import Source


def recognises(fields: Fields) -> bool:
    return fields.get("type") in ("entity", "relation")


def read(source: Source, objects: Objects) -> Items:
    """The whole graph is held, since a relation may come anywhere after its entity."""
    entities: list[Record] = []
    relations: dict[str, dict[str, Place]] = {}
    for found in objects:
        if isinstance(found, Skip):
            yield found
            continue
        place, fields = found
        try:
            if not recognises(fields):
                raise BadRecord("Its 'type' is neither entity nor relation.")
            if fields["type"] == "entity":
                entities.append(_entity(source, place, fields))
            else:
                relations.setdefault(text_of(fields, "from"), {}).setdefault(_relation(fields), place)
        except BadRecord as error:
            yield Skip(place, "invalid", str(error))
    for entity in entities:
        entity.value = "\n".join([entity.value, *(relations.pop(entity.key, ()) if entity.key else ())])
        yield entity
    for strays in relations.values():
        yield from (source.record(place, line) for line, place in strays.items())


def _entity(source: Source, place: Place, fields: Fields) -> Record:
    name, kind = text_of(fields, "name"), text_of(fields, "entityType")
    observations = [_observation(seen) for seen in list_of(fields.get("observations")) if seen is not None]
    heading = f"{name} ({kind})" if name and kind else name
    return source.record(place, "\n".join(filter(None, [heading, *observations])), key=name, tags=[kind])


def _observation(seen: object) -> str:
    """Older servers kept whatever the model sent, objects too."""
    return "; ".join(f"{name}: {value}" for name, value in seen.items()) if isinstance(seen, dict) else str(seen)


def _relation(fields: Fields) -> str:
    start, end = text_of(fields, "from"), text_of(fields, "to")
    if not (start and end):
        raise BadRecord("A relation needs 'from' and 'to'.")
    return f"{start} {text_of(fields, 'relationType') or 'relates to'} {end}"
