"""Time every page, served by a real `alveary ui` from a store of 100,000 memories with 1,000 pending."""

import argparse
import statistics
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2
from sqlalchemy import update

from alveary import clock, web
from alveary.project import Workspace
from alveary.services import access, reading, review
from alveary.services.app import App
from alveary.services.auth import consent, keys
from alveary.services.together import fleets
from alveary.settings import Settings
from alveary.store.tables import activity, memories
from alveary.tools import catalogue
from alveary.tools.definition import Call
from benchmarks import bulk
from benchmarks.datasets import short_texts
from benchmarks.folders import Folders
from benchmarks.processes import wait_until_idle
from benchmarks.report import Table, duration, verdict
from benchmarks.speed.timing import timed
from benchmarks.stores import copy_of, sized_store
from benchmarks.systems.product import ALVEARY, PROGRAM, store_folder

MEMORIES, PENDING = 100_000, 1_000
TARGET = 0.1
_AGENTS = ("claude-code", "codex", "cursor", "gemini")
_REQUESTS = 21
_NOT_PAGES = {"/enter", "/static/{name}", "/memories/{id}/file"}


def run(folders: Folders, options: argparse.Namespace) -> None:
    table = Table("pages", ["Page", "Median", f"Slowest of {_REQUESTS}", f"Under {duration(TARGET)}"])
    with copy_of(sized_store(folders, MEMORIES)) as home:
        with App(Settings(store_folder(home))) as app:
            _hand_to_agents(app)
            _work(app, short_texts(folders.data))
            pages = _pages(app)
            _require_every_page(app, pages.values())
        with _signed_in(home) as browser, httpx2.Client(base_url=browser.base_url, trust_env=False) as stranger:
            for name, path in pages.items():
                times = _times(stranger if path == "/login" else browser, path)
                table.add(name, duration(statistics.median(times)), duration(max(times)), verdict(max(times) < TARGET))
    table.publish(write=options.write)


def _project(agent: str) -> str:
    return f"example.com/team/{agent}-work"


def _hand_to_agents(app: App) -> None:
    """The store is all the human's. Four in five memories become agents' notes, in projects."""
    with app.store.write(access.find_account(app).id) as tx:
        for place, agent in enumerate(_AGENTS, 1):
            noted = {"state": "noted", "confirmed_at": None, "author": agent, "project": _project(agent)}
            tx.execute(update(memories).where(memories.c.pk % 5 == place).values(noted))
            tx.execute(update(activity).where(activity.c.memory_pk % 5 == place).values(actor=agent, action="stored"))


def _work(app: App, texts: list[str]) -> None:
    """Through the tools: the pending facts and edits, a history, a trash, a busy board and capsules."""
    account_id = access.find_account(app).id
    callers = [access.agent(app, account_id, name, workspace=Workspace(_project(name))) for name in _AGENTS]

    def call(turn: int, tool: str, **arguments: object) -> None:
        caller = callers[turn % len(callers)]
        catalogue.run(Call(app, caller, catalogue.offered(caller.scopes, core=False)), tool, arguments)

    human = access.human(app, account_id)
    fleets.ensure_default(app, human, _AGENTS)
    confirmed = reading.page(app, human, reading.Selection(("confirmed",)), limit=PENDING)
    for turn, memory in enumerate(confirmed):
        if turn % 3:
            call(turn, "propose", content=f"{texts[turn]} ({turn})")
        else:
            call(turn, "remember", key=memory.key, value=f"{memory.opening} {texts[turn]}")
    for turn in range(60):
        call(0, "remember", key="revised", value=" ".join(texts[turn : turn + 5]))
        call(turn, "remember", key=f"scratch-{turn}", value=texts[turn])
        call(turn, "forget", key=f"scratch-{turn}")
        call(turn, "say", summary=texts[turn], stage="start", task_id=f"task-{turn % 12}")
        call(turn, "leave_hive_note", capsule={"version": "1", "goal": texts[turn], "next": texts[turn + 1]})
    for name in _AGENTS:
        keys.create(app, human, name)
    if (waiting := reading.count(app, human, review.WAITING)) != PENDING:
        raise SystemExit(f"{waiting} entries are pending, not {PENDING}.")


def _pages(app: App) -> dict[str, str]:
    human = access.human(app, access.find_account(app).id)
    fact = next(item for item in review.inbox(app, human, review.WAITING, limit=5) if item.kind == "fact").entry.id
    revised = reading.recall(app, human, "revised").memory.id
    terms = consent.Terms("c", "A client", "https://example.com/back", True, [], None, "a" * 43, "", "")
    return {
        "Inbox": "/",
        "Inbox: agents' notes": "/notes",
        "Inbox: one card's similar memories": f"/inbox/{fact}/similar",
        "Inbox: one entry": f"/inbox/{fact}",
        "Memories": "/memories",
        "Memories: a search": "/memories?q=when+did+she+start+painting",
        "Memories: half a word that nothing holds": f"/memories?q=zqx&tag={bulk.COMMON_TAG}",
        "Memories: a filtered search": f"/memories?q=painting&author=codex&state=noted&tag={bulk.COMMON_TAG}",
        "Memories: by tag": f"/memories?tag={bulk.RARE_TAG}",
        "Memories: by project": f"/memories?project={_project('codex')}",
        "Memories: an empty vault": "/memories?vault=archive",
        "Memories: an author with none": "/memories?author=nobody",
        "Memories: filters that exclude each other": f"/memories?state=noted&author=codex&project={_project('cursor')}",
        "Memories: a common tag in an empty vault": f"/memories?tag={bulk.COMMON_TAG}&vault=archive",
        "A memory with its history": f"/memories/{revised}",
        "An earlier version": f"/memories/{revised}/versions/1",
        "Edit": f"/memories/{revised}/edit",
        "New memory": "/memories/new",
        "Trash": "/trash",
        "Import and export": "/import",
        "Board": "/board",
        "Capsules": "/capsules",
        "Fleets": "/fleets",
        "Agents": "/agents",
        "Activity": "/activity",
        "Activity of one agent": "/activity?actor=codex",
        "Preview of undoing an agent's 265 writes": f"/agents/codex/undo?since={clock.iso(clock.now() - clock.HOUR)}",
        "Consent": f"/consent?request={consent.ask(app, terms, 'benchmark')}",
        "Sign in": "/login",
    }


def _require_every_page(app: App, paths: Iterable[str]) -> None:
    asked = [path.partition("?")[0] for path in paths]
    for endpoint in web.ENDPOINTS:
        is_page = endpoint.method == "GET" and endpoint.path not in _NOT_PAGES
        if is_page and not any(map(endpoint.route(app, "").path_regex.match, asked)):
            raise SystemExit(f"The page {endpoint.path} is not timed.")


@contextmanager
def _signed_in(home: Path) -> Iterator[httpx2.Client]:
    command = [PROGRAM, "ui", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, env=ALVEARY.environment(home), stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(line for line in server.stdout or () if "/enter?" in line).split()[-1]
            wait_until_idle(server.pid)
            with httpx2.Client(base_url=link.partition("/enter")[0], trust_env=False, timeout=60) as browser:
                browser.get(link)
                yield browser
        finally:
            server.terminate()


def _times(client: httpx2.Client, path: str) -> list[float]:
    """The first request counts too, though it compiles templates and queries."""
    return [timed(lambda: client.get(path).raise_for_status()) for _ in range(_REQUESTS)]
