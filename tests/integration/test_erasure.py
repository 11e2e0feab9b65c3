import base64
import random

import pytest

from alveary.services import audit, erasure

WORDS = ("zyxwvutsr", "qponmlkji", "hgfedcbaq", "quuxtagged", "titlewordq", "blobbytesq")


def leaks(home):
    return [
        (path.name, word)
        for path in home.rglob("*")
        if path.is_file()
        for word in WORDS
        if word.encode() in path.read_bytes()
    ]


def fill(agent, count):
    """Neighbours, so that pages split and move around the secret."""
    chance = random.Random(count)
    for number in range(count):
        agent.remember(key=f"n{chance.random()}", value=f"note {number} " * chance.randint(1, 30))


@pytest.mark.sqlite_only
def test_redacted_text_is_in_no_byte_of_the_folder(world):
    ada, bob = world.agent("ada"), world.agent("bob")
    fill(ada, 20)
    entry = ada.propose(content=f"I live at {WORDS[0]} street.", title=WORDS[4], tags=[WORDS[3]], client_id="c")["id"]
    world.approve(entry)
    world.add(entry, f"I moved to {WORDS[1]} road. " + "And more. " * 600 + WORDS[1])
    fill(ada, 21)
    bob.remember(key=entry, value=f"Replaced edit about {WORDS[2]}.")
    bob.remember_blob(key=entry, data=base64.b64encode(WORDS[5].encode()).decode(), content_type="a/b")
    assert ada.search_memories(query=WORDS[1])["count"] == 1
    assert {word for _, word in leaks(world.home)} == set(WORDS)

    assert ada.redact_memory(key=entry, reason=f"It names {WORDS[0]} and {WORDS[1]}").sentence.startswith("Queued")
    (erased,) = world.approve(entry).erasures
    assert erased.files_clean
    assert leaks(world.home) == []
    assert ada.search_memories(query=WORDS[1])["count"] == 0
    assert ada.list_memories()["count"] == 41


@pytest.mark.sqlite_only
def test_a_reader_delays_the_scrub_and_the_next_write_finishes_it(world):
    ada = world.agent()
    ada.remember(key="k", value=WORDS[0])
    (world.home / "old.jsonl").write_text("an export")
    with world.app.store.read() as reader:
        reader.exec_driver_sql("SELECT count(*) FROM memories").all()
        reply = ada.redact_memory(key="k")
    assert "next write" in reply["note"]
    assert reply["not_reached"] == ["old.jsonl"]
    assert leaks(world.home)
    ada.remember(key="other", value="anything")
    assert leaks(world.home) == []


def test_a_copy_in_the_trash_under_the_same_key_goes_too(world):
    ada = world.agent()
    first = ada.remember(key="k", value=WORDS[0])["id"]
    ada.forget(key="k")
    ada.remember(key="k", value=WORDS[0])
    ada.redact_memory(key="k")
    ada.fails("manage", action="get_by_id", id=first)
    assert leaks(world.home) == []


def test_the_reason_is_logged_without_the_words_of_any_version(world):
    world.add("k", f"It was {WORDS[0]}.")
    world.add("k", f"It is {WORDS[1]}.")
    erasure.redact(world.app, world.human, "k", f"Leaked {WORDS[0]} and {WORDS[1].upper()}")
    assert audit.recent(world.app, world.human, limit=1)[0][0].detail == "Leaked … and …"
