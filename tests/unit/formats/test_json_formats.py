import gzip
import io
import json
import zipfile

import pytest

from alveary import clock
from alveary.formats import mem0, source
from tests.support.reading import FILE_TIME, json_lines


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n\r\n"])
def test_encodings_and_line_ends_change_nothing(read, encoding, line_end):
    text = json_lines({"key": "a", "value": "a§b¶c"}, {"key": "é", "value": "“5 €”"}).strip().replace("\n", line_end)
    assert read("m.jsonl", text.encode(encoding)).keyed == {"a": "a§b¶c", "é": "“5 €”"}


@pytest.mark.parametrize("size", range(20, 32))
def test_the_end_of_the_sample_does_not_change_the_encoding(read, monkeypatch, size):
    monkeypatch.setattr(source, "_SAMPLE_BYTES", size // 2 * 2)
    value = "x" * (size % 2) + "潮汐表🌊" * 9
    for encoding in ("utf-8", "utf-16"):
        assert read("m.jsonl", json_lines({"value": value}).encode(encoding)).values == [value]


def test_a_line_separator_inside_a_string_does_not_end_the_line(read):
    assert read("m.jsonl", json_lines({"value": "a\u2028b"}, {"value": "c"})).values == ["a\u2028b", "c"]


def test_bad_lines_are_skipped_with_their_numbers(read):
    found = read("m.jsonl", '{"key": \n{"value": "kept"}\n\n[1]\n{"value": {}}\n{"key": "k"}\n{"value": " "}\n')
    assert found.values == ["kept"]
    assert found.skipped == [(1, "invalid"), (4, "invalid"), (5, "invalid"), (6, "invalid"), (7, "empty")]


def test_the_last_line_for_a_key_wins_even_if_it_is_a_tombstone(read):
    lines = [("a", "old"), ("A", "other"), ("b", "secret"), ("a", "new"), ("b", "__redacted__")]
    found = read("m.jsonl", json_lines(*({"key": key, "value": value} for key, value in lines)))
    assert found.keyed == {"A": "other", "a": "new"}
    assert found.skipped == [(1, "replaced"), (3, "replaced"), (5, "redacted")]


def test_a_key_in_two_files_survives_twice_without_taking_a_third_one(read_folder):
    files = {"1": ("k", "one"), "2": ("k", "two"), "3": ("k (2)", "three"), "4": ("k", "four")}
    found = read_folder({f"{name}.json": json_lines({"key": k, "value": v}) for name, (k, v) in files.items()})
    assert len(found.keyed) == 4
    assert found.keyed.items() >= {"k": "one", "k (2)": "three", "k (3)": "four"}.items()


def test_a_bad_time_costs_a_warning_and_not_the_record(read):
    found = read("m.jsonl", json_lines({"value": "v", "created_at": "spring", "tags": None}))
    assert found.created == [FILE_TIME]
    assert "'spring'" in found.records[0].warnings[0]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [lambda one: one, lambda one: [one], lambda one: {"user": {}, "memories": [one]}])
def test_a_record_is_found_in_any_document(read, wrap, indent):
    assert read("any.name", json.dumps(wrap({"key": "k", "value": "v"}), indent=indent)).keyed == {"k": "v"}


@pytest.mark.parametrize("name", ["m.json", "stdin"])
def test_a_broken_document_names_its_line_and_gives_no_part_of_itself(read, name):
    found = read(name, '[\n{"value": "a"},\n{"value": oops},\n{"value": "c"}\n]')
    assert (found.values, found.skipped) == ([], [(3, "unreadable")])


def test_unknown_json_is_never_read_as_text(read):
    found = read("package.json", '{"name": "x", "version": "1"}')
    assert (found.values, found.skipped) == ([], [(None, "unreadable")])


def test_a_graph_gathers_relations_under_their_entity(read):
    found = read(
        "memory.json",
        json_lines(
            {"type": "relation", "from": "Kiln", "to": "Shed", "relationType": "stands in"},
            {"type": "entity", "name": "Kiln", "entityType": "tool", "observations": ["Fires at noon", None]},
            {"type": "entity", "name": "Shed"},
            {"type": "relation", "from": "Wheel", "to": "Shed", "relationType": "left"},
            {"type": "relation", "from": "Kiln"},
        ),
    )
    assert found.keyed == {
        "Kiln": "Kiln (tool)\nFires at noon\nKiln stands in Shed",
        "Shed": "Shed",
        None: "Wheel left Shed",
    }
    assert (found.tags, found.skipped) == ([["tool"], [], []], [(5, "invalid")])


def test_mcp_memory_service_loses_its_filler_tag(read):
    item = {"content": "c", "tags": ["untagged"], "memory_type": "note", "created_at": 1741944600.0}
    found = read("e.json", json.dumps({"export_date": "", "memories": [item]}))
    assert (found.keyed, found.tags, found.created) == ({None: "c"}, [["note"]], ["2025-03-14T09:30:00Z"])


def test_a_mem0_page_keeps_expiry_and_warns_of_more(read):
    results = [
        {"id": "1", "memory": "m", "user_id": "u", "categories": ["c"], "expiration_date": "2999-01-01"},
        {"id": "2", "memory": "old", "replaced_by": "1"},
    ]
    found = read("p.json", json.dumps({"next": "page-2", "results": results}))
    assert (found.keyed, found.tags, found.skipped) == ({"mem0/1": "m"}, [["c", "user:u"]], [(2, "replaced")])
    assert clock.iso(found.records[0].expires_at) == "2999-01-01T23:59:59Z"
    assert "other pages" in found.notices[0]


def test_twenty_mem0_memories_may_be_a_cut_list(read):
    results = [{"id": number, "memory": "m"} for number in range(20)]
    assert "default limit" in read("all.json", json.dumps({"results": results})).notices[0]


def test_openmemory_is_read_loose_or_zipped(read):
    items = [{"id": state, "content": state, "state": state} for state in ("active", "paused", "deleted")]
    loose = {
        "export_meta": {},
        "categories": [{"id": "7", "name": "work"}],
        "memories": [{**item, "category_ids": ["7"]} for item in items],
    }
    packed = gzip.compress(json_lines(*({**item, "categories": ["work"]} for item in items)).encode())
    for found in (read("m.json", json.dumps(loose)), read("m.zip", zipped({"memories.jsonl.gz": packed}))):
        assert [(record.key, record.vault) for record in found.records] == [
            ("mem0/active", None),
            ("mem0/paused", "archive"),
        ]
        assert (found.tags, found.skipped) == ([["work"]] * 2, [(3, "deleted")])


def test_a_zip_that_is_foreign_damaged_or_too_large_is_refused(read, monkeypatch):
    monkeypatch.setattr(mem0, "_UNPACKED_MIB", 1)
    large = zipped({"memories.jsonl.gz": gzip.compress(b" " * 2**21)})
    for data, cause in [(zipped({"a.txt": "a"}), "no OpenMemory"), (large[:90], "Cannot unpack"), (large, "1 MiB")]:
        assert cause in read("m.zip", data).skips[0].reason


@pytest.mark.parametrize("extra", ['"type": "entity"', '"id": 1, "memory": "short-term"'])
def test_extra_fields_do_not_pass_key_and_value_off_as_another_format(read, extra):
    assert read("a.jsonl", f'{{"key": "a", "value": "b", {extra}}}\n').keyed == {"a": "b"}


def test_a_title_above_json_is_named_as_the_cause(read):
    (skip,) = read("a.json", 'My export\n{\n"results": []\n}').skips
    assert (skip.place.line, "such as a title" in skip.reason) == (1, True)
