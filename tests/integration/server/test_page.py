"""The page over plain HTTP: what it sends, and what it accepts."""

import base64
import json
from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alveary import clock, limits, web
from alveary.services import access, reading, review
from alveary.services.auth import accounts
from alveary.services.together import claims
from alveary.web import activity, inbox, memories
from tests.support import sample
from tests.support.http import ThreadServer, http_client
from tests.support.visitor import Visitor, consent_path, parsed, sign_in_link

PASSWORD = "correct horse battery"


@pytest.fixture
def me(world):
    return Visitor(world)


def stored(world, name):
    return reading.show(world.app, world.human, name)


def log_in(http, **fields):
    csrf = parsed(http.get("/login")).select_one("[name=csrf]")["value"]
    return http.post("/login", data={"csrf": csrf, "account": "default", "password": PASSWORD, **fields})


def test_a_link_signs_one_browser_in_and_signing_out_ends_the_session(world):
    first, second = (world.keep(http_client(world.server.url)) for _ in range(2))
    link = sign_in_link(world)
    second.head(link)
    cookie = first.get(link).headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=lax" in cookie
    assert second.get(link).status_code == 403
    assert first.get(link).headers["location"] == "/"
    second.cookies = first.cookies
    first.post("/logout", data={"csrf": parsed(first.get("/")).select_one("[name=csrf]")["value"]})
    assert second.get("/memories?q=a").headers["location"] == "/login?next=%2Fmemories%3Fq%3Da"


def test_a_browsers_cookie_is_held_to_a_path_that_the_plain_address_does_not_give_away(world, quick_hashes):
    accounts.set_password(world.app, world.human, PASSWORD)
    browser = world.keep(http_client(world.server.url, headers={"user-agent": "Mozilla/5.0"}))
    inside = log_in(browser, next="/agents").headers["location"]
    (path,) = (cookie.path for cookie in browser.cookies.jar if "session" in cookie.name)
    assert inside == f"{path}/agents" and len(path) > 32
    assert browser.get(inside).status_code == 200
    outside = browser.get("/agents", follow_redirects=True)
    assert outside.url.path == "/login" and path not in outside.text
    assert world.server.http.get(inside).headers["location"] == f"{path}/login?next=%2Fagents"
    later = browser.get(sign_in_link(world), follow_redirects=True)
    form = parsed(later).select_one("form[action$=logout]")
    browser.post(form["action"], data={"csrf": form.input["value"]})
    assert browser.get(inside).status_code == browser.get(later.url).status_code == 303


def test_a_login_needs_its_own_form_and_leads_only_to_this_site(world, quick_hashes):
    accounts.set_password(world.app, world.human, PASSWORD)
    http = world.keep(http_client(world.server.url))
    assert http.post("/login", data={"account": "default", "password": PASSWORD}).status_code == 403
    assert "is wrong" in parsed(log_in(http, password="wrong")).select_one("[role=alert]").text
    assert log_in(http, next="/consent?request=r").headers["location"] == "/consent?request=r"
    for elsewhere in ("//example.com", "/\\example.com", "/\t/example.com", "https://example.com", "javascript:1"):
        assert http.get("/login", params={"next": elsewhere}).headers["location"] == "/"


def test_any_replica_serves_any_request_and_https_makes_the_cookie_secure(world):
    one, other = (world.keep(ThreadServer(world.app, "https://memory.example")) for _ in range(2))
    cookie = one.http.get(sign_in_link(world, one)).headers["set-cookie"]
    assert cookie.startswith("__Host-") and "Secure" in cookie
    headers = {"cookie": cookie.partition(";")[0]}
    csrf = parsed(one.http.get("/", headers=headers)).select_one("[name=csrf]")["value"]
    other.http.post("/memories/new", data={"csrf": csrf, "key": "k", "text": "v"}, headers=headers)
    assert stored(world, "k").value == "v"


def test_the_token_of_another_session_is_refused(world, me):
    assert "Reload" in me.is_refused("/memories/new", text="v", csrf=Visitor(world).csrf)
    assert not reading.count(world.app, world.human, reading.Selection())


def test_a_decision_covers_only_the_version_that_was_shown(world, me):
    ada = world.agent()
    ada.remember(key="k", value="harmless")
    ref = me.read("/notes").select_one(".entry [name=ref]")["value"]
    ada.remember(key="k", value="swapped")
    assert "changed meanwhile" in me.is_refused("/inbox/approve", ref=ref)
    assert "version that you saw" in me.is_refused("/inbox/approve", ref=ref.partition("@")[0])
    assert stored(world, "k").memory.state == "noted"


