"""Where there is no apt, the programs come from their makers' archives. Here a server on loopback has those."""

import hashlib
import io
import platform
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from airvane.base.errors import UserError
from airvane.base.locations import SHIPPED
from airvane.stack.archives import MIRROR_VARIABLE, VERSIONS
from airvane.stack.programs import locate
from tests.export.events.servers import serving

RELEASE = f"/alertmanager/releases/download/v{VERSIONS['alertmanager']}"
NAME = f"alertmanager-{VERSIONS['alertmanager']}.darwin-arm64"


def archive(*programs):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name in programs:
            script = f"#!/bin/sh\necho I am {name}\n".encode()
            member = tarfile.TarInfo(f"{NAME}/{name}")
            member.size, member.mode = len(script), 0o755
            tar.addfile(member, io.BytesIO(script))
    return packed.getvalue()


class Makers:
    """As GitHub does, it sends each download on to another address."""

    def __init__(self):
        self.downloads = []
        self.publish(archive("alertmanager", "amtool", "../../elsewhere"))

    def publish(self, content):
        sums = f"{'0' * 64}  another.tar.gz\n{hashlib.sha256(content).hexdigest()}  {NAME}.tar.gz\n"
        self.files = {"sha256sums.txt": sums.encode(), f"{NAME}.tar.gz": content}

    def __call__(self, request, _body):
        folder, _, name = request.path.rpartition("/")
        if folder == RELEASE:
            return 302, {"Location": f"/assets/{name}"}, b""
        self.downloads.append(name)
        return (200, {}, self.files[name]) if folder == "/assets" and name in self.files else (404, {}, b"")


@pytest.fixture
def makers(tmp_path, monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    makers = Makers()
    with serving(makers) as url:
        for name, value in {
            "PATH": tmp_path,
            "XDG_CACHE_HOME": tmp_path,
            MIRROR_VARIABLE: url,
            "no_proxy": "*",
        }.items():
            monkeypatch.setenv(name, str(value))
        yield makers


def test_several_askers_get_the_programs_from_one_download(makers, tmp_path):
    names = ["alertmanager", "amtool"] * 2
    with ThreadPoolExecutor(len(names)) as pool:
        programs = list(pool.map(locate, names))

    assert [subprocess.check_output(each, text=True) for each in programs] == [f"I am {name}\n" for name in names]
    assert makers.downloads == ["sha256sums.txt", f"{NAME}.tar.gz"]
    assert {path.name for path in tmp_path.rglob("*") if path.is_file()} == {"alertmanager", "amtool", "lock"}


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda makers: makers.files.update({f"{NAME}.tar.gz": archive("amtool")}), "does not have the checksum"),
        (lambda makers: makers.files.update({"sha256sums.txt": b"<html>Sign in"}), "no build for this machine"),
        (lambda makers: makers.files.pop(f"{NAME}.tar.gz"), r"tar\.gz: Not Found"),
        (lambda makers: makers.publish(archive("alertmanager")), "cannot unpack"),
    ],
)
def test_a_bad_download_is_never_run_and_is_tried_again(makers, tmp_path, spoil, said):
    good = dict(makers.files)
    spoil(makers)

    with pytest.raises(UserError, match=f"(?s)alertmanager is not on PATH.*{said}.*docker compose up"):
        locate("alertmanager")
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["lock"]

    makers.files = good
    assert locate("alertmanager").is_file()


def test_the_releases_are_those_that_compose_runs():
    services = yaml.safe_load((SHIPPED / "docker-compose.yml").read_text())["services"]

    assert {name: services[name]["image"].rpartition(":v")[2] for name in VERSIONS} == VERSIONS
