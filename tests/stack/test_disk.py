"""The cap on Prometheus's size."""

import re
import shutil
from types import SimpleNamespace

import pytest

from airvane.settings import parse_settings
from airvane.stack import compose
from airvane.stack.disk import size_flags
from airvane.stack.render import ProgramAddresses, render

GIB = 1024**3


def cap_in(flags):
    found = re.search(r"--storage.tsdb.retention.size=(\d+)MB", flags)
    return found and int(found[1])


def store(data, gigabytes):
    block = data / "01JGZ3V7Q8R9S0T1V2W3X4Y5Z6"
    (block / "chunks").mkdir(parents=True)
    for name in ("chunks/000001", "index"):
        with (block / name).open("wb") as file:
            file.truncate(gigabytes * GIB // 2)


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Gives the cap in MiB, and leaves it where a render would."""

    def start(free, total=100, settings=""):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=int(free * GIB), total=total * GIB))
        flags = size_flags(parse_settings(settings), tmp_path / "flags", tmp_path / "prometheus")
        (tmp_path / "flags").write_text("\n".join(["--web.route-prefix=/", *flags]))
        return cap_in("".join(flags))

    return start


@pytest.mark.parametrize("free", [0.05, 1, 7.9, 8, 63, 100])
def test_prometheus_gets_a_quarter_to_a_half_of_what_is_free(start, free):
    assert free / 4 <= start(free) / 1024 <= free / 2


def test_a_full_disk_never_gives_zero_which_means_no_cap(start):
    assert start(0) == 1


def test_the_cap_grows_with_the_room_and_shrinks_only_with_the_disk(start):
    assert [start(20), start(19), start(0), start(70), start(5, total=10)] == [8192, 8192, 8192, 32768, 8192]


@pytest.mark.parametrize("stored", [3, 46, 90])
@pytest.mark.parametrize("is_restored", [False, True])
def test_the_cap_keeps_the_samples_that_are_there(start, tmp_path, stored, is_restored):
    if is_restored:
        start(1)
    store(tmp_path / "prometheus", stored)

    assert start(1) == start(1) > stored * 1024


def test_samples_that_were_stored_out_of_sight_get_no_cap(start, tmp_path):
    (tmp_path / "flags").write_text("--web.route-prefix=/\n")

    assert [start(1), start(1)] == [None, None]


def test_under_compose_the_cap_is_by_prometheuss_own_volume(tmp_path, monkeypatch):
    def usage(path):
        return SimpleNamespace(free=GIB, total=(100 if path == tmp_path / "data" else 2) * GIB)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", usage)
    monkeypatch.setattr(compose, "_PROMETHEUS_DATA", tmp_path / "data")
    store(tmp_path / "data", 7)

    assert cap_in(compose.compose_folders(None, tmp_path / "config", {})["prometheus"].files["flags"]) > 7 * 1024


@pytest.mark.parametrize(("text", "cap"), [("", None), ("limits: {prometheus_gigabytes: 2}", 2048)])
def test_a_plain_render_has_only_the_cap_that_is_chosen(tmp_path, text, cap):
    settings = parse_settings(text)
    folders = render(settings, tmp_path, ProgramAddresses.on_one_machine(settings.listen), grafana=False)

    assert cap_in(folders["prometheus"].files["flags"]) == cap


def test_the_setting_decides(start):
    assert [start(70), start(70, settings="limits: {prometheus_gigabytes: 2}")] == [32768, 2048]
