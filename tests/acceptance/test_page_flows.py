"""The page's main flows, in Chromium."""

import json
import os
import re
import signal
import subprocess
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse

from alveary.services import access, reading
from alveary.services.auth import keys
from alveary.services.together import board, fleets
from tests.support.http import ThreadServer
from tests.support.stdio import ALVEARY
from tests.support.visitor import sign_in_link

expect.set_options(timeout=20_000)


@pytest.fixture
def open_tab(world, page):
    """Signed in, and straight at a page."""

    def open_at(path="/"):
        page.goto(f"{sign_in_link(world)}&next={path}")
        return page

    return open_at


def stored(world, name):
    return reading.show(world.app, world.human, name)


def states(world, ids):
    return [stored(world, each).memory.state for each in ids]


def press(tab, *keys):
    """Each key waits for what the one before it started."""
    for key in keys:
        tab.keyboard.press(key)
        expect(tab.locator("[aria-busy]")).to_have_count(0)


def click(scope, name, role="button"):
    scope.get_by_role(role, name=name, exact=True).first.click()


def expect_toast(tab, text):
    expect(tab.locator("#toast")).to_contain_text(text)
    expect(tab.locator("[aria-busy]")).to_have_count(0)


def look_again(tab):
    """What happens every two seconds anyway."""
    tab.evaluate("poll()")


def test_the_inbox_by_keyboard_alone(world, open_tab):
    ada = world.agent()
    ids = [ada.propose(content=f"Fact {name}.")["id"] for name in ("one", "two", "three", "four", "five")]
    tab = open_tab()
    press(tab, "a")
    assert states(world, ids) == ["pending"] * 5, "the first key only moves to an entry"
    press(tab, "a", "r", "e")
    expect(tab.locator("textarea:focus")).to_have_value("Fact three.")
    tab.keyboard.insert_text("Đà Nẵng 🐝 ")
    press(tab, "Control+Enter", "x", "j", "x")
    expect(tab.locator("#picked")).to_have_text("2 selected")
    press(tab, "a")
    assert states(world, ids) == ["confirmed", "rejected", "confirmed", "confirmed", "confirmed"]
    assert "Đà Nẵng 🐝 " in stored(world, ids[2]).value
    expect(tab.get_by_role("heading", name="Nothing is waiting")).to_be_visible()
    press(tab, "u", "u", "u")
    assert states(world, ids) == ["confirmed", "pending", "pending", "pending", "pending"]
    assert stored(world, ids[2]).value == "Fact three."
    expect(tab).to_have_title("(4) Inbox · Alveary")


def test_an_empty_store_explains_itself_and_the_first_proposal_arrives_unasked(world, open_tab):
    tab = open_tab()
    expect(tab.locator("main")).to_contain_text("alveary install")
    world.add("sessions", "Sessions are kept in Redis for 24 hours.")
    entry = world.agent("ada", world.repository("web")).propose(content="Sessions are kept in cookies for 24 hours.")
    expect(tab.locator(".entry .byline")).to_contain_text(re.compile(r"ada proposes\s*web"))
    expect(tab.locator(".entry .margin")).to_contain_text("kept in Redis")
    click(tab, "Approve")
    expect_toast(tab, "Approved")
    assert states(world, [entry["id"]]) == ["confirmed"]
    click(tab, "Undo")
    expect_toast(tab, "Undone")
    assert states(world, [entry["id"]]) == ["pending"]


def test_an_update_keeps_work_in_progress_and_drops_the_hold_on_what_changed(world, open_tab):
    ada = world.agent()
    for key in ("reworded", "swapped", "ticked"):
        ada.remember(key=key, value=f"The {key} note.")
    tab = open_tab()
    click(tab.locator("#tabs"), re.compile("notes"), "link")
    tab.wait_for_url("**/notes")
    press(tab, "j", "x", "j", "x", "j", "e")
    tab.locator("textarea:focus").fill("Half written")
    tab.locator(".entry", has_text="swapped").focus()
    ada.remember(key="swapped", value="Something that nobody has read.")
    look_again(tab)
    expect(tab.locator("#picked")).to_have_text("1 selected")
    expect(tab.locator(".entry:focus-within")).to_have_count(0)
    expect(tab.locator("details[open] textarea")).to_have_value("Half written")
    press(tab, "a")
    assert states(world, ["reworded", "swapped", "ticked"]) == ["noted", "noted", "confirmed"]


