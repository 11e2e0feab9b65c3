"""Every page in Chromium: accessible in both themes and on a phone, and with stored text that stays text."""

import base64
import json
from urllib.parse import urlsplit

from alveary import web
from alveary.project import Workspace
from alveary.services import access, proposals, reading, writing
from alveary.services.auth import keys
from alveary.services.together import fleets
from tests.support import sample
from tests.support.browser import accessibility_findings
from tests.support.visitor import consent_path, sign_in_link

LOOKS = {
    "light desktop": {"color_scheme": "light", "viewport": {"width": 1280, "height": 800}},
    "dark phone": {"color_scheme": "dark", "viewport": {"width": 360, "height": 740}, "has_touch": True},
}
MARKUP = "\"'></textarea></title><img class=live src=x><script>alert(1)</script> **bold** [a](javascript:1) {{7*7}}"
OWN_PATHS = """[...document.querySelectorAll("*")].flatMap(each => [...each.attributes])
    .filter(({name, value}) => name !== "id" && value.startsWith("/")).map(({value}) => value)"""
_NOT_PAGES = {"/enter", "/login", "/static/{name}", "/memories/{id}/file", "/inbox/{id}/similar"}


def every_page(world, memory_name, **consent):
    """Generated from the routes, so that a new page cannot be left out."""
    memory = reading.show(world.app, world.human, memory_name).memory
    entry = next(item.entry for item in world.inbox() if item.kind == "fact")
    special = {"/consent": consent_path(world, **consent), "/inbox/{id}": f"/inbox/{entry.id}"}
    special["/agents/{name}/undo"] = "/agents/codex/undo?since=2020-01-01"
    routes = [endpoint.path for endpoint in web.ENDPOINTS if endpoint.method == "GET"]
    return [special.get(path) or path.format(id=memory.id, number=1) for path in routes if path not in _NOT_PAGES]


def fits_the_screen(tab):
    return tab.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")


def test_no_page_has_an_accessibility_finding(world, browser):
    with browser.new_context(base_url=world.server.url) as context:
        tab, complaints, findings = context.new_page(), [], {}
        tab.on("console", lambda message: complaints.append(message.text))
        emulator = context.new_cdp_session(tab)

        def check(name):
            """Each page is loaded once, and judged in every look."""
            for label, look in LOOKS.items():
                touch = look.get("has_touch", False)
                tab.set_viewport_size(look["viewport"])
                tab.emulate_media(color_scheme=look["color_scheme"])
                emulator.send("Emulation.setTouchEmulationEnabled", {"enabled": touch})
                assert tab.evaluate("matchMedia('(pointer: coarse)').matches") == touch
                findings[name, label] = accessibility_findings(tab) + ["too wide"] * (not fits_the_screen(tab))

        for name, path in {"login": "/login", "empty store": sign_in_link(world)}.items():
            tab.goto(path)
            check(name)
        home = tab.url.rstrip("/")
        sample.furnish(world)
        for path in every_page(world, "commit-style"):
            assert tab.goto(home + path).ok, path
            check(path)
        tab.goto(home)
        tab.locator(".entry", has_text="Sessions moved").scroll_into_view_if_needed()
        tab.locator(".margin a").wait_for()
        tab.locator(".entry [data-key=r]").first.click()
        tab.locator("#toast button").first.wait_for()
        tab.locator("[form=bulk]").first.check()
        tab.locator("summary").first.click()
        tab.evaluate("scrollTo(0, 0)")
        check("a toast, a selection and an editor")
        tab.evaluate("document.getElementById('shortcuts').showModal()")
        check("shortcuts")
    assert not {name: found for name, found in findings.items() if found}
    assert not complaints


def fill_every_field(world):
    app, human = world.app, world.human
    ada = world.agent("codex")
    world.add(MARKUP, MARKUP, title=MARKUP, tags=[MARKUP])
    world.add(MARKUP, MARKUP + " 2", title=MARKUP + " 2", tags=[MARKUP + " 2"])
    for name in ("erased", "forgotten", "superseded"):
        world.add(name + MARKUP, name + MARKUP)
    ada.propose(content=MARKUP + " 3", title=MARKUP, tags=[MARKUP], supersedes="superseded" + MARKUP)
    ada.remember(key=MARKUP, value=MARKUP + " 4", tags=[MARKUP + " 4"])
    ada.redact_memory(key="erased" + MARKUP, reason=MARKUP)
    ada.forget(key="forgotten" + MARKUP)
    ada.remember_blob(key="blob" + MARKUP, data=base64.b64encode(b"<p>").decode(), content_type="text/html;" + MARKUP)
    placed = access.agent(app, world.account_id, "codex", workspace=Workspace(MARKUP, MARKUP, MARKUP))
    writing.remember(app, placed, writing.Write("note" + MARKUP, "W" * 500 + MARKUP))
    proposals.propose(app, placed, proposals.Proposal(MARKUP + " 5"))
    ada.say(summary=MARKUP, to=MARKUP, stage="start", task_id=MARKUP, refs=[MARKUP])
    fields = dict.fromkeys(("goal", "done", "next", "blockers", "refuted", "do_not", "handoff_to"), MARKUP)
    ada.leave_hive_note(capsule={"version": "1", "receipts": [MARKUP], **fields})
    fleets.add_members(app, human, fleets.create(app, human, MARKUP).id, ["codex"])
    keys.create(app, human, "codex", label=MARKUP[:100])


def test_markup_in_any_stored_field_stays_text(world, browser):
    fill_every_field(world)
    # With the content security policy off, only the escaping stands between the text and the page.
    with browser.new_context(base_url=world.server.url, bypass_csp=True, **LOOKS["dark phone"]) as context:
        tab, hosts = context.new_page(), set()
        tab.on("request", lambda request: hosts.add(request.url.split("/")[2]))

        def check(where):
            assert not tab.locator(".live, body script, strong, [href^=javascript]").count(), where
            shown = tab.locator("main").evaluate("main => main.textContent")
            assert "<img class=live src=x>" in shown or where in ("/memories/new", "/import"), where
            assert fits_the_screen(tab), where
            paths = tab.evaluate(OWN_PATHS)
            assert [path for path in paths if not path.startswith(("/static/", urlsplit(home).path))] == [], where

        home = tab.goto(sign_in_link(world)).url.rstrip("/")
        queries = [f"/memories?q=bold+{MARKUP}", f"/activity?actor={MARKUP}", f"/memories?author={MARKUP}&tag={MARKUP}"]
        for path in [*every_page(world, MARKUP, client_name=MARKUP), *queries]:
            assert tab.goto(home + path).ok, path
            check(path)
        tab.goto(f"{home}/import")
        upload = {"name": MARKUP + ".jsonl", "mimeType": "text/plain"}
        tab.locator("[type=file]").set_input_files(
            upload | {"buffer": json.dumps({"key": MARKUP, "value": "x"}).encode()}
        )
        tab.get_by_role("button", name="Preview").click()
        tab.locator(".remarks").wait_for()
        check("the import's report")
        tab.goto(home)
        tab.locator(".entry.fact").last.scroll_into_view_if_needed()
        tab.locator(".margin a").first.wait_for()
        tab.locator(".entry.edit [data-key=r]").click()
        tab.locator("#toast", has_text="<img class=live").wait_for()
        check("similar memories and a toast")
    assert hosts == {world.server.url.split("/")[2]}
