import os
import random
import time

import pytest

from tests.support.reading import FILE_TIME, Read, write

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes or tzset")


def test_a_note_keeps_numbers_as_text_and_takes_only_observations_tags(read):
    body = "- [fact] Dries overnight #clay\n- [ ] Buy more #errand\n\n```\n- [x1] code #not\n```"
    found = read("Glaze.md", f"---\ntitle: 1.10\ntype: recipe\ntags: [2024, no]\n---\n\n{body}\n")
    assert found.keyed == {"work/Glaze": f"1.10\n\n{body}"}
    assert found.tags == [["2024", "no", "recipe", "clay"]]


def test_invalid_yaml_is_read_as_pairs(read):
    found = read("n.md", "---\ntitle: Rule: no lead\npermalink: p/rule\ntags:\n- a\n- b\n---\nBody")
    assert (found.keyed, found.tags) == ({"p/rule": "Rule: no lead\n\nBody"}, [["a", "b"]])


def test_a_top_block_without_pairs_is_text(read):
    assert read("n.md", "---\nJust a line\n---\nBody").values == ["---\nJust a line\n---\nBody"]


@posix_only
def test_a_notes_time_without_offset_is_local(read, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "XXX-9")
        time.tzset()
        found = read("n.md", "---\ncreated: 2025-03-14 09:00\n---\nBody")
    time.tzset()
    assert found.created == ["2025-03-14T00:00:00Z"]


def test_instructions_are_split_at_real_headings(read):
    found = read("CLAUDE.md", "Intro\n# Includes\n@AGENTS.md\n## Test\n```\n# quick\n```\n## Test\nAgain\n## Empty\n")
    assert found.keyed == {
        "work/CLAUDE.md": "Intro",
        "work/CLAUDE.md#Test": "Test\n\n```\n# quick\n```",
        "work/CLAUDE.md#Test (2)": "Test\n\nAgain",
    }
    assert [record.place.line for record in found.records] == [1, 4, 8]


def test_each_gemini_bullet_is_a_memory(read):
    found = read("GEMINI.md", "## Gemini Added Memories\n- One\n  and more\n- Two\n")
    assert [(record.key, record.value) for record in found.records] == [(None, "One\nand more"), (None, "Two")]


def test_rules_carry_their_globs(read_folder):
    found = read_folder(
        {
            ".cursor/rules/a.mdc": "---\ndescription: When: always\nglobs: *.ts,*.tsx\n---\nBody",
            ".claude/rules/deep/b.md": '---\npaths:\n  - "src/**"\n---\nBody',
        }
    )
    assert found.values == ["Applies to: src/**\n\nBody", "When: always\n\nApplies to: *.ts,*.tsx\n\nBody"]


def test_auto_memory_has_the_same_keys_from_any_starting_point(tmp_path):
    memory = tmp_path / ".claude/projects/-pottery/memory"
    write(memory / "MEMORY.md", "# Index\n- [Kiln](sub/kiln.md) — hot\n## Rest\n- [Lost](lost.md) — kept\n")
    write(memory / "sub/kiln.md", "---\ndescription: Hot\nmetadata:\n  type: user\n  modified: 2025-03-14\n---\nBody")
    write(memory.parent / "session.jsonl", '{"key": "k", "value": "a transcript"}')
    for start in (tmp_path, tmp_path / ".claude", tmp_path / ".claude/projects", memory):
        found = Read(start)
        assert found.keyed == {
            "-pottery/memory/MEMORY.md#Rest": "Rest\n\n- [Lost](lost.md) — kept",
            "-pottery/memory/sub/kiln": "Hot\n\nBody",
        }
        assert (found.tags[1], found.created[1]) == (["user"], "2025-03-14T00:00:00Z")


@posix_only
def test_a_folder_gives_only_what_can_be_memory(tmp_path, read_folder):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/out.md").symlink_to(write(tmp_path / "outside.md", "outside"))
    (tmp_path / "work/loop").symlink_to(tmp_path / "work")
    os.mkfifo(tmp_path / "work/pipe.txt")
    passed_over = {".git/a.md": "x", "node_modules/a.md": "x", ".env": "x", ".claude/notes.txt": "x"}
    found = read_folder({**passed_over, "a/n.md": "kept", "b.txt": b"\0\1", "c.json": "{}", "d.py": "x = 1"})
    assert found.keyed == {"work/a/n": "kept"}
    assert [skip.kind for skip in found.skips] == ["ignored"] * 4


