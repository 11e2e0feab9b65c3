import pytest

from alveary import clock


@pytest.fixture
def skip_ahead(monkeypatch):
    def skip(interval):
        earlier = clock.now
        monkeypatch.setattr(clock, "now", lambda: earlier() + interval)

    return skip
