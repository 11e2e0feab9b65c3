"""A fresh store, with its human and as many agents as a test needs."""

import os
import subprocess
from functools import cached_property
from pathlib import Path

import pytest

from alveary.services import access, review, writing
from alveary.services.app import App
from tests.support.direct import DirectClient
from tests.support.http import HttpClient, RestClient, ThreadServer
from tests.support.stdio import ALVEARY, StdioClient

SHARED = Path(__file__).parents[3] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the evaluation data in ../shared is not here")

DOORS = {"direct": DirectClient, "stdio": StdioClient, "http": HttpClient, "rest": RestClient}


class World:
    def __init__(self, scratch, door="direct"):
        self.scratch = scratch
        self.home = Path(os.environ["ALVEARY_HOME"])
        self.door = door
        self._opened = []

    @cached_property
    def app(self):
        return self.keep(App())

    @cached_property
    def server(self):
        return self.keep(ThreadServer(self.app))

    @cached_property
    def account_id(self):
        return access.find_account(self.app).id

    @property
    def human(self):
        return access.human(self.app, self.account_id)

    def keep(self, closable):
        """Close it when the test ends."""
        self._opened.append(closable)
        return closable

    def agent(self, name="ada", folder=None, *, door=None, **options):
        return self.keep(DOORS[door or self.door](self, name, folder, **options))

    def add(self, key, value, **fields):
        """A confirmed memory, written by the human."""
        return writing.remember(self.app, self.human, writing.Write(key, value, **fields)).memory

    def inbox(self):
        return review.inbox(self.app, self.human, review.WAITING, limit=500)

    def approve(self, *refs, **options):
        return review.approve(self.app, self.human, refs, **options)

    def reject(self, *refs):
        return review.reject(self.app, self.human, refs)

    def repository(self, name):
        """A real git repository with a remote of its own."""
        folder = self.scratch / name
        for command in (
            ["init", "-q", "-b", "main", folder],
            ["-C", folder, "remote", "add", "origin", f"git@example.com:team/{name}.git"],
        ):
            subprocess.run(["git", *command], check=True)
        return folder

    def cli(self, *arguments, check=True, env=None, stdin=None):
        """`alveary` as a real process."""
        done = subprocess.run(
            [*ALVEARY, *map(str, arguments)],
            cwd=self.scratch,
            env=os.environ | (env or {}),
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def close(self):
        for each in reversed(self._opened):
            each.close()
