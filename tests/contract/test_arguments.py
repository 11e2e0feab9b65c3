import base64

# Built in parts, so that no scanner takes this file for a leak.
TOKEN = "ghp" + "_" + "a1B2c3D4e5F6" * 3


def test_loose_arguments_mean_what_the_model_meant(world):
    ada = world.agent()
    for key, tags in (("json", '["red","blue"]'), ("commas", "red,blue"), ("spaced", " red, blue ,")):
        ada.remember(key=key, value=f"The {key} flag is red and blue.", tags=tags, ttl_seconds="", everywhere=None)
    assert [item["tags"] for item in ada.list_memories(cursor="", tag="null", limit="5")["items"]] == [
        ["red", "blue"]
    ] * 3
    for tags in ('["red","blue"]', "red,blue", [], ["null"]):
        assert ada.search_memories(query="flag", filter_tags=tags, since="", until=None)["count"] == 3
    assert ada.recall(key="json", query="", wait_for_previous=True).text == "The json flag is red and blue."
    ada.remember(key=7, value={"port": 80})
    assert ada.recall(key="7").text == '{"port": 80}'


def test_bad_input_names_its_cause_and_stores_nothing(world):
    ada, good = world.agent(), {"key": "k", "value": "v"}
    cases = [
        ("remember", good | {"ttl": 60}, ["'ttl'", "ttl_seconds"]),
        ("search_memories", {"query": "q", "tags": ["ops"]}, ["'tags'", "filter_tags"]),
        ("remember", {"key": "k"}, ["'value'"]),
        ("remember", good | {"key": " "}, ["blank"]),
        ("remember", good | {"key": "k" * 513}, ["512"]),
        ("remember", good | {"value": "é" * (5 * 2**20 + 1)}, ["10 MiB"]),
        ("remember", good | {"value": "a\0" * 10_000}, ["NUL"]),
        ("remember", good | {"tags": [str(number) for number in range(51)]}, ["50"]),
        ("remember", good | {"tags": ["t" * 129]}, ["128"]),
        ("remember", good | {"tags": [["nested"]]}, ["'tags'", "list of strings"]),
        ("remember", good | {"ttl_seconds": "soon"}, ["'ttl_seconds'", "whole number"]),
        ("remember", good | {"ttl_seconds": -1}, ["'ttl_seconds'"]),
        ("remember", good | {"ttl_seconds": 10**18}, ["'ttl_seconds'"]),
        ("remember", good | {"vault": "attic"}, ["attic", "current"]),
        ("remember", good | {"supersedes": "ghost"}, ["No memory found for key 'ghost'."]),
        ("remember", good | {"value": f"Use {TOKEN} to push."}, ["GitHub token"]),
        ("remember", good | {"tags": [TOKEN]}, ["GitHub token"]),
        ("propose", {"content": "fine", "title": TOKEN}, ["GitHub token"]),
        (
            "remember_blob",
            {"key": "k", "content_type": "text/plain", "data": _encoded(TOKEN.encode())},
            ["GitHub token"],
        ),
        ("remember_blob", {"key": "k", "content_type": "a/b", "data": _encoded(bytes(10 * 2**20 + 1))}, ["10 MiB"]),
        ("recall", {}, ["exactly one"]),
        ("recall", {"key": "k", "query": "q"}, ["exactly one"]),
        ("search_memories", {"query": "q" * 4_001}, ["4,000"]),
        ("search_memories", {"query": "q", "since": "last week"}, ["'since'", "ISO 8601"]),
        ("manage", {"action": "get_by_id"}, ["'id'"]),
    ]
    for tool, arguments, causes in cases:
        message = ada.fails(tool, **arguments)
        assert all(cause in message for cause in causes), message
        assert TOKEN not in message
    ada.fails("remember", key="k", value="half \ud83d")
    for query in ("a\0" * 1_000, "half \ud83d"):
        assert ada.call("search_memories", query=query).text
    assert ada.list_memories()["count"] == ada.manage(action="list_pending")["total"] == 0

    at_the_limits = {"key": "k" * 512, "value": "v", "tags": [f"{number:0128}" for number in range(50)]}
    assert ada.remember(**at_the_limits).sentence.startswith("Stored")
    assert ada.propose(content=f"My token is {TOKEN}", vault="private")["state"] == "pending"


def _encoded(data):
    return base64.b64encode(data).decode()


def test_the_word_null_is_a_key_alone_and_a_blank_beside_the_other_argument(world):
    world.add("null", "A null pointer crashed the importer.")
    ada = world.agent()
    assert ada.recall(key="null").text == ada.recall(key="null", query="null").text
    assert ada.recall(query="null")["total"] == ada.recall(key="null", query="importer")["total"] == 1
