"""Text into terms and passages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alveary.search import analyzer, passages, traits
from alveary.search.excerpts import focus

TEXTS = st.text(st.sampled_from("ab .\n_/-'迁é\u0301") | st.characters(codec="utf-8"), max_size=200)


def terms(text):
    return {term for token in analyzer.tokens(text) for term in analyzer.terms(token)}


@pytest.mark.parametrize(
    ("stored", "query"),
    [
        ("She deployed twice", "deploying"),
        ("we bought it", "buy"),
        ("Caroline’s dog", "caroline"),
        ("Đà Nẵng, Straße, café", "da nang strasse cafe"),
        ("ＡＰＩ", "api"),
        ("call getUserById()", "getUserById user id"),
        ("fails with ERR_CONN_42.", "err_conn_42 conn 42"),
        ("see src/app/get_user.py:12", "get_user.py get_user app"),
        ("in src\\app\\db.py", "src/app/db.py"),
        ("pinned at v1.2.3", "1.2.3"),
        ("the C++ and C# builds", "c++ c#"),
        ("周五之前完成数据库迁移", "迁移 数据库"),
        ("来週の会議は大阪です", "大阪"),
        ("회의는 서울에서", "서울"),
        ("пароли хранятся", "пароль"),
        ("हिन्दी भाषा", "भाषा"),
    ],
)
def test_a_query_meets_the_stored_form(stored, query):
    assert terms(query)
    assert terms(query) <= terms(stored)


@pytest.mark.parametrize(("one", "other"), [("C++", "C#"), ("node-07", "node-08"), ("1.2.3", "1.2.30"), ("a_b", "b_a")])
def test_near_identifiers_stay_apart(one, other):
    assert analyzer.terms(one)[0] not in terms(other)


def test_stop_words_are_dropped_unless_in_capitals():
    assert not terms("it is what it was, isn't it")
    assert terms("IT")


@given(TEXTS)
def test_ascii_text_is_cut_alike_beside_other_scripts(text):
    plain = text.encode("ascii", "ignore").decode()
    assert analyzer.tokens(f"{plain} я") == [*analyzer.tokens(plain), "я"]


@given(TEXTS, st.integers(1, 40))
def test_passages_lose_nothing_but_space_and_stay_short(text, times):
    pieces = list(passages.split(text * times))
    assert "".join("".join(pieces).split()) == "".join((text * times).split())
    assert all(0 < len(piece) <= passages.PASSAGE_CHARS * 1.2 for piece in pieces)


@given(TEXTS, TEXTS, st.lists(TEXTS, max_size=3, unique=True))
def test_a_passage_holds_each_term_once_and_a_mark_for_each_tag(key, value, tags):
    parts = passages.tagged(passages.analyze(passages.Text(key, None, value * 8)), tags)
    assert terms(key) <= set(passages.counts_of(parts[0].terms))
    for part in parts:
        counts = passages.counts_of(part.terms)
        assert len(counts) * 8 == len(part.terms)
        assert terms(part.text) | set(map(analyzer.tag_term, tags)) <= set(counts)


def test_the_model_reads_the_words_of_a_key_and_not_its_serial_number():
    labels = [passages.analyze(passages.Text(key, None, "x"))[0].label for key in ("web/testCommand", "m00042")]
    assert labels == ["web test Command", ""]


@pytest.mark.parametrize(
    ("query", "answer", "trait"),
    [
        ("When did she move?", "She moved last week.", traits.TIME),
        ("Who reviews it?", "It goes to Ingrid.", traits.NAME),
        ("How many workers?", "We run 12 of them.", traits.NUMBER),
        ("How should I cite this?", "Always use APA style.", traits.RULE),
    ],
)
def test_a_question_calls_for_a_kind_of_answer(query, answer, trait):
    assert traits.asked_for(query) & traits.of(answer) == trait
    assert not traits.of("It was fine.") & trait


@given(TEXTS, TEXTS, st.integers(20, 300))
def test_an_excerpt_is_a_piece_of_the_text_within_its_length(text, query, most):
    shown = focus(text * 4, query, most)
    assert len(shown) <= most
    assert shown.strip("…") in text * 4


def test_an_excerpt_shows_the_sentence_that_matches():
    text = "Nothing of note happened here. " * 10 + "The vault code is 4471. " + "More filler follows. " * 10
    assert "The vault code is 4471." in focus(text, "vault code", 80)
