"""The cap on Prometheus's size."""

import shutil
from types import SimpleNamespace

import pytest

from airvane.settings import parse_settings
from airvane.stack.disk import size_flag

GIB = 1024**3


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Gives the cap in MiB, and leaves it where a render would."""

    def start(free, total=100, settings=""):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=int(free * GIB), total=total * GIB))
        flag = size_flag(parse_settings(settings), tmp_path / "config")
        (tmp_path / "config/prometheus").mkdir(parents=True, exist_ok=True)
        (tmp_path / "config/prometheus/flags").write_text(f"--web.route-prefix=/\n{flag}\n")
        return int(flag.removeprefix("--storage.tsdb.retention.size=").removesuffix("MB"))

    return start


@pytest.mark.parametrize("free", [0.05, 1, 7.9, 8, 63, 100])
def test_prometheus_gets_a_quarter_to_a_half_of_what_is_free(start, free):
    assert free / 4 <= start(free) / 1024 <= free / 2


def test_a_full_disk_never_gives_zero_which_means_no_cap(start):
    assert start(0) == 1


def test_the_cap_grows_with_the_room_and_shrinks_only_with_the_disk(start):
    assert [start(20), start(19), start(0), start(70), start(5, total=10)] == [8192, 8192, 8192, 32768, 8192]


def test_the_first_cap_keeps_the_samples_that_are_there(start, tmp_path):
    (tmp_path / "prometheus/01BLOCK/chunks").mkdir(parents=True)
    with (tmp_path / "prometheus/01BLOCK/chunks/000001").open("wb") as chunks:
        chunks.truncate(3 * GIB)

    assert start(1) > 3 * 1024


def test_the_setting_decides(start):
    assert [start(70), start(70, settings="limits: {prometheus_gigabytes: 2}")] == [32768, 2048]