def test_a_double_click_decides_one_entry_and_an_erasure_asks_first(world, open_tab):
    ada = world.agent()
    ids = [ada.propose(content=text)["id"] for text in ("First.", "Second.")]
    world.add("secret", "To be erased.")
    ada.redact_memory(key="secret")
    tab = open_tab()
    tab.locator(f"#{ids[0]} [data-key=a]").hover()
    for count in (1, 2):
        tab.mouse.down(click_count=count)
        tab.mouse.up(click_count=count)
        expect_toast(tab, "Approved")
    assert states(world, ids) == ["confirmed", "pending"]
    press(tab, "j", "a", "Enter")
    assert states(world, ["secret"]) == ["hidden"], "the question starts on Cancel"
    press(tab, "a", "Tab", "Enter")
    expect_toast(tab, "Erased for good")
    assert states(world, ["secret"]) == ["redacted"]


def test_a_memory_from_writing_to_erasure(world, open_tab):
    world.add("other", "Lunch is at noon.")
    tab = open_tab("/memories/new")
    tab.get_by_label("Text").fill("Deploys go out on Tuesdays.")
    tab.locator("[name=key]").fill("other")
    click(tab, "Save")
    expect_toast(tab, "is taken")
    tab.locator("[name=key]").fill("deploys")
    click(tab, "Save")
    click(tab, "Edit", "link")
    tab.get_by_label("Text").fill("Deploys go out on Fridays.")
    click(tab, "Save")
    expect(tab.locator(".timeline ins")).to_have_text("Fridays")
    click(tab, "Restore version 1")
    expect(tab.locator(".reading")).to_have_text("Deploys go out on Tuesdays.")

    press(tab, "/")
    expect(tab.locator(".row")).to_have_count(2)
    tab.keyboard.type("when do deploys go ou")
    expect(tab.locator(".row .name")).to_have_text(["deploys"])
    press(tab, "ArrowDown", "Enter")
    click(tab, "Move to the trash")
    click(tab, "Trash", "link")
    click(tab, "Restore deploys")
    expect(tab.get_by_role("heading", name="The trash is empty")).to_be_visible()
    tab.goto(f"{world.server.url}/memories/{stored(world, 'deploys').memory.id}")
    click(tab, "Erase for good")
    click(tab.locator("#question"), "Erase for good")
    expect(tab.locator(".reading")).to_contain_text("was erased")
    assert "Tuesdays" not in tab.content()


def test_an_edit_changes_only_the_fields_that_were_touched(world, open_tab):
    text, title, tags = "\n  one\r\ntwo\rthree\u202e\n", "two\nlines ", ['a, "b"', "c\nd"]
    memory = world.add("k", text, title=title, tags=tags)
    tab = open_tab(f"/memories/{memory.id}/edit")
    tab.get_by_role("combobox").select_option("archive")
    click(tab, "Save")
    expect_toast(tab, "Saved")
    after = stored(world, "k")
    assert (after.value, after.memory.title, after.memory.tags, after.memory.vault) == (text, title, tags, "archive")


def test_import_with_a_preview_and_export(world, open_tab):
    tab = open_tab("/import")
    row = json.dumps({"key": "k", "value": "From a file."}).encode()
    tab.locator("[type=file]").set_input_files({"name": "a.jsonl", "mimeType": "text/plain", "buffer": row})
    click(tab, "Preview")
    expect(tab.locator("#report")).to_contain_text("Nothing was changed")
    click(tab, "Import")
    expect(tab.locator("#report")).to_contain_text("is imported")
    with tab.expect_download() as download:
        click(tab, "Download everything")
    assert b"From a file." in download.value.path().read_bytes()


def test_the_board_and_fleets(world, open_tab):
    ada = world.agent()
    tab = open_tab("/board")
    tab.get_by_label("Message", exact=True).fill("Leave the schema alone.")
    ada.say(summary="On it.", stage="start", task_id="migrate")
    look_again(tab)
    click(tab, "Release migrate")
    expect_toast(tab, "Released")
    click(tab, "Post")
    expect(tab.locator(".message .text")).to_have_text(["Leave the schema alone.", "On it."])
    expect(tab.get_by_label("Message", exact=True)).to_be_empty()
    assert board.read(world.app, world.human, limit=1).messages[0].author == "human"
    world.agent("bea").say(summary="Mine now.", stage="start", task_id="migrate")

    click(tab, "Fleets", "link")
    tab.get_by_label("Name of a new fleet").fill("crew")
    click(tab, "Create fleet")
    expect_toast(tab, "Created")
    click(tab, "Add")
    expect_toast(tab, "ada is in")
    tab.get_by_role("switch").click()
    expect(tab.get_by_role("switch")).to_be_checked()
    (roll,) = fleets.listing(world.app, world.human)
    assert [(member.name, member.is_default) for member in roll.members] == [("ada", True)]


