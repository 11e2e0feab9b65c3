import pytest

from tests.faults.journal import Journal


@pytest.fixture
def long(request):
    return request.config.getoption("--long")


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path / "journal")