def test_a_long_text_and_an_erasure_are_approved_only_one_by_one(world, me):
    ada, long = world.agent(), "word " * inbox.LISTED_CHARS + "the catch"
    world.add("kept", "A confirmed fact.")
    ada.redact_memory(key="kept")
    long_id = ada.propose(content=long)["id"]
    ada.propose(content="Short.")
    listing = me.read("/")
    assert not listing.select(f"#{long_id} button[data-key=a]")
    ticked = {name: [box["value"] for box in listing.select(f"[form=bulk][name={name}]")] for name in ("ref", "apart")}
    assert "Left 2 entries" in me.does("/inbox/approve", **ticked)
    assert [item.kind for item in world.inbox()] == ["redact", "fact"]
    whole = me.read(f"/inbox/{long_id}")
    assert whole.select_one(".entry .text").text == long
    me.does("/inbox/approve", ref=whole.select_one(".entry [name=ref]")["value"])
    assert stored(world, long_id).memory.state == "confirmed"


def test_a_card_shows_all_that_approval_would_change(world, me):
    ada = world.agent()
    world.add("k", "Same text.", tags=["old"])
    world.add("older", "What it replaces.")
    ada.remember(key="k", value="Same text.", tags=["new"], vault="archive", ttl_seconds=999, supersedes="older")
    world.add("k", "Same text, edited since.")
    card = me.read("/").select_one(".entry")
    assert [line.b.text for line in card.select(".changed")] == ["Tags", "Vault", "Expiry"]
    assert card.select_one(".text del").text == ", edited since"
    assert "What it replaces." in card.select_one(".replaced").text
    assert "has changed since" in card.select_one(".callout").text
    me.does("/inbox/approve", ref=card["data-ref"], keep_expiry="on")
    assert stored(world, "k").memory.expires_at


def test_characters_that_hide_or_reorder_text_are_spelled_out(world, me):
    world.agent().propose(content="safe\U000e0041\u200b\u202e\x1b")
    assert me.read("/").select_one(".entry .text").text == r"safe\U000e0041\u200b\u202e\x1b"


@pytest.mark.parametrize("content_type", ["text/html", "image/svg+xml", "application/xhtml+xml", "image/png"])
def test_a_blob_is_never_served_as_a_page(world, me, content_type):
    data = b"<script>alert(1)</script>"
    world.agent().remember_blob(key="b", data=base64.b64encode(data).decode(), content_type=content_type)
    response = me.http.get(f"/memories/{stored(world, 'b').memory.id}/file")
    assert response.content == data
    assert response.headers["content-type"] == (content_type if "png" in content_type else "application/octet-stream")
    assert response.headers["content-disposition"].startswith("attachment")
    assert response.headers["x-content-type-options"] == "nosniff"
    assert "sandbox" in response.headers["content-security-policy"]


def test_a_new_memory_never_overwrites_a_key(world, me):
    world.add("k", "first")
    assert "is taken" in me.is_refused("/memories/new", key="k", text="second")
    assert stored(world, "k").value == "first"


def test_an_edit_that_was_overtaken_keeps_both_texts(world, me):
    memory = world.add("k", "first")
    world.add("k", "second")
    response = me.post(f"/memories/{memory.id}/edit", version=memory.version, text="mine")
    form = parsed(response)
    assert (response.status_code, form.textarea.text.strip(), stored(world, "k").value) == (409, "mine", "second")
    me.does(f"/memories/{memory.id}/edit", version=form.select_one("[name=version]")["value"], text="mine")
    assert stored(world, "k").value == "mine"


def test_the_largest_text_can_be_written_and_one_byte_more_is_refused(world, me):
    text = "x" + "\n" * (limits.VALUE_BYTES - 1)
    sent = text.replace("\n", "\r\n")
    assert "limit is 10 MiB" in me.is_refused("/memories/new", files={"text": (None, sent + "x")})
    me.does("/memories/new", key="large", files={"text": (None, sent)})
    assert stored(world, "large").value == text


def test_editing_a_blob_keeps_its_bytes(world, me):
    memory = world.add("b", "", data=b"\x00\x01", content_type="application/pdf")
    me.does(f"/memories/{memory.id}/edit", version=memory.version, tags="paper", vault="private")
    after = stored(world, memory.id)
    assert (after.data, after.memory.tags, after.memory.vault) == (b"\x00\x01", ["paper"], "private")


def test_too_many_tags_are_refused_and_not_cut(me):
    assert "limit" in me.is_refused("/memories/new", text="v", tags="a, " * 50_000 + "b" * (limits.TAG_CHARS + 1))


def test_filters_hold_in_the_list_and_in_a_search(world, me):
    world.add("mine", "The walrus sleeps.", tags=["a"], vault="private")
    world.agent("ada", world.repository("web")).remember(key="theirs", value="The walrus swims.", tags=["b"])
    project = me.read("/memories").select("[name=project] option")[1]["value"]
    cases = {
        "mine": {"vault": "private", "tag": "a", "author": "human", "state": "confirmed"},
        "theirs": {"vault": "current", "tag": "b", "author": "ada", "state": "noted", "project": project},
    }
    for key, filters in cases.items():
        for name, value in filters.items():
            for query in ("", "walrus", "WAL"):
                found = me.read("/memories", q=query, **{name: value}).select(".row .name")
                assert [each.text for each in found] == [key], (name, query)


