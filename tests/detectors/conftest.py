import pytest

from tests.support.core import SimulatedBridge
from tests.support.pager import Pager


@pytest.fixture
def bridge(tmp_path):
    """With its state on disk, so that it can restart."""
    simulated = SimulatedBridge(folder=tmp_path)
    yield simulated
    simulated.close()


@pytest.fixture
def pager(bridge):
    bridge.wait(1)
    return Pager(bridge)
