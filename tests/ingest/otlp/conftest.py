import pytest

from tests.support.core import SimulatedBridge


@pytest.fixture
def bridge(tmp_path):
    bridge = SimulatedBridge(folder=tmp_path)
    yield bridge
    bridge.close()