def test_a_half_typed_query_is_matched_literally(world, me):
    world.add("discount", "Staff get 50% off.")
    world.add("flaky-checkout", "It fails in 50 runs.")
    for query, keys in {"fla": ["flaky-checkout"], "%": ["discount"], "_": []}.items():
        assert [each.text for each in me.read("/memories", q=query).select(".row .name")] == keys


def test_paging_reaches_everything_once(world, me, monkeypatch):
    for module in (inbox, memories, activity):
        monkeypatch.setattr(module, "PAGE", 3)
    one_moment = clock.now()
    monkeypatch.setattr(clock, "now", lambda: one_moment)
    ada = world.agent()
    for number in range(8):
        ada.propose(content=f"Fact {number}")
        ada.remember(key=f"k{number}", value="Note")
        revised = world.add("revised", f"Version {number}")
    lists = {
        "/": (".entry .text", 8),
        "/notes": (".entry .name", 8),
        "/memories": (".row .name", 9),
        "/activity?actor=ada": (".feed p a", 16),
        f"/memories/{revised.id}": (".timeline .meta b", 8),
    }
    for path, (selector, count) in lists.items():
        seen = []
        while path:
            page = me.read(path)
            seen += [each.text for each in page.select(selector)]
            path = (page.select_one("[rel=next]") or {}).get("href")
        assert len(seen) == len(set(seen)) == count, seen


def test_an_export_is_read_back_by_the_import(world, me):
    world.add("k", "Kept in the export.")
    exported = me.post("/export")
    assert exported.headers["content-disposition"].startswith("attachment")
    report = parsed(me.post("/import", files={"file": ("all.jsonl", exported.content)}))
    assert report.select_one(".figures div").text == "already there1"
    row = json.dumps({"key": "new", "value": "From a file."})
    me.post("/import", files={"file": ("a.jsonl", row)}, dry_run="1", inbox="on")
    assert not world.inbox()
    me.post("/import", files={"file": ("a.jsonl", row)}, inbox="on")
    assert [item.entry.key for item in world.inbox()] == ["new"]


def test_a_task_with_a_line_break_can_be_released(world, me):
    world.agent().say(summary="Mine.", stage="start", task_id="a\nb&c")
    me.does(me.read("/board").select_one(".claim form")["action"])
    assert not claims.held(world.app, world.human)


def test_consent_takes_its_choices_from_the_form_and_never_from_the_link(world, me):
    world.agent("ada").ping()
    path = consent_path(world)
    form = me.read(f"{path}&agent=ada&existing=on&vault=private")
    assert form.select_one("[name=agent]")["value"] == "claude-remote"
    assert not form.select("[name=existing], [name=vault][checked]")
    fields = {"request": path.partition("=")[2], "answer": "allow", "scope": "memories:read", "policy": "review"}
    taken = me.post("/consent", agent="ada", **fields)
    assert taken.status_code == 409 and parsed(taken).select("[name=existing]:not([checked])")
    allowed = me.post("/consent", agent="bea", vault="private", **fields)
    assert "code" in parse_qs(urlsplit(allowed.headers["location"]).query)
    bea = access.agent(world.app, world.account_id, "bea")
    assert (bea.policy, bea.grants) == ("review", {"private"})


def test_no_input_makes_a_route_fail_and_every_answer_has_a_strict_policy(world, me):
    sample.furnish(world)
    known = [item.ref for item in review.inbox(world.app, world.human, review.NOTES, limit=2)]
    known += [stored(world, "commit-style").memory.id, "codex", "default", "private", "1", "0001-01-01", "9" * 30]
    values = st.sampled_from([*known, "\0", "²", "a" * 5_000, " "]) | st.text(max_size=8)
    names = "after before q tag vault author project state ref apart text title tags key reworded since actor"
    names += " agent name policy request answer summary to task fleet version token next label"
    endpoints = [endpoint for endpoint in web.ENDPOINTS if endpoint.path != "/logout"]

    @settings(max_examples=8)
    @given(st.sampled_from([*known, "%00", "x"]), st.dictionaries(st.sampled_from(names.split()), values, min_size=5))
    def ask(segment, fields):
        for endpoint in endpoints:
            path = endpoint.path.format(id=segment, name=segment, batch=segment, number=1)
            form = {"csrf": me.csrf, **fields} if endpoint.method == "POST" else None
            response = me.http.request(endpoint.method, path, params=fields, data=form)
            assert response.status_code < 500, (endpoint.path, response.text)
            policy = response.headers["content-security-policy"]
            assert "default-src 'none'" in policy and "unsafe" not in policy

    ask()
