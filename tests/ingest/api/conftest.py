import contextlib
import itertools

import pytest

from tests.support.fake_api_bridge import polled_bridge


@pytest.fixture(params=["2.11.2", "3.4.1"])
def version(request):
    return request.param


@pytest.fixture
async def connect(tmp_path, caplog):
    """Awaited, it gives a stand-in API and a bridge that polls it."""
    numbers = itertools.count()
    async with contextlib.AsyncExitStack() as stack:
        yield lambda *version, **options: stack.enter_async_context(
            polled_bridge(tmp_path / f"state{next(numbers)}", *version, **options)
        )
    assert not [record.exc_text for record in caplog.get_records("call") if record.exc_info]
