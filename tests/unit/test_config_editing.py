import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alveary.clients.jsonc import Jsonc
from alveary.clients.toml import Toml

ENTRY = {"command": 'C:\\a "b" é', "args": ["mcp"], "env": {"HOME": "/x"}}

gaps = st.sampled_from(["", " ", "\n", "\n\t", " // a, }\n", '/* " ] */', "\n  /* x\n */\n"])
texts = st.sampled_from(["", "//", "/* */", ",}", '\\"', "\u2028", "é🐝"]).map(
    lambda s: json.dumps(s, ensure_ascii=False)
)


@st.composite
def containers(draw, values, *, named, least=0):
    """Source text with a gap at every place that allows one."""
    items = draw(st.lists(values, min_size=least, max_size=3))
    labels = (f'"k{place}"{draw(gaps)}:{draw(gaps)}' if named else "" for place in range(len(items)))
    body = ",".join(f"{draw(gaps)}{label}{item}{draw(gaps)}" for label, item in zip(labels, items, strict=True))
    body += draw(st.sampled_from(["", ","])) if items else ""
    return ("{%s}" if named else "[%s]") % (body + draw(gaps))


values = st.recursive(
    texts | st.sampled_from(["1E+5", "-0.5", "null", "true"]),
    lambda inner: containers(inner, named=True) | containers(inner, named=False),
    max_leaves=6,
)


def comments(text):
    return [text.count(comment) for comment in (" // a, }", '/* " ] */', "/* x\n */")]


@given(gaps, containers(values, named=True, least=1), gaps)
def test_removing_what_was_added_gives_the_same_text(before, body, after):
    document = Jsonc(text := before + body + after)
    data = document.data
    document.set(("new",), ENTRY)
    assert document.data == data | {"new": ENTRY}
    assert comments(document.text) == comments(text)
    document.remove(("new",))
    assert document.text == text


@given(containers(st.sampled_from(["1", "2"]), named=False, least=1), st.data())
def test_removing_any_item_keeps_the_others_and_every_comment(text, data):
    document = Jsonc(text)
    expected = list(document.data)
    del expected[(place := data.draw(st.integers(0, len(expected) - 1)))]
    document.remove((place,))
    assert document.data == expected
    assert comments(document.text) == comments(text)


def test_strict_json_stays_strict_and_keeps_its_indentation():
    document = Jsonc(json.dumps({"a": {"b": 1}}, indent="\t"))
    document.set(("a", "c"), [1])
    assert document.text == json.dumps({"a": {"b": 1, "c": [1]}}, indent="\t")


def test_of_two_equal_keys_the_last_is_edited():
    document = Jsonc('{"a": {"x": 1}, "a": {"y": 2}}')
    document.set(("a", "z"), 3)
    assert document.text == '{"a": {"x": 1}, "a": {"y": 2, "z": 3}}'


@pytest.mark.parametrize("text", ["{", "{,}", "[1,,]", "{a: 1}", "{} {}", "{} /* open", '{"a": "x\n"}'])
def test_broken_json_is_refused(text):
    with pytest.raises(ValueError, match="line"):
        Jsonc(text)


@pytest.mark.parametrize(
    "text",
    ["", "a = 1", "a = 1\n", "# only a comment\n", "[s.other]\nx = 1\n\n# below\n[t]\n", "[s]\n", "s.other.x = 1\n"],
)
def test_toml_gets_its_text_back(text):
    document = Toml(text)
    document.set(("s", "ours") if "s" in document.data else ("s",), ENTRY if "s" in document.data else {"ours": ENTRY})
    assert tomllib.loads(document.text)["s"]["ours"] == ENTRY
    document.remove(("s", "ours"))
    assert document.text == text


def test_toml_keeps_the_comment_of_a_table_that_was_added_below_ours():
    document = Toml("a = 1\n\n[s.ours]\nx = 1\n\n[s.ours.env]\ny = 2\n\n# about t\n[t]\nz = 3\n")
    document.remove(("s", "ours"))
    assert document.text == "a = 1\n\n# about t\n[t]\nz = 3\n"


def test_toml_adds_to_an_inline_table():
    document = Toml("s = { other = { x = 1 } } # mine\n")
    document.set(("s", "ours"), ENTRY)
    assert tomllib.loads(document.text) == {"s": {"other": {"x": 1}, "ours": ENTRY}}
    document.remove(("s", "ours"))
    assert tomllib.loads(document.text) == {"s": {"other": {"x": 1}}}
    assert "# mine" in document.text


@pytest.mark.parametrize("text", ["[oops", "[s]\na = 1\na = 2\n", "[s]\na = 1\n[s.a]\n"])
def test_broken_toml_is_refused(text):
    with pytest.raises(ValueError, match=r"line|exists"):
        Toml(text)
