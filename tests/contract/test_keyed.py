import base64
import re

from alveary.services import access


def test_a_memory_is_stored_updated_and_shared(world):
    ada, bob = world.agent("ada"), world.agent("bob")
    assert ada.ping().text == "ok"
    stored = ada.remember(key="port", value="The API listens on 8080.", tags=["ops", "api"])
    assert stored.sentence == stored["result"] == "Stored memory 'port'."
    assert stored["id"] in stored.text
    assert stored["state"] == "noted"
    recalled = bob.recall(key="port")
    assert (recalled.text, recalled.data) == ("The API listens on 8080.", None)
    assert bob.recall(key=stored["id"]).text == recalled.text
    assert bob.remember(key="port", value="The API listens on 8080.").sentence == "Memory 'port' unchanged."

    updated = bob.remember(key="port", value="The API listens on 9090.", version=stored["version"], tags=None)
    assert updated.sentence == "Updated memory 'port'."
    conflict = ada.fails("remember", key="port", value="lost", version=stored["version"])
    assert conflict.startswith("Conflict:")
    assert updated["version"] in conflict
    assert "9090" in conflict
    (item,) = ada.list_memories(tag="ops")["items"]
    assert (item["tags"], item["author"], item["confirmed"]) == (["ops", "api"], "bob", False)
    assert ada.list_tags().data == {"tags": ["api", "ops"], "count": 2}

    assert ada.remember(key="port", value="The API listens on 9090.", tags=[])["cleared"] == ["tags"]
    assert ada.list_tags()["tags"] == []
    taken = ada.remember_if_absent(key="port", value="other")
    assert taken.sentence == "Memory 'port' already exists — not overwritten."
    assert ada.remember_if_absent(key="free", value="mine").sentence == "Stored memory 'free'."


def test_history_forgetting_and_restoring(world):
    ada = world.agent()
    first = ada.remember(key="k", value="one", tags=["t"])
    ada.remember(key="k", value="two")
    ada.remember(key="k", value="three")
    versions = ada.memory_history(key="k")["versions"]
    assert [(each["value"], each["author"]) for each in versions] == [("two", "ada"), ("one", "ada")]
    stamp = versions[1]["version_timestamp"]
    assert ada.restore_memory(key="k", version_timestamp=stamp).sentence == f"Restored memory 'k' to version '{stamp}'."
    assert ada.recall(key="k").text == "one"
    assert ada.memory_history(key="k")["count"] == 3
    assert "no version" in ada.fails("restore_memory", key="k", version_timestamp="2020-01-01T00:00:00Z")

    assert ada.forget(key="k").sentence == "Deleted memory 'k'."
    for tool in ("recall", "forget", "memory_history", "relate_memories"):
        assert ada.fails(tool, key="k") == "No memory found for key 'k'."
    assert ada.manage(action="get_by_id", id=first["id"])["state"] == "forgotten"
    second = ada.remember(key="k", value="anew", tags=["t"])
    assert second.sentence == "Stored memory 'k'."
    assert "Conflict:" in ada.fails("remember", key="k", value="x", version=first["version"])
    assert second["id"] in ada.fails("manage", action="restore", id=first["id"])
    assert ada.forget_all(tag="t").sentence == "Deleted 1 memories with tag 't'."
    assert ada.manage(action="restore", id=first["id"]).data == {"id": first["id"], "state": "noted"}

    assert ada.redact_memory(key="k", reason="personal").sentence == "Redacted memory 'k'."
    assert ada.redact_memory(key=first["id"]).sentence == f"Memory '{first['id']}' is already redacted."
    assert re.fullmatch(r"Memory 'k' was redacted on \S+Z\. Value removed\.", ada.recall(key="k").text)
    assert ada.memory_history(key="k")["count"] == 0
    assert ada.list_memories()["count"] == 0
    assert [item["key"] for item in ada.list_memories(include_redacted=True)["items"]] == ["k"]
    assert ada.fails("redact_memory", key="none") == "No memory found for key 'none'."


def test_blobs_come_back_as_images_or_resources(world):
    ada, data = world.agent(), base64.b64encode(bytes(range(256))).decode()
    assert ada.remember_blob(key="b", data=data, content_type="image/png").sentence == "Stored blob memory 'b'."
    assert ada.recall(key="b").blocks == [{"type": "image", "data": data, "mimeType": "image/png"}]
    assert ada.remember_blob(key="b", data=data, content_type="text/html").sentence == "Updated blob memory 'b'."
    assert ada.recall(key="b").blocks[0]["resource"] == {"uri": "memory://b", "mimeType": "text/html", "blob": data}
    assert "base64" in ada.fails("remember_blob", key="c", data="not base64!", content_type="image/png")
    assert "media type" in ada.fails("remember_blob", key="c", data=data, content_type="image/png\r\nX: y")


def test_the_largest_blob_and_a_long_text_come_back_in_parts(world):
    ada, blob = world.agent(), bytes(range(256)) * 40_960
    ada.remember_blob(key="big", data=base64.b64encode(blob).decode(), content_type="application/zip")
    text = "añ東🐝 " * 9_000
    ada.remember(key="long", value=text)

    def parts(key):
        offset = 0
        while offset is not None:
            part = ada.recall(key=key, offset=offset)
            assert len(part.text.encode()) < 32_000
            assert "Part of a longer value" in part.blocks[1]["text"]
            onward = re.search(r"next_offset: (\d+)", part.blocks[1]["text"])
            offset = onward and int(onward[1])
            yield part.blocks[0]

    assert b"".join(base64.b64decode(part["resource"]["blob"]) for part in parts("big")) == blob
    assert "".join(part["text"] for part in parts("long")) == text
    assert "offset" in ada.fails("recall", key="long", offset=len(text))


