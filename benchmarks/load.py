"""200 agents in 50 accounts through two replicas on PostgreSQL, and search in a large account beside a smaller one."""

import argparse
import asyncio
import itertools
import random
import re
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from alveary.caller import HUMAN, Caller
from alveary.services import access
from alveary.services.app import App
from alveary.services.auth import accounts, keys
from alveary.settings import Settings
from alveary.store.postgres.graphs import Graph, Graphs
from benchmarks import bulk, postgres
from benchmarks.client import CallFailed
from benchmarks.datasets import short_questions, short_texts
from benchmarks.folders import Folders
from benchmarks.http_client import Connection, Replica, replica
from benchmarks.processes import cpu_seconds, resident_mib
from benchmarks.report import duration, verdict
from benchmarks.speed.timing import Targets, in_turns, timed

ACCOUNTS, AGENTS_EACH, MEMORIES_EACH = 50, 4, 1_000
MIX = ("search_memories", "recall", "search_memories", "get_context", "remember")
EMBEDDINGS_A_CALL = 3 / 5
SMALL, LARGE = 10_000, 100_000
_ROUNDS = 3
_MEMORY_ID = re.compile(rb"m_[a-z2-7]{12}")
_OWNER = re.compile(rb"\(account (\d+)\)")

Times = dict[str, list[float]]


class Agent:
    """One call after another with no pause, to each replica in turn. All accounts use the same keys and texts."""

    def __init__(self, account_id: int, name: str, key: str, replicas: list[Replica], data: "Texts") -> None:
        self.account_id, self.name, self.data = account_id, name, data
        self.connections = [Connection(each.port, key) for each in replicas]
        self.errors: list[str] = []
        self.seen_ids: set[bytes] = set()
        self.seen_owners: set[bytes] = set()
        self._random = random.Random(f"{account_id} {name}")
        self._turn = self._random.randrange(10)
        self._last_key = bulk.key_of(0)

    async def ping(self) -> str:
        return await self._call("ping")

    async def work(self) -> str:
        tool = MIX[self._turn % len(MIX)]
        if tool == "search_memories":
            return await self._call(tool, query=self._random.choice(self.data.questions))
        if tool == "remember":
            self._last_key = f"{self.name}/{self._random.randrange(20)}"
            value = f"{random.choice(self.data.texts)} (account {self.account_id})"
            return await self._call(tool, key=self._last_key, value=value, tags=["load"])
        return await self._call(tool, **({"key": self._last_key} if tool == "recall" else {}))

    async def _call(self, tool: str, **arguments: object) -> str:
        self._turn += 1
        try:
            reply = await self.connections[self._turn % len(self.connections)].call(tool, **arguments)
        except CallFailed as error:
            self.errors.append(str(error))
        else:
            self.seen_ids.update(_MEMORY_ID.findall(reply))
            self.seen_owners.update(_OWNER.findall(reply))
        return tool


class Texts:
    def __init__(self, data: Path) -> None:
        self.texts, self.questions = short_texts(data), short_questions(data, 600)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    postgres.add_arguments(parser)
    parser.add_argument("--seconds", type=float, default=30, help="how long the agents work (default: 30)")
    parser.add_argument("--part", action="append", choices=("crowd", "growth"), help="only this part")


def run(folders: Folders, options: argparse.Namespace) -> None:
    server, data = postgres.server_url(options), Texts(folders.data)
    if "crowd" in (options.part or ["crowd"]):
        url = postgres.cached_database(server, "crowd", partial(_fill, folders, [MEMORIES_EACH] * ACCOUNTS))
        with App(Settings(Path(), url)) as app, replica(url) as one, replica(url) as other:
            asyncio.run(_crowd(app, [one, other], data, options.seconds)).publish(write=options.write)
    if "growth" in (options.part or ["growth"]):
        url = postgres.cached_database(server, "growth", partial(_fill, folders, [SMALL, LARGE]))
        with App(Settings(Path(), url)) as app, replica(url) as one, asyncio.Runner() as runner:
            _growth(app, one, runner, data.questions[:150]).publish(write=options.write)


def _fill(folders: Folders, sizes: list[int], app: App) -> None:
    for number, size in enumerate(sizes):
        account = accounts.create(app, Caller(0, HUMAN), f"team-{number}")
        bulk.fill(app, account.id, size, folders.data)
        model = app.index.loaded_model()
        # What the account's first search would set off.
        if size == LARGE and model.embedder:
            Graphs(str(app.settings.database_url)).build(Graph(account.id, model.tag, model.embedder.width))


def _key(app: App, account: int, agent: str) -> tuple[int, str]:
    account_id = access.find_account(app, f"team-{account}").id
    return account_id, keys.create(app, access.human(app, account_id), agent)[1]


