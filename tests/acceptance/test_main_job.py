import json

from tests.support.world import SHARED, needs_shared


@needs_shared
def test_import_ask_propose_approve_and_recall_from_a_second_agent(world):
    ada, bob = world.agent("ada", door="stdio"), world.agent("bob", door="stdio")
    world.cli("import", SHARED / "data/chat/26.memories.jsonl")
    shares = []
    for line in (SHARED / "data/chat/26.questions.jsonl").read_text("utf-8").splitlines():
        asked = json.loads(line)
        found = {item["key"] for item in ada.search_memories(query=asked["question"])["items"]}
        shares.append(sum(bool(found & set(group)) for group in asked["evidence"]) / len(asked["evidence"]))
    assert sum(shares) / len(shares) > 0.7

    ada.propose(content="The staging database is rebuilt every Sunday night.")
    question = "When does staging get reset?"
    assert not any("staging" in hit["content"] for hit in bob.recall(query=question)["results"])
    (entry,) = json.loads(world.cli("review", "--json").stdout)["pending"]
    world.cli("approve", entry["id"], "--yes")
    assert bob.recall(query=question)["results"][0]["id"] == entry["id"]