def test_lists_and_history_page_early_and_lose_nothing(world):
    for number in range(60):
        world.add(f"k{number}", f"{number} " + "東" * 1_200, tags=["all"])
        world.add("changing", f"{number} " + "x" * 5_000)
    ada = world.agent()

    def pages(tool, field, **arguments):
        cursor = ""
        while cursor is not None:
            page = getattr(ada, tool)(cursor=cursor, **arguments)
            assert len(page.text.encode()) < 32_000
            assert all(item["excerpt"] for item in page[field])
            yield from page[field]
            cursor = page.data.get("next_cursor")

    listed = pages("list_memories", "items", tag="all", limit=9_999)
    assert [item["key"] for item in listed] == [f"k{number}" for number in reversed(range(60))]
    versions = pages("memory_history", "versions", key="changing")
    assert [int(each["value"].split()[0]) for each in versions] == list(reversed(range(59)))
    assert ada.list_memories(limit=-3)["count"] == 1
    assert "cursor" in ada.fails("list_memories", cursor="nonsense")


def test_a_key_of_another_project_conflicts_and_the_digest_keeps_to_its_own(world):
    api, web = world.agent("ada", world.repository("api")), world.agent("bob", world.repository("web"))
    stored = api.remember(key="test-command", value="pytest")
    api.remember(key="style", value="Prefers short answers.", everywhere=True)
    conflict = web.fails("remember", key="test-command", value="npm test")
    assert conflict.startswith("Conflict:")
    assert "example.com/team/api" in conflict
    assert "'web/test-command'" in conflict
    web.remember(key="web/test-command", value="npm test")
    assert web.recall(key="test-command").text == "pytest"
    assert {note["title"] for note in web.get_context()["notes"]} == {"style", "web/test-command"}
    projects = {item["key"]: item.get("project") for item in web.list_memories()["items"]}
    assert projects == {
        "test-command": "example.com/team/api",
        "style": None,
        "web/test-command": "example.com/team/web",
    }
    assert web.remember(key="style", value="Prefers very short answers.").sentence == "Updated memory 'style'."
    assert web.remember(key="test-command", value="tox", version=stored["version"]).sentence.startswith("Updated")


def test_the_digest_has_pinned_entries_first_then_the_latest_of_each_vault(world):
    world.add("pin", "Always answer in English.", tags=["pinned"], vault="reference")
    world.add("manual", "Not in the digest.", vault="reference")
    for number in range(3):
        world.add(f"now{number}", f"Thread {number}")
        world.add(f"task{number}", f"Task {number}", vault="todo")
    ada = world.agent()
    ada.propose(content="Waiting.")
    ada.remember(key="note", value="Unconfirmed.")
    context = ada.get_context(limit=2)
    assert [entry["title"] for entry in context["digest"]] == ["pin", "now2", "now1", "task2", "task1"]
    assert (context["total"], context["pending"]) == (5, 1)
    assert [(note["title"], note["confirmed"], note["author"]) for note in context["notes"]] == [("note", False, "ada")]


def test_a_key_in_two_vaults_reads_the_private_one_and_needs_a_choice_to_change(world):
    secret, public = world.add("k", "secret", vault="private"), world.add("k", "public", vault="reference")
    access.set_grant(world.app, world.human, "ada", "private", granted=True)
    ada = world.agent()
    value, remark = (block["text"] for block in ada.recall(key="k").blocks)
    assert value == "secret"
    assert public.id in remark
    assert ada.recall(key="k", vaults=["reference"]).text == "public"
    for tool, arguments in (("remember", {"value": "x"}), ("forget", {}), ("redact_memory", {})):
        assert secret.id in ada.fails(tool, key="k", **arguments)
    assert ada.remember(key="k", value="secret", vault="private").sentence == "Memory 'k' unchanged."
    assert "Only the human" in ada.fails("remember", key=secret.id, value="secret", vault="todo")


def test_a_write_always_lists_what_is_similar_with_whose_word_it_is(world):
    ada, bob = world.agent("ada"), world.agent("bob")
    first = ada.remember(key="deploys", value="We deploy to production on Fridays.")
    assert first["similar"] == []
    (hint,) = bob.remember(key="deploy-day", value="We deploy to production on Mondays.")["similar"]
    assert (hint["id"], hint["key"], hint["confirmed"], hint["author"]) == (first["id"], "deploys", False, "ada")


def test_the_same_blob_again_is_an_update(world):
    ada, blob = world.agent(), {"key": "b", "data": "AAAA", "content_type": "a/b"}
    ada.remember_blob(**blob)
    assert ada.remember_blob(**blob).sentence == "Updated blob memory 'b'."


def test_one_entry_at_every_limit_still_fits_in_a_reply(world):
    tags, text = [f"{number:02}" + "\x01" * 126 for number in range(50)], "🐝" * 9_000
    ada = world.agent()
    world.add("🐝" * 512, text, title="🐝" * 512, tags=tags)
    for value in (text, text + "!"):
        note = ada.remember(key="k", value=value, tags=tags)["id"]
    listed, looked_up = ada.list_memories(), ada.manage(action="get_by_id", id=note)
    for reply in (listed, looked_up, ada.get_context(), ada.memory_history(key="k"), ada.list_tags()):
        assert len(reply.text.encode()) < 32_000
    assert "tags" in listed["items"][0]["cut"]
    assert looked_up["excerpt"]


def test_a_small_pack_names_its_whole_topic(world):
    topic = "how the staging database is backed up"
    assert world.agent().pack_context(topic=topic, budget_tokens=60).text.startswith(f"## Context for '{topic}' (")
