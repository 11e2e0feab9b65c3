"""What search puts first and what it withholds, with the real model."""

import time

import pytest

from alveary import clock
from alveary.services import access, search
from tests.support.searching import FILLER, fill, found

NOTES = {
    "deploys": ("Deploys go through the release train on Tuesdays.", 700),
    "conn": ("ERR_CONN_42 means that the pool is exhausted.", 300),
    "conn-other": ("ERR_CONN_43 means that the certificate has expired.", 20),
    "model": ("Daily totals are built in models/marts/fct_orders_daily.sql.", 250),
    "model-hourly": ("The hourly orders model feeds the daily orders dashboard.", 30),
    "policy": ("Kyverno blocks images that run as root.", 200),
    "trial": ("The free trial lasts 14 days.", 180),
    "pricing": ("After the pricing review, the trial runs for 30 days.", 40),
    "staging": ("The staging database listens on port 5433.", 150),
    "production": ("The production database listens on port 6432.", 50),
    "outage-a": ("Outage: the queue filled up.", 1),
    "outage-b": ("Outage: a disk failed.", 7),
    "outage-c": ("Outage: DNS stopped resolving.", 100),
    "de": ("Die Datenbanken werden jede Nacht gesichert.", 90),
    "ru": ("Пароли хранятся в отдельном хранилище.", 80),
    "zh": ("周五之前完成数据库迁移", 70),
    "ja": ("来週の会議は大阪です", 60),
}
LANGUAGES = {"Datenbank": "de", "пароль": "ru", "迁移": "zh", "大阪": "ja"}


def test_the_right_memory_is_first(world):
    fill(world, NOTES)
    then = clock.to_datetime(clock.now() - 100 * clock.DAY)
    answers = {
        "which weekday do we ship software": "deploys",
        "why do I get ERR_CONN_42": "conn",
        "fct_orders_daily": "model",
        "Kyvreno": "policy",
        "how long is the free trial": "pricing",
        "how long was the free trial originally": "trial",
        "which port does the staging database use": "staging",
        "the outage yesterday": "outage-a",
        "the outage a week ago": "outage-b",
        f"the outage in {then:%B}": "outage-c",
        f"outage on {then:%Y-%m-%d}": "outage-c",
        **LANGUAGES,
    }
    assert {query: found(world, query, limit=1) for query in answers} == {
        query: [key] for query, key in answers.items()
    }
    assert found(world, "what happened yesterday") == ["outage-a"]


def test_a_later_fact_about_a_sibling_is_not_taken_for_a_correction(world):
    pairs = {
        "who owns billing": ("Alice owns the billing service.", "Carol owns the email service."),
        "database for staging": ("The staging database is at 10.0.0.5.", "The production database is at 10.0.0.9."),
        "where is the frontend deployed": ("The frontend is deployed on Vercel.", "The backend is deployed on Fly."),
        "upload timeout": ("The timeout for uploads is 60 seconds.", "The timeout for downloads is 30 seconds."),
        "how long are daily backups kept": ("Daily backups are kept 14 days.", "Monthly backups are now kept a year."),
    }
    fill(world, {f"{side}{at}": (pair[side], 9 - side) for at, pair in enumerate(pairs.values()) for side in (0, 1)})
    assert [found(world, query, limit=1) for query in pairs] == [[f"0{at}"] for at in range(len(pairs))]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs to set the time zone")
def test_today_holds_this_moment_in_every_time_zone(world, monkeypatch):
    world.add("fresh", "The boiler was serviced.")
    try:
        for zone in ("<-12>12", "<+14>-14"):
            with monkeypatch.context() as patch:
                patch.setenv("TZ", zone)
                time.tzset()
                assert found(world, "what happened today") == ["fresh"]
    finally:
        time.tzset()


def test_what_is_off_topic_finds_nothing(world):
    fill(world, NOTES)
    junk = [
        "how to roast a leg of lamb",
        "who won the 1966 world cup",
        "钢琴入门教程",
        "猫の爪切り",
        "стихи об осени",
        "?!",
        "the",
    ]
    assert {query: found(world, query) for query in junk} == {query: [] for query in junk}


def test_unasked_context_holds_only_clear_matches_of_this_project(world):
    fill(world, NOTES)
    web, api = (world.agent(name, world.repository(name)) for name in ("web", "api"))
    web.remember(key="web-tests", value="Run the tests with vitest.")
    api.remember(key="api-tests", value="Run the tests with pytest.")
    caller = access.agent(world.app, world.account_id, "web", workspace=web._workspace)
    prompts = {
        "When do we deploy?": ["deploys"],
        "please run the tests": ["web-tests"],
        "go on": [],
        "thanks a lot": [],
    }
    assert {prompt: found(world, prompt, caller=caller, strict=True) for prompt in prompts} == prompts


