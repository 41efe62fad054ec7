import pytest

from tests.support.core import SimulatedBridge


@pytest.fixture
def bridge(tmp_path):
    """With its state on disk, so that it can restart."""
    simulated = SimulatedBridge(folder=tmp_path)
    yield simulated
    simulated.close()
