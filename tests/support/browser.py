"""A real Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

AXE = Path(__file__).parents[1] / "node" / "node_modules" / "axe-core" / "axe.min.js"

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@contextmanager
def chromium():
    """While this is open, Playwright's event loop runs in the thread, so `asyncio.run` cannot."""
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if program is None:
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=program, args=[_ONLY_LOOPBACK, "--disable-quic", "--disable-gpu"]
        )
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A tab with no cookies. A script error in it fails the test."""
    context = browser.new_context()
    tab = context.new_page()
    faults = []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    yield tab
    context.close()
    assert not faults


def accessibility_findings(tab):
    """Every rule of axe-core that the page breaks, at any level of impact."""
    if not AXE.is_file():
        pytest.skip("axe-core is not installed: run `npm install` in tests/node")
    if not tab.evaluate("'axe' in window"):
        tab.evaluate(AXE.read_text("utf-8"))
    violations = tab.evaluate("axe.run({resultTypes: ['violations']}).then(result => result.violations)")
    return [(each["id"], each["impact"], [node["html"][:200] for node in each["nodes"][:3]]) for each in violations]