def test_between_equals_confirmed_and_this_projects_go_first(world):
    web, api = (world.agent(name, world.repository(name)) for name in ("web", "api"))
    world.add("vouched", "Backups are kept for two weeks.")
    web.remember(key="backups-kept", value="Backups are kept for two weeks.", everywhere=True)
    web.remember(key="one", value="The linter runs before each commit.")
    api.remember(key="two", value="The linter runs before each commit.")

    def first(agent, query):
        return agent.search_memories(query=query, top_k=1)["items"][0]["key"]

    assert first(web, "how long are backups kept") == "vouched"
    assert (first(web, "when does the linter run"), first(api, "when does the linter run")) == ("one", "two")


def test_a_reply_is_found_through_the_question_before_it(world):
    turns = {
        "question": ("Bo: Which board game did you play at the weekend, Ann?", 5),
        "reply": ("Ann: We played Carcassonne, and I won twice.", 5),
        "same-words": ("Ann: We played Scrabble, and I won twice.", 60),
    }
    fill(world, turns)
    order = found(world, "Which board game did Ann play at the weekend?")
    assert order.index("reply") < order.index("same-words")


def test_a_write_names_the_memory_that_it_may_contradict(world):
    fill(world, NOTES)
    ada = world.agent()
    assert ada.remember(key="a", value="Deploys now happen on Thursdays.")["similar"][0]["key"] == "deploys"
    assert ada.remember(key="b", value="周五之前完成数据库备份")["similar"][0]["key"] == "zh"
    assert ada.remember(key="c", value="The office plants need water.")["similar"] == []


def test_filters_apply_before_the_cut(world):
    fill(world, {f"close-{number}": f"Restart the web server, step {number}." for number in range(300)})
    world.agent().remember(key="weak", value="The mail server hums at night.", tags=["ops"], vault="reference")
    filters = ({"tags": ["ops"]}, {"vaults": ["reference"]}, {"author": "ada"}, {"state": "noted"})
    assert [found(world, "restart the web server", limit=1, **each) for each in filters] == [["weak"]] * 4


def test_the_tail_of_a_long_text_is_found_and_shown_and_leaves_room_for_others(world):
    fill(world, NOTES | {"short": "The committee meets in room 4."})
    world.add("minutes", FILLER * 550 + "The spare key is hidden under the blue flowerpot.")
    assert found(world, "flowerpot") == ["minutes"]
    world.app.index.drain()
    best = world.agent().search_memories(query="what plant container conceals the extra door opener")["items"][0]
    assert (best["key"], best["excerpt"]) == ("minutes", True)
    assert "blue flowerpot" in best["value"]
    assert found(world, "committee reviewed the quarterly figures")[:2] == ["minutes", "short"]


@pytest.mark.parametrize("text", [FILLER, "委员会审查了季度数据。"], ids=["English", "Chinese"])
def test_a_default_reply_stays_small(world, text):
    for number in range(12):
        world.add(f"k{number}", f"{number}. " + (text * 99)[:990], tags=[f"tag-{each}" * 9 for each in range(number)])
    ada = world.agent()
    for reply, name in ((ada.search_memories(query=text), "items"), (ada.recall(query=text), "results")):
        assert len(reply.text.encode()) < 8_000
        assert [item["excerpt"] for item in reply[name]] == [True] * 10
    assert ada.recall(query=text, compact=False, limit=1)["results"][0]["content"].endswith((text * 99)[:990])


def test_a_private_vault_sways_no_score_and_no_spelling(world):
    queries = ("database port", "the outage", "Zanzibat")

    def scores():
        caller = access.agent(world.app, world.account_id, "ada")
        results = [search.search(world.app, caller, query) for query in queries]
        return [([(hit.memory.key, hit.score) for hit in each.hits], each.notice) for each in results]

    notes = {key: NOTES[key][0] for key in ("staging", "production", "outage-a", "outage-b")}
    for key, value in notes.items():
        world.add(f"secret-{key}", f"Zanzibar database port outage. {FILLER * 70}", vault="private")
        world.add(key, value)
    beside_secrets = scores()
    for key in notes:
        world.add(f"secret-{key}", "Nothing.", vault="private")
    assert scores() == beside_secrets
    assert [len(hits) > 0 for hits, _ in beside_secrets] == [True, True, False]
