import pytest

from tests.support.world import DOORS


@pytest.fixture(params=list(DOORS))
def door(request):
    """The contract's tests run unchanged through every door."""
    return request.param
