"""A Docker engine in namespaces of its own, apart from the network, ports and containers of the machine."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.support.conda_forge import from_conda_forge
from tests.support.needs import cannot_run
from tests.support.waiting import until

# The last line of Compose that can build without buildx, which Debian 12's engine lacks.
COMPOSE_VERSION = "2.40.1"


def run(*argv, check=True, **options):
    done = subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, **options)
    assert done.returncode == 0 or not check, f"{argv}:\n{done.stdout}"
    return done


@dataclass
class Engine:
    env: dict
    compose_program: Path

    def docker(self, *arguments, **options):
        return run("docker", *arguments, env=self.env, **options).stdout

    def compose(self, folder, *arguments, check=True):
        return run(self.compose_program, *arguments, cwd=folder, env=self.env, check=check)


def install_tools():
    """Returns Compose's path."""
    if sys.platform != "linux" or os.geteuid() != 0 or not shutil.which("apt-get"):
        cannot_run("a private Docker engine needs root on Debian or Ubuntu")
    if not all(map(shutil.which, ("dockerd", "iptables", "ip"))):
        run("apt-get", "update")
        packages = ("docker.io", "iptables", "iproute2")
        env = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        # Another test may be installing Chromium.
        run("apt-get", "-oDPkg::Lock::Timeout=600", "install", "--yes", "--no-install-recommends", *packages, env=env)
    for program in (shutil.which("docker-compose"), "/usr/libexec/docker/cli-plugins/docker-compose"):
        if program and Path(program).exists():
            version = re.search(r"(\d+)\.(\d+)", run(program, "version", "--short").stdout)
            if (int(version[1]), int(version[2])) >= (2, 24):
                return Path(program)
    return from_conda_forge("docker-compose", COMPOSE_VERSION) / "bin/docker-compose"


@contextlib.contextmanager
def running_engine(compose_program):
    """Within the block this thread, and all that it starts, is on the engine's network: its loopback is "the host"."""
    with tempfile.TemporaryDirectory(prefix="airvane-docker-") as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        (folder / "daemon.json").write_text("{}")
        env = {
            # Docker's own packages keep docker-init there.
            "PATH": f"{os.environ['PATH']}:/usr/libexec/docker",
            "HOME": name,
            "DOCKER_HOST": f"unix://{folder}/docker.sock",
            "DOCKER_BUILDKIT": "0",
            "COMPOSE_BAKE": "false",
        }
        # When the first process of a PID namespace ends, the kernel ends every container with it.
        namespaces = ["unshare", "--net", "--mount", "--pid", "--mount-proc", "--fork", "--kill-child"]
        if (probe := run(*namespaces, "true", check=False)).returncode:
            cannot_run(f"this machine allows no new namespaces: {probe.stdout}")
        script = 'mount -t tmpfs tmpfs /run && ip link set lo up && exec docker-init -- dockerd "$@"'
        flags = [f"--host={env['DOCKER_HOST']}", f"--data-root={folder}/data", f"--config-file={folder}/daemon.json"]
        log = stack.enter_context((folder / "dockerd.log").open("wb"))
        daemon = subprocess.Popen([*namespaces, "sh", "-c", script, "sh", *flags], env=env, stdout=log, stderr=log)
        stack.callback(daemon.wait)
        stack.callback(daemon.kill)

        def answers():
            assert daemon.poll() is None, (folder / "dockerd.log").read_text()
            return run("docker", "info", env=env, check=False).returncode == 0

        until(answers, "the Docker engine", interval=0.5)
        stack.enter_context(_on_network_of(daemon.pid))
        yield Engine(env, compose_program)


@contextlib.contextmanager
def _on_network_of(pid):
    with Path("/proc/thread-self/ns/net").open("rb") as ours, Path(f"/proc/{pid}/ns/net").open("rb") as theirs:
        os.setns(theirs, os.CLONE_NEWNET)
        try:
            yield
        finally:
            os.setns(ours, os.CLONE_NEWNET)


def let_containers_reach(port):
    """Makes a server on the private network's loopback answer as one that listens on every interface would."""
    Path("/proc/sys/net/ipv4/conf/all/route_localnet").write_text("1")
    rule = ("-p", "tcp", "--dport", str(port), "-j", "DNAT", "--to-destination", "127.0.0.1")
    run("iptables", "-t", "nat", "-I", "PREROUTING", *rule)
