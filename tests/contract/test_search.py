"""The search tools' replies, through every door."""

import re

import pytest

from alveary import clock

FACTS = {
    "node": "node-07 runs the C++ build",
    "pet": "My dog is a beagle called Biscuit.",
    "vet": "The dog sees the vet every spring for his vaccinations.",
    "invoices": "Invoices are sent on the first of the month.",
}


@pytest.fixture
def ada(world):
    ada = world.agent()
    for key, value in FACTS.items():
        ada.remember(key=key, value=value, tags=["home"] if "dog" in value else [])
    return ada


def keys(result):
    return [item["key"] for item in result["items"]]


def test_search_finds_by_meaning_and_by_letter_and_a_query_is_never_syntax(ada):
    found = ada.search_memories(query="Which pet do I own?")
    best = found["items"][0]
    assert (best["key"], best["value"], best["tags"]) == ("pet", FACTS["pet"], ["home"])
    assert (best["confirmed"], best["author"], found["query"]) == (False, "ada", "Which pet do I own?")
    assert {"memory_id", "updated_at"} <= set(best)
    assert 0 < best["score"] <= 1
    assert keys(ada.search_memories(query="Which pet do I own?", min_score=best["score"] - 0.001)) == ["pet"]
    assert ada.search_memories(query="orbital period of Neptune").data["items"] == []
    for query in ("node-07", "C++"):
        assert keys(ada.search_memories(query=query)) == ["node"]
    for query in ("it's", "a:b", '"open', "NOT", "*", "("):
        assert "invoices" not in keys(ada.search_memories(query=query))


def test_filters_weights_and_their_errors(ada):
    today = clock.iso(clock.now())[:10]
    assert keys(ada.search_memories(query="invoices", since=today, until=today, filter_tags=[])) == ["invoices"]
    assert keys(ada.search_memories(query="invoices", until="2020-01-01")) == []
    assert keys(ada.search_memories(query="invoices", filter_tags="home")) == []
    assert keys(ada.search_memories(query="dog", filter_tags=["home", "other"])) == []
    assert keys(ada.search_memories(query="dog beagle", top_k=0)) == ["pet"]
    assert keys(ada.search_memories(query="dog beagle", w_semantic=0, w_keyword=0, w_recency=1)) == ["vet", "pet"]
    assert "4,000" in ada.fails("search_memories", query="x" * 4_001)
    assert "min_score" in ada.fails("search_memories", query="dog", min_score=2)
    assert "negative" in ada.fails("search_memories", query="dog", w_keyword=-1)
    assert "later than" in ada.fails("search_memories", query="dog", since=today, until="2020-01-01")


def test_recall_gives_confirmed_memories_and_counts_the_notes(world, ada):
    memory = world.add("walks", "The dog is walked at seven.", vault="reference")
    found = ada.recall(query="dog")
    (result,) = found["results"]
    assert (result["id"], result["title"], result["vault"]) == (memory.id, "walks", "reference")
    assert (result["content"], found["total"]) == ("The dog is walked at seven.", 1)
    assert re.search("2 unconfirmed.*search_memories", found["note"])
    assert ada.recall(query="dog", vaults=["todo"])["results"] == []
    assert "no vault 'private'" in ada.fails("recall", query="dog", vaults=["private"])


def test_relate_pack_and_summarize(world, ada):
    related = ada.relate_memories(key="pet")
    assert (keys(related), related["key"]) == (["vet"], "pet")
    assert ada.fails("relate_memories", key="cat") == "No memory found for key 'cat'."

    world.add("walks", "The dog is walked at seven.")
    heading, *entries = ada.pack_context(topic="dog", ordering="recency").text.splitlines()
    assert re.fullmatch(r"## Context for 'dog' \(3 memories, ~\d+ tokens\)", heading)
    assert entries == [
        "- **walks**: The dog is walked at seven.",
        f"- **vet**: {FACTS['vet']} [unconfirmed: ada]",
        f"- **pet**: {FACTS['pet']} [unconfirmed: ada]",
    ]

    assert re.findall(r"\*\*(\w+)\*\*", ada.summarize_context(topic="home").text) == ["vet", "pet"]
    assert re.findall(r"\*\*(\w+)\*\*", ada.summarize_context(topic="billing").text) == ["invoices"]
    assert ada.summarize_context(topic="volcanoes").text == "No memories found for topic 'volcanoes'."
