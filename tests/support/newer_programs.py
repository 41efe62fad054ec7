"""The installed Prometheus and Alertmanager, and the much newer ones of Debian's next release."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import pytest

from airvane.base.errors import UserError
from airvane.base.locations import cache_dir
from airvane.stack import apt
from airvane.stack.programs import locate
from tests.support.needs import cannot_run

RELEASES = ["installed", pytest.param("forky", marks=pytest.mark.slow)]


def program(name, release="installed"):
    try:
        if release == "installed":
            return locate(name)
        return _unpacked(release) / {"alertmanager": "prometheus-alertmanager"}.get(name, name)
    except (UserError, apt.AptError) as error:
        return cannot_run(f"no {name} ({release}): {error}")


def _unpacked(suite):
    if not shutil.which("apt-get"):
        raise apt.AptError("there is no apt")
    addresses = subprocess.run(["apt-get", "update", "--print-uris"], capture_output=True, text=True, check=False)
    if not (mirror := re.search(r"'(\S+/debian)/dists/", addresses.stdout)):
        raise apt.AptError("apt has no Debian mirror")
    with tempfile.TemporaryDirectory() as folder:
        sources, config = Path(folder, "sources.list"), Path(folder, "apt.conf")
        sources.write_text(f"deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {mirror[1]} {suite} main\n")
        config.write_text(f'Dir::Etc::SourceList "{sources}";\nDir::Etc::SourceParts "-";\n')
        with mock.patch.dict(os.environ, APT_CONFIG=str(config)):
            return apt.unpacked(cache_dir() / f"programs-{suite}")
