"""The log of acknowledged calls, the calls that fill it, and the check of a store against it."""

import random
from collections import Counter

from sqlalchemy import select

from alveary.store.tables import memories, versions
from alveary.store.together import tables as together_tables
from tests.support.soundness import assert_sound

TOPICS = ("the deploy script", "invoices in March", "a flaky browser test", "the staging database", "travel to Osaka")
KEYS = 40


class Journal:
    """Every write carries a mark of its own. A line is one system call, so it outlives the process that wrote it."""

    def __init__(self, path):
        self.path = path
        path.touch()

    def note(self, stage, kind, mark):
        with self.path.open("ab", buffering=0) as file:
            file.write(f"{stage} {kind} {mark}\n".encode())

    def marks(self, stage, kind=None):
        lines = (line.split() for line in self.path.read_text().splitlines())
        return [line[2] for line in lines if len(line) == 3 and line[0] == stage and kind in (None, line[1])]

    def check(self, app, acknowledged=None):
        """All that was acknowledged is there once, and anything else was at least asked for."""
        with app.store.read() as tx:
            stored = stored_marks(tx)
            assert_sound(tx)
        for kind, marks in stored.items():
            done = acknowledged[kind] if acknowledged else self.marks("done", kind)
            assert not set(done) - set(marks), f"lost: {kind}"
            assert not [mark for mark, times in Counter(marks).items() if times > 1], f"applied twice: {kind}"
            assert set(marks) <= set(self.marks("begun", kind)), f"never asked for: {kind}"

    def so_far(self):
        """For checking a copy that is taken after this moment."""
        return {kind: self.marks("done", kind) for kind in WRITES}


class Workload:
    """Mixed calls through any client. Failed writes are left in the journal as begun."""

    def __init__(self, client, journal, name):
        self.client, self.journal, self.name = client, journal, name
        self.random = random.Random(name)
        self.count = 0

    def write(self):
        self.count += 1
        (kind,) = self.random.choices(list(WRITES), [6, 1, 1, 1, 1])
        self.send(kind, f"{self.name}-{self.count}")

    def send(self, kind, mark):
        self.journal.note("begun", kind, mark)
        WRITES[kind](self.client, mark, random.Random(mark))
        self.journal.note("done", kind, mark)

    def retry(self):
        """Repeat the calls that got no answer and have an idempotency key, as their client would."""
        for kind in ("propose", "checkpoint"):
            for mark in set(self.journal.marks("begun", kind)) - set(self.journal.marks("done", kind)):
                self.send(kind, mark)

    def read(self):
        topic = self.random.choice(TOPICS)
        tool, arguments = self.random.choice(
            [
                ("search_memories", {"query": f"{topic} {self.random.randrange(10**6)}"}),
                ("search_memories", {"query": topic, "filter_tags": ["load"]}),
                ("pack_context", {"topic": topic}),
                ("get_context", {}),
                ("list_memories", {"limit": 20}),
                ("board", {}),
                ("resume_session", {}),
            ]
        )
        getattr(self.client, tool)(**arguments)


def _remember(client, mark, chance):
    # One in twenty is long enough to be embedded after its write.
    text = f"is about {chance.choice(TOPICS)}. " * (300 if chance.random() < 0.05 else 1)
    client.remember(key=f"note-{chance.randrange(KEYS)}", value=f"{mark} {text}", tags=["load"])


def _forget(client, mark, chance):
    client.remember(key=f"gone-{mark}", value=f"{mark} will be forgotten")
    client.forget(key=f"gone-{mark}")


WRITES = {
    "remember": _remember,
    "forget": _forget,
    "propose": lambda client, mark, chance: client.propose(content=f"{mark} is proposed", client_id=mark),
    "say": lambda client, mark, chance: client.say(summary=mark),
    "checkpoint": lambda client, mark, chance: client.leave_hive_note(
        capsule={"version": "1", "goal": mark}, idempotency_key=mark
    ),
}


def stored_marks(tx):
    texts = select(versions.c.value).join_from(versions, memories)
    found = {
        "remember": tx.scalars(texts.where(memories.c.key.like("note-%"), memories.c.state == "noted")).all(),
        "forget": tx.scalars(texts.where(memories.c.key.like("gone-%"), memories.c.state == "forgotten")).all(),
        "propose": tx.scalars(texts.where(memories.c.state == "pending")).all(),
        "say": tx.scalars(select(together_tables.messages.c.summary)).all(),
        "checkpoint": [body["goal"] for body in tx.scalars(select(together_tables.capsules.c.body))],
    }
    return {kind: [text.split()[0] for text in texts] for kind, texts in found.items()}
