"""No file makes a reader raise, and what the readers give can be stored."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alveary import clock, limits
from tests.support.reading import Read, json_lines
from tests.support.world import SHARED, needs_shared

NAMES = ["a.jsonl", "a.json", "a.csv", "a.md", "a.mdc", "a.txt", "CLAUDE.md", "GEMINI.md", "MEMORY.md"]
FIELDS = (
    "key value tags created_at expires_at type name from to observations id memory content state categories "
    "category_ids results relations memories export_meta export_date value_type format version vaults vault"
)
PIECES = [
    *'\n\n\n\r\t ,;"[]{}:&*!|>\0é',
    *(
        "---\n",
        "# ",
        "- ",
        "```\n",
        "title: ",
        "tags: ",
        "metadata:\n  ",
        "created: ",
        "alveary: 1\n",
        "private: true\n",
    ),
    *("[2025-03-14] - ", "value", "date", "## Gemini Added Memories\n", "- [a](", "PK\3\4", "globs: ", "31/12/99"),
]

scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "x", "entity", "relation", "alveary"])
)


def objects_of(inner):
    return st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=7)


values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=2) | objects_of(inner), max_leaves=8)


def check(found):
    for record in found.records:
        assert isinstance(record.value, str) and record.value.strip()
        assert record.key is None or record.key.strip()
        assert clock.iso(record.created_at) <= clock.iso(record.updated_at)
        assert len(record.tags) <= limits.TAG_COUNT and all(0 < len(tag) <= limits.TAG_CHARS for tag in record.tags)
    assert all(skip.reason for skip in found.skips)


@settings(max_examples=400)
@given(st.sampled_from(NAMES), st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.binary())
def test_any_text_or_bytes(read, name, content):
    check(read(name, content))


@settings(max_examples=200)
@given(st.lists(objects_of(values), max_size=3))
def test_any_json(read, objects):
    for content in (json_lines(*objects), json.dumps(objects), json.dumps(objects[0] if objects else 0, indent=1)):
        check(read("a.json", content))


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.json", "[" * 100_000), ("a.jsonl", '{"value": ' + "9" * 9_000 + "}"), ("a.md", f"---\na: {'[' * 900}\n---\n")],
    ids=["deep JSON", "long number", "deep YAML"],
)
def test_extreme_input_is_one_skip(read, name, content):
    assert len(read(name, content).skips) == 1


@needs_shared
@settings(max_examples=150)
@given(st.data())
def test_any_damage_to_a_sample(read, data):
    sample = data.draw(st.sampled_from(sorted(path for path in (SHARED / "formats").rglob("*") if path.is_file())))
    whole = sample.read_bytes()
    start = data.draw(st.integers(0, len(whole)))
    check(
        read(
            sample.name,
            whole[:start] + data.draw(st.binary(max_size=3)) + whole[start + data.draw(st.integers(0, 9)) :],
        )
    )


@needs_shared
@pytest.mark.parametrize(
    ("folder", "records", "skips"),
    [
        ("basic-memory", 4, []),
        ("claude-memory", 5, []),
        ("hive", 9, ["empty", "replaced", "expired", "redacted", "empty", "empty"]),
        ("instructions", 9, []),
        ("mcp-memory", 8, []),
        ("mcp-memory-service", 8, []),
        ("mem0", 16, ["deleted", "expired"]),
        ("text", 22, []),
    ],
)
def test_the_samples(folder, records, skips):
    found = Read(SHARED / "formats" / folder)
    assert (len(found.records), [skip.kind for skip in found.skips]) == (records, skips)