async def _crowd(app: App, replicas: list[Replica], data: Texts, seconds: float) -> Targets:
    agents = []
    for account, number in itertools.product(range(ACCOUNTS), range(AGENTS_EACH)):
        account_id, key = _key(app, account, f"agent-{number}")
        agents.append(Agent(account_id, f"agent-{number}", key, replicas, data))
    await _drive([agent.work for agent in agents], 5)
    times: Times = defaultdict(list)
    pings, embeddings, elapsed, busy = [], [], 0.0, 0.0
    # In turns, so that a slow spell of the machine falls on all three.
    for _ in range(_ROUNDS):
        pinged, spent = await _drive([agent.ping for agent in agents], 3)
        pings.append(len(pinged["ping"]) / spent)
        embeddings.append(_embedding_rate(app, data))
        busy -= sum(cpu_seconds(each.pid) for each in replicas)
        worked, spent = await _drive([agent.work for agent in agents], seconds / _ROUNDS)
        busy += sum(cpu_seconds(each.pid) for each in replicas)
        elapsed += spent
        for tool, taken in worked.items():
            times[tool] += taken
    for agent in agents:
        for connection in agent.connections:
            connection.close()

    table, every = Targets("load"), list(itertools.chain(*times.values()))
    rate, allowed = len(every) / elapsed, 1 / (1 / median(pings) + EMBEDDINGS_A_CALL / median(embeddings))
    table.note("`ping`", f"{median(pings):,.0f} a second")
    table.note("The bare model, on every core", f"{median(embeddings):,.0f} texts a second")
    against = f"{rate / allowed:.2f} × the {allowed:,.0f} that those allow"
    table.add("Mixed calls", f"{rate:,.0f} a second", against, "at least 0.5 ×", verdict(rate >= allowed / 2))
    for name, taken in {"all calls": every, **{f"`{tool}`": times[tool] for tool in sorted(times)}}.items():
        table.note(f"p50 and p99, {name}", f"{duration(median(taken))}; {duration(quantiles(taken, n=100)[-1])}")
    table.note("A replica's CPU time for a call", duration(busy / len(every)))
    table.note("A replica's memory", f"{max(resident_mib(each.pid) for each in replicas):,.0f} MiB")
    _judge(table, app, agents, len(every))
    return table


async def _drive(calls: list[Callable[[], Awaitable[str]]], seconds: float) -> tuple[Times, float]:
    times: Times = defaultdict(list)
    started = time.perf_counter()

    async def repeat(call: Callable[[], Awaitable[str]]) -> None:
        while (sent := time.perf_counter()) < started + seconds:
            tool = await call()
            times[tool].append(time.perf_counter() - sent)

    await asyncio.gather(*map(repeat, calls))
    return times, time.perf_counter() - started


def _embedding_rate(app: App, data: Texts) -> float:
    """Of the texts that the mix embeds: two questions to one memory."""
    embedder = app.index.loaded_model().embedder
    assert embedder
    texts = data.questions + random.Random(0).sample(data.texts, len(data.questions) // 2)
    return len(texts) / timed(lambda: embedder.embed_all(texts))


def _judge(table: Targets, app: App, agents: list[Agent], calls: int) -> None:
    owners = dict(postgres.query(str(app.settings.database_url), "SELECT id, account_id FROM memories"))
    seen = [(agent, owners.get(id_.decode())) for agent in agents for id_ in agent.seen_ids]
    seen += [(agent, int(owner)) for agent in agents for owner in agent.seen_owners]
    foreign = sum(owner != agent.account_id for agent, owner in seen)
    errors = [error for agent in agents for error in agent.errors]
    table.add("Errors", f"{len(errors):,}", f"{calls:,} calls", "none", verdict(not errors))
    table.add("Reads of another account", f"{foreign:,}", f"{len(seen):,} checked", "none", verdict(not foreign))
    if errors:
        print(f"The first error: {errors[0]}")


def _growth(app: App, server: Replica, runner: asyncio.Runner, questions: list[str]) -> Targets:
    def search(connection: Connection, tags: list[str], query: str) -> float:
        return timed(lambda: runner.run(connection.call("search_memories", query=query, filter_tags=tags)))

    table = Targets("growth")
    small, large = (Connection(server.port, _key(app, account, "reader")[1]) for account in (0, 1))
    for name, tags in {"": [], ", a tag on 1%": [bulk.RARE_TAG], ", a tag on 50%": [bulk.COMMON_TAG]}.items():
        searches = {"small": partial(search, small, tags), "large": partial(search, large, tags)}
        in_turns(searches, questions[:20])
        times = {size: median(taken) for size, taken in in_turns(searches, questions).items()}
        table.note(f"Search at {SMALL:,}{name}", duration(times["small"]))
        table.at_most(f"Search at {LARGE:,}{name}", times["large"], 3, f"that at {SMALL:,}", times["small"])
    small.close()
    large.close()
    sizes = """SELECT pg_database_size(current_database()), pg_total_relation_size('passage_index'),
        (SELECT sum(pg_relation_size(oid)) FROM pg_class WHERE starts_with(relname, 'graph_'))"""
    ((whole, searched, graph),) = postgres.query(str(app.settings.database_url), sizes)
    table.note("Disk for a memory, without the graph", f"{(whole - graph) / (SMALL + LARGE):,.0f} bytes")
    table.note("Of that, what a search scans", f"{(searched - graph) / (SMALL + LARGE):,.0f} bytes")
    table.note("The graph, for a memory of a large account", f"{graph / LARGE:,.0f} bytes")
    return table
