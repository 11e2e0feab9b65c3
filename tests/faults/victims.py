"""Processes to kill. They fork from one that has imported everything and loaded the model, so each costs little."""

import multiprocessing
import os
import signal
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from alveary.services import access
from alveary.services.app import App
from alveary.services.transfer import importing
from alveary.store import migrations, schema
from alveary.store.database import Store
from tests.faults.journal import Workload
from tests.support.direct import DirectClient

REAL_VERSION = schema.VERSION

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.faults.preloaded"])


class Victim:
    """`work(ready, *arguments)` calls `ready` when it starts on what a kill should interrupt."""

    def __init__(self, work, *arguments):
        self._ready, theirs = _forks.Pipe(duplex=False)
        self.process = _forks.Process(target=_run, args=(work, theirs, arguments), daemon=True)
        self.process.start()
        theirs.close()

    def wait_until_ready(self):
        with self._ready:
            self._ready.recv()
        return self

    def kill(self, after=0.0):
        """False if its work was done by then."""
        time.sleep(after)
        self.process.kill()
        return self.outcome() == -signal.SIGKILL

    def outcome(self):
        self.process.join()
        assert self.process.exitcode in (0, -signal.SIGKILL), "it failed by itself"
        return self.process.exitcode


def _run(work, pipe, arguments):
    work(lambda: pipe.send(None), *arguments)
    os._exit(0)


def write(ready, settings, journal, name):
    app = App(settings)
    client = DirectClient(SimpleNamespace(app=app, account_id=access.find_account(app).id), "ada")
    workload = Workload(client, journal, name)
    workload.write()
    ready()
    while True:
        workload.write()


def import_file(ready, settings, path):
    app = App(settings)
    human = access.human(app, access.find_account(app).id)
    ready()
    importing.import_paths(app, human, [path], importing.Options())


def open_store(ready, settings, later=False):
    with later_program() if later else nullcontext():
        ready()
        Store(settings).close()


@contextmanager
def later_program():
    """An Alveary that knows one more format."""
    folders = [*migrations.FOLDERS, Path(__file__).parent / "later_revision"]
    with mock.patch.object(schema, "VERSION", "9000"), mock.patch.object(migrations, "FOLDERS", folders):
        yield
