"""What holds for every test."""

import os
from contextlib import ExitStack, closing

import pytest
from hypothesis import HealthCheck, settings

from tests.support.core import SimulatedBridge

# A developer's own stack and proxy stay out of the tests, and of the processes that they start.
for name in [name for name in os.environ if name.startswith("AIRVANE_")]:
    del os.environ[name]
os.environ["no_proxy"] = ",".join(
    filter(None, ["127.0.0.1,localhost,::1", os.environ.get("no_proxy", os.environ.get("NO_PROXY"))])
)

# The same examples on every run, and no time limit that a busy machine could miss.
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """A file that waits for a browser or for Airflow would otherwise end alone, minutes after the others."""
    items.sort(key=lambda item: item.path.parent.name not in {"end_to_end", "viewer"})


@pytest.fixture
def bridge_with(tmp_path):
    """Makes a bridge from the text of airvane.yml, with a state folder, so that it can be restarted."""
    with ExitStack() as stack:
        yield lambda settings: stack.enter_context(closing(SimulatedBridge(settings, tmp_path / "state")))


@pytest.fixture
def bridge(bridge_with):
    return bridge_with("")