def test_pasted_memory_leaves_the_chat_behind(read):
    entries = "**Work**\n1. [May 2024]. One\n   more\n- [unknown]: Two\n[WIP] - Three"
    found = read("m.md", f"Here you are:\n```\n{entries}\n```\nAnything else?")
    assert (found.values, found.tags) == (["One\nmore", "Two", "[WIP] - Three"], [["Work"]] * 3)
    assert found.created == ["2024-05-01T00:00:00Z", FILE_TIME, FILE_TIME]


def test_a_list_loses_only_its_markers(read):
    assert read("l.txt", "- a\n• b\n2) c\n\n---\n-5 degrees\n1.5 kg").values == ["a", "b", "c", "-5 degrees", "1.5 kg"]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("above", ["", "Notes\n\n", "Memory|||\n|||\n"])
def test_a_table_is_found_under_its_title(read, delimiter, above):
    table = above + 'ID|Title|NOTE|Created At\n7|k|"a, ""b""\nc"|03/04/2025\n|||\n8||d|25/04/2025\n'
    found = read("t.csv", table.replace("|", delimiter))
    assert found.keyed == {"k": 'a, "b"\nc\nID: 7', None: "d\nID: 8"}
    assert found.created == ["2025-04-03T00:00:00Z", "2025-04-25T00:00:00Z"]


def test_a_table_without_a_header_keeps_every_row(read):
    assert read("t.csv", "kiln;tool\nglaze, blue;note\n").values == ["kiln, tool", "glaze, blue, note"]


def test_a_single_column_keeps_its_commas_and_loses_its_quotes(read):
    assert read("t.csv", 'note\nred, green\n"a ""b"""\n').values == ["red, green", 'a "b"']


def test_a_long_cell_is_read_and_an_open_quote_is_reported(read):
    found = read("t.csv", f'key,value\na,{"x" * 200_000}\nb,"open\nc,lost\n')
    assert (list(map(len, found.values)), found.skipped) == ([200_000], [(3, "invalid")])
    assert "up to 4" in found.skips[0].reason


def test_neither_a_code_fence_nor_a_stray_nul_spoils_a_table(read):
    assert read("t.csv", f"```csv\nnote\n{'a' * 100}\nb\0\n```").values == ["a" * 100, "b\0"]


@pytest.mark.parametrize("title", ["My notes, exported March 3, 2025", "Exported,2025-01-01,by me,all"])
def test_a_title_may_have_any_number_of_cells(read, title):
    assert read("t.csv", f"{title}\nkey,value\na,b\n").keyed == {"a": "b"}


@pytest.mark.parametrize("name", ["unicode-text.txt", "stdin"])
def test_a_table_is_known_by_its_header_under_another_name(read, name):
    found = read(name, "Date\tNote\r\n2025-01-02\tFire the kiln\r\n".encode("utf-16"))
    assert (found.values, found.created) == (["Fire the kiln"], ["2025-01-02T00:00:00Z"])
    assert read(name, "Note, for later\nkey, value\n").values == ["Note, for later", "key, value"]


def test_a_comma_that_was_not_quoted_is_reported(read):
    fine, cut = read("t.csv", "key,value\na,one,,\nb,one, two\n").records
    assert (fine.warnings, cut.value) == ([], "one\ntwo")
    assert "more cells than the header" in cut.warnings[0]


def test_an_empty_table_says_nothing_of_columns(read):
    assert read("t.csv", "\n").items == []


def test_a_note_that_starts_with_a_link_and_quotes_json_is_a_note(read):
    text = '[[Home]]\n```\n{"key": "a", "value": "b"}\n```'
    assert read("n.md", text).keyed == {"work/n": text}


def test_nested_front_matter_is_not_the_notes_own(read):
    found = read("n.md", "---\nalveary: 1 hive\nsource:\n  permalink: other\n  type: book\n---\nBody")
    assert (found.keyed, found.tags) == ({"work/n": "Body"}, [[]])


def test_text_right_above_a_rule_is_not_lost_as_an_empty_heading(read):
    found = read("AGENTS.md", "# Git\nNever force-push.\n---\n# Style\nTabs\n---\nUse them.")
    assert found.values == ["Git\n\nNever force-push.\n---", "Tabs\n\nUse them."]


def test_a_quoted_glob_keeps_its_commas(read):
    assert read("a.mdc", '---\nglobs: ["*.{ts,js}", "*.md"]\n---\nB').values == ["Applies to: *.{ts,js}, *.md\n\nB"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(random.Random(1).randbytes(9000), "binary"), (b"%PDF-1.4\n1 0 obj", "PDF"), (b"{\\rtf1\nhello}", "RTF")],
    ids=["picture", "pdf", "rtf"],
)
def test_what_is_not_plain_text_gives_no_memories(read, content, cause, caplog):
    (skip,) = read("file.txt", content).items
    assert cause in skip.reason
    assert not caplog.records
