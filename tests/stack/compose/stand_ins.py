"""Images with the names, users, paths and entry points of the upstream ones, made from packaged programs.

Prometheus, Alertmanager, Python and Airflow in them are real, though not at the images' versions. Grafana is a script.
"""

import re
import shutil
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import yaml

from airvane.base.locations import SHIPPED, cache_dir
from airvane.stack.apt import private_options
from airvane.tools.demo.building import built_once
from airvane.tools.demo.installation import NEWEST, install_airflow
from tests.stack.compose.engine import run
from tests.support.conda_forge import from_conda_forge

SERVICES = yaml.safe_load((SHIPPED / "docker-compose.yml").read_text())["services"]
PYTHON_IMAGE, AIRFLOW_IMAGE = (
    re.search(r"^FROM (\S+)", (SHIPPED / folder / "Dockerfile").read_text(), re.MULTILINE)[1]
    for folder in ("exporter", "demo")
)
_PYTHON = re.match(r"python:(\d+\.\d+)", PYTHON_IMAGE)[1]
WITH_WHEELS = "COPY wheels /wheels\nENV PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels"

# Each root's packages, and whether it needs what they depend on.
ROOTS = {
    "busybox": (["busybox-static", "libc6", "tzdata"], True),
    "debian": (["base-files", "bash", "coreutils", "curl", "dash", "libstdc++6", "netbase", "tzdata"], True),
    "prometheus": (["prometheus"], False),
    "prometheus-alertmanager": (["prometheus-alertmanager"], False),
}
USERS = "root:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/home:/bin/false\nairflow:x:50000:0::/home/airflow:/bin/sh\n"

# It starts only if its user can read each file that Grafana would, and write where Grafana does.
GRAFANA = r"""#!/bin/sh -e
cat "$GF_PATHS_CONFIG" "$GF_PATHS_PROVISIONING"/datasources/*.yml "$GF_PATHS_PROVISIONING"/dashboards/*.yml >/dev/null
cat $(grep -o '/etc/[^}"]*' "$GF_PATHS_CONFIG") >/dev/null
mkdir -p /var/lib/grafana/www/api
echo ok >/var/lib/grafana/www/api/health
exec httpd -f -p 3000 -h /var/lib/grafana/www
"""


@dataclass
class Parts:
    roots: Path
    python: Path
    airflow_python: Path
    airflow_packages: Path


def gather(folder):
    """All that needs the network, which the engine lacks."""
    roots = built_once(cache_dir() / "stand-in-roots-2", "unpacking packages for stand-in images", _unpack_roots)
    download_wheels(folder)
    (packages,) = install_airflow(NEWEST).folder.glob("lib/python3*/site-packages")
    airflow_python = packages.parent.name.removeprefix("python")
    return Parts(roots, from_conda_forge("python", _PYTHON), from_conda_forge("python", airflow_python), packages)


def download_wheels(folder):
    project = tomllib.loads((SHIPPED / "pyproject.toml").read_text())
    requirements = [
        *project["build-system"]["requires"],
        *project["project"]["dependencies"],
        *(each for extra in project["project"]["optional-dependencies"].values() for each in extra),
    ]
    options = ["--only-binary=:all:", f"--python-version={_PYTHON}", f"--constraint={SHIPPED / 'constraints.txt'}"]
    run(sys.executable, "-m", "pip", "download", *options, f"--dest={folder / 'wheels'}", *requirements)


def _unpack_roots(folder):
    options = private_options(folder / "apt")
    run("apt-get", *options, "update")
    for name, (packages, with_dependencies) in ROOTS.items():
        downloads = folder / "apt" / name
        (downloads / "partial").mkdir(parents=True)
        if with_dependencies:
            nothing_installed = ("-o", "Dir::State::status=/dev/null", "-o", f"Dir::Cache::archives={downloads}")
            fetch = ("install", "--yes", "--download-only", "--no-install-recommends")
            run("apt-get", *options, *nothing_installed, *fetch, *packages)
        else:
            run("apt-get", *options, "download", *packages, cwd=downloads)
        for package in downloads.glob("*.deb"):
            run("dpkg-deb", "--extract", package, folder / name)
        (folder / name / "etc/passwd").write_text(USERS)
    shutil.rmtree(folder / "apt")


def build(engine, tag, context, *steps):
    engine.docker("build", "--tag", tag, "--file", "-", context, input="\n".join(steps))


def build_stack_images(engine, parts, folder):
    roots = parts.roots
    (folder / "run.sh").write_text(GRAFANA)
    (folder / "run.sh").chmod(0o755)
    build(
        engine,
        "busybox",
        roots / "busybox",
        "FROM scratch\nCOPY . /",
        'RUN ["busybox", "mkdir", "-p", "-m", "1777", "/tmp", "/bin"]',
        'RUN ["busybox", "--install", "-s", "/bin"]',
    )
    for service, program in (("prometheus", "prometheus"), ("alertmanager", "prometheus-alertmanager")):
        build(
            engine,
            SERVICES[service]["image"],
            roots / program,
            "FROM busybox\nCOPY usr /usr",
            *["RUN mv /usr/bin/promtool /bin/promtool"] * (service == "prometheus"),
            f"RUN mv /usr/bin/{program} /bin/{service} && mkdir /{service} && chown 65534:65534 /{service}",
            f'USER nobody\nVOLUME /{service}\nWORKDIR /{service}\nENTRYPOINT ["/bin/{service}"]',
        )
    build(
        engine,
        SERVICES["grafana"]["image"],
        folder,
        "FROM busybox\nCOPY run.sh /\nRUN mkdir -p /var/lib/grafana && chown 472:0 /var/lib/grafana",
        'USER 472\nENTRYPOINT ["/run.sh"]',
    )
    build(engine, "debian", roots / "debian", "FROM scratch\nCOPY . /\nRUN chmod 1777 /tmp")
    build(engine, "wheels", folder, "FROM debian", WITH_WHEELS)
    build(engine, PYTHON_IMAGE, parts.python, "FROM wheels\nCOPY . /usr/local")


def build_airflow_image(engine, parts):
    """As upstream, Airflow has a Python of its own, and is in a virtual environment that its user owns."""
    home = "/home/airflow/.local"
    launcher = rf"#!{home}/bin/python\nfrom airflow.__main__ import main\nif __name__ == \"__main__\": main()\n"
    build(engine, "airflow-python", parts.airflow_python, "FROM wheels\nCOPY . /usr/local")
    build(
        engine,
        AIRFLOW_IMAGE,
        parts.airflow_packages,
        "FROM airflow-python\nRUN install -d -o 50000 -g 0 /opt/airflow /home/airflow\nUSER 50000",
        f'RUN python -m venv {home} && printf "{launcher}" >{home}/bin/airflow && chmod 755 {home}/bin/airflow',
        f"COPY --chown=50000:0 . {home}/lib/{parts.airflow_packages.parent.name}/site-packages",
        f"ENV AIRFLOW_HOME=/opt/airflow PATH={home}/bin:/usr/bin:/bin\nWORKDIR /opt/airflow",
    )
