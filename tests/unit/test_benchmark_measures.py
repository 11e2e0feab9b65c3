"""The benchmarks' own arithmetic and labels: a wrong measure would hide a wrong product."""

import itertools
from collections import Counter

import pytest

from alveary.search import analyzer
from benchmarks import agent_set, packing, report
from benchmarks.datasets import Question, filler
from benchmarks.speed.timing import Targets

ANSWERED = ("exact", "typo", "paraphrase", "old", "time", "language")


def test_recall_counts_groups_and_any_key_supplies_one():
    question = Question("?", [["a", "b"], ["c"], ["d"], ["e"]])
    assert question.recall({"a", "b", "x"}) == 0.25
    assert question.recall({"b", "c", "d", "e"}) == 1


def test_filler_never_repeats_a_memory():
    memories = list(itertools.islice(filler(["a", "b", "c", "d"]), 100))
    assert len(memories) == len(set(memories)) == 16


@pytest.mark.parametrize("check", [*ANSWERED, "junk", "junk-technical", "noise"])
def test_each_half_of_a_check_has_thirty_queries(check):
    halves = Counter(query.half for query in agent_set.queries(check))
    assert min(halves[half] for half in agent_set.HALVES) >= 30


def test_every_answer_is_the_key_of_one_memory():
    keys = Counter(memory["key"] for memory in agent_set.everything())
    assert {keys[query.answer] for check in ANSWERED for query in agent_set.queries(check)} == {1}


def test_a_changed_fact_changes_later():
    assert all(change.earlier["created_at"] < change.later["created_at"] for change in agent_set.changes())


def test_a_paraphrase_shares_no_word_with_its_answer():
    def words(text):
        return {analyzer.stem(word) for word in analyzer.tokens(text.lower()) if word not in analyzer.STOP_WORDS}

    texts = {row["key"]: " ".join([row["key"], row["value"], *row["tags"]]) for row in agent_set.memories()}
    shared = {each.query: words(each.query) & words(texts[each.answer]) for each in agent_set.queries("paraphrase")}
    assert {query: common for query, common in shared.items() if common} == {}


def test_a_pack_is_over_budget_by_its_own_count_or_by_its_length():
    assert not packing.exceeds_budget("## Context for 'x' (1 memories, ~1000 tokens)")
    assert packing.exceeds_budget("## Context for 'x' (1 memories, ~1,001 tokens)")
    assert packing.exceeds_budget("## Context for 'x' (1 memories, ~10 tokens)" + "x" * 4_000)


def test_speed_is_set_against_the_fastest_peer():
    table = Targets("speed")
    table.as_fast("Search", 0.010, 5, {"slow": 0.200, "fast": 0.040})
    table.at_most("Search", 0.006, 3, "the floor", 0.0025)
    assert table.rows == [
        ("Search", "10.0 ms", "4.0 × as fast as fast", "at least 5 ×", "**missed**"),
        ("Search", "6.00 ms", "2.40 × the floor", "at most 3 ×", "met"),
    ]


def test_a_table_replaces_only_its_own_section(tmp_path, monkeypatch):
    page = tmp_path / "page.md"
    page.write_text("<!-- a -->\nold\n<!-- /a -->\n<!-- b -->\nkept\n<!-- /b -->\n")
    monkeypatch.setattr(report, "PAGE", page)
    report.Table("a", ["x"], [[r"\1"]]).publish(write=True)
    assert page.read_text() == "<!-- a -->\n| x |\n| --- |\n| \\1 |\n<!-- /a -->\n<!-- b -->\nkept\n<!-- /b -->\n"
    with pytest.raises(SystemExit, match="<!-- c -->"):
        report.replace_section("c", "")