def test_governing_an_agent_and_undoing_its_work(world, browser):
    ada = world.agent()
    world.add("kept", "Confirmed.")
    ada.remember(key="junk", value="Wrong.")
    ada.forget(key="kept")
    with browser.new_context(timezone_id="Asia/Tokyo") as context:
        tab = context.new_page()
        tab.goto(f"{sign_in_link(world)}&next=/agents")
        card = tab.get_by_role("region", name="ada")
        click(card, "Review")
        expect_toast(tab, "needs your approval")
        expect(card.get_by_role("button", name="Review")).to_be_focused()
        click(card, "private", "switch")
        click(tab.locator("#question"), "Yes")
        expect_toast(tab, "now sees")
        caller = access.agent(world.app, world.account_id, "ada")
        assert (caller.policy, caller.grants) == ("review", {"private"})

        tab.get_by_label("Agent name").fill("ada")
        click(tab, "Create key")
        secret = tab.locator(".command code", has_text="alv_").inner_text()
        assert keys.authenticate(world.app, secret, world.server.url)[1].name == "ada"
        click(tab, "Done", "link")
        click(card, "Revoke key")
        click(tab.locator("#question"), "Revoke key")
        expect_toast(tab, "Revoked")
        assert not keys.list_credentials(world.app, world.human)

        click(card, "Undo its work…", "link")
        tab.get_by_label("Since this time").fill("2020-01-01T09:00")
        click(tab, "Preview")
        tab.wait_for_url(re.compile("since=2020-01-01T00%3A00"))
        expect(tab.locator(".row .name")).to_have_text(["kept", "junk"])
        click(tab, "Undo these changes")
        expect_toast(tab, "2 memories")
        assert states(world, ["kept", "junk"]) == ["confirmed", "forgotten"]

        click(tab, "Agents", "link")
        click(card, "Revoke agent")
        click(tab.locator("#question"), "Revoke agent")
        expect_toast(tab, "Revoked ada")
        assert "revoked" in ada.fails("ping")


def test_a_server_on_another_port_never_receives_the_session(world, open_tab):
    tab, received = open_tab(), []

    def development_server(_):
        async def answer(scope, receive, send):
            if scope["type"] == "http":
                received.append(str(scope["headers"]))
                await HTMLResponse("Hello")(scope, receive, send)

        return answer

    other = world.keep(ThreadServer(world.app, wrap=development_server))
    (session,) = (each["value"] for each in tab.context.cookies() if "session" in each["name"])
    own_path = urlsplit(tab.url).path
    tab.evaluate("url => location.assign(url)", other.url)
    tab.wait_for_url(f"{other.url}/")
    tab.goto(f"{other.url}/s/")
    assert received and not [each for each in received if session in each or own_path in each]

    tab.goto(f"{world.server.url}/agents")
    assert urlsplit(tab.url).path == f"{own_path}agents"
    click(tab, "Sign out")
    expect(tab.get_by_role("heading", name="Sign in")).to_be_visible()
    assert session not in [each["value"] for each in tab.context.cookies()]
    tab.goto(f"{world.server.url}/agents")
    expect(tab.get_by_role("heading", name="Sign in")).to_be_visible()


def test_the_inbox_works_without_scripts(world, browser):
    entry = world.agent().propose(content="A fact.")
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(sign_in_link(world))
        tab.get_by_role("checkbox").check()
        click(tab, "Approve selected")
        expect(tab.locator("#outcome")).to_contain_text("Approved")
    assert states(world, [entry["id"]]) == ["confirmed"]


@pytest.mark.skipif(os.name == "nt", reason="it stands in for the browser with echo")
def test_alveary_ui_opens_a_browser_signed_in_and_the_page_says_when_it_has_stopped(world, page):
    world.agent().propose(content="Waiting.")
    command, environment = [*ALVEARY, "ui", "--port", "0"], os.environ | {"BROWSER": "echo opened %s"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as ui:
        try:
            link = next(line for line in ui.stdout if line.startswith("opened")).split()[1]
            assert link.startswith("http://127.0.0.1:")
            page.goto(link)
            expect(page.locator(".entry .text")).to_have_text("Waiting.")
        finally:
            ui.send_signal(signal.SIGINT)
    assert ui.returncode == 0
    expect(page.locator("#trouble")).to_contain_text("does not answer")


def test_alveary_ui_gives_an_agent_no_link(world):
    done = world.cli("ui", "--no-browser", "--port", "0", env={"CLAUDECODE": "1"}, check=False)
    assert done.returncode == 1 and "Only the human" in done.stderr and not done.stdout
