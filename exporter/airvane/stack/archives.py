"""Unpacks the makers' own releases of Prometheus and Alertmanager, where there is no apt."""

import fcntl
import hashlib
import http.client
import io
import os
import platform
import shutil
import tarfile
import tempfile
import urllib.request
from pathlib import Path

import click

# Those of docker-compose.yml.
VERSIONS = {"prometheus": "3.13.5", "alertmanager": "0.35.0"}
MIRROR_VARIABLE = "AIRVANE_RELEASES_URL"
_MAKERS = "https://github.com/prometheus"
_PROGRAMS = {"prometheus": ("prometheus", "promtool"), "alertmanager": ("alertmanager", "amtool")}
# Go's names, where they differ from the kernel's.
_PROCESSORS = {"x86_64": "amd64", "aarch64": "arm64", "armv7l": "armv7", "armv6l": "armv6", "i686": "386"}
_TIMEOUT = 60


class ArchiveError(Exception):
    pass


def unpacked(cache: Path, program: str) -> Path:
    """Of several processes that ask at once, one fetches and the rest wait."""
    project = next(name for name, programs in _PROGRAMS.items() if program in programs)
    processor = _PROCESSORS.get(platform.machine(), platform.machine())
    folder = cache.absolute() / f"{project}-{VERSIONS[project]}.{platform.system().lower()}-{processor}"
    if not folder.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.is_dir():
                click.echo(f"Fetching {folder.name}, once, into {folder.parent} ...", err=True)
                _fetch(project, folder)
    return folder / program


def _fetch(project: str, folder: Path) -> None:
    site = (os.environ.get(MIRROR_VARIABLE) or _MAKERS).rstrip("/")
    release, name = f"{site}/{project}/releases/download/v{VERSIONS[project]}", f"{folder.name}.tar.gz"
    with _download(release, "sha256sums.txt", folder.parent) as published:
        sums = [line.split() for line in published.read().decode(errors="replace").splitlines()]
    if not (expected := next((words[0] for words in sums if words[1:] == [name]), None)):
        raise ArchiveError(f"sha256sums.txt does not list {name}, so there is no build for this machine.")
    with _download(release, name, folder.parent) as archive, tempfile.TemporaryDirectory(dir=folder.parent) as work:
        if hashlib.file_digest(archive, "sha256").hexdigest() != expected:
            raise ArchiveError(f"{name} does not have the checksum that sha256sums.txt gives, so it was not used.")
        archive.seek(0)
        try:
            with tarfile.open(fileobj=archive) as tar:
                wanted = [tar.getmember(f"{folder.name}/{program}") for program in _PROGRAMS[project]]
                tar.extractall(work, wanted, filter="data")
        except (tarfile.TarError, KeyError) as error:
            raise ArchiveError(f"cannot unpack {name}: {error}") from None
        # Last, so that a folder of this name is always whole.
        Path(work, folder.name).rename(folder)


def _download(release: str, name: str, folder: Path) -> io.BufferedRandom:
    """The file has no name, so an interrupted download leaves nothing behind."""
    file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - the caller closes it
    try:
        with urllib.request.urlopen(f"{release}/{name}", timeout=_TIMEOUT) as answer:  # noqa: S310
            shutil.copyfileobj(answer, file)
    except (OSError, ValueError, http.client.HTTPException) as error:
        file.close()
        raise ArchiveError(f"{release}/{name}: {getattr(error, 'reason', error)}") from None
    file.seek(0)
    return file
