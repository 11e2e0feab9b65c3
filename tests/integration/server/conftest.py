import pytest
from argon2 import PasswordHasher

from alveary import clock
from alveary.services.auth import accounts


@pytest.fixture
def quick_hashes(monkeypatch):
    monkeypatch.setattr(accounts, "_HASHER", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))


@pytest.fixture
def skip_ahead(monkeypatch):
    def skip(interval):
        earlier = clock.now
        monkeypatch.setattr(clock, "now", lambda: earlier() + interval)

    return skip
