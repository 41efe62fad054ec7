"""The same recordings and mapping, through the real statsd_exporter. STATSD_EXPORTER gives its path."""

import os
import re
import socket
import subprocess
from contextlib import contextmanager
from tempfile import NamedTemporaryFile
from urllib.parse import unquote

import pytest
import requests

from tests.ingest.mapping.mapped import SAMPLE, MappedBridge, samples
from tests.support.ports import free_port
from tests.support.recordings import FOLDER, records
from tests.support.waiting import until

PEER = os.environ.get("STATSD_EXPORTER")
# No package registry has it, so `make test-all` cannot fetch it.
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not PEER, reason="NOT RUN: set STATSD_EXPORTER to the program's path"),
]

RECORDINGS = sorted(path.parent.name for path in FOLDER.glob("*/statsd.jsonl.gz"))
PEERS_OWN = ("go_", "process_", "promhttp_", "statsd_exporter_", "statsd_metric_mapper_")
# Past this many samples, the peer's quantiles are estimates.
EXACT_UP_TO = 499


@contextmanager
def in_todays_spelling(mapping):
    """The peer no longer reads two old keys that Airvane does."""
    text = mapping.read_text(encoding="utf-8")
    with NamedTemporaryFile("w", encoding="utf-8") as copy:
        copy.write(re.sub(r"timer_type(: .*\n +)(buckets: .*)", r"observer_type\1histogram_options: {\2}", text))
        copy.flush()
        yield copy.name


@contextmanager
def running_peer(mapping):
    subprocess.run([PEER, "--check-config", f"--statsd.mapping-config={mapping}"], check=True)
    statsd, http = free_port(), free_port()
    flags = [
        f"--statsd.listen-tcp=127.0.0.1:{statsd}",
        "--statsd.listen-udp=",
        f"--web.listen-address=127.0.0.1:{http}",
    ]
    with subprocess.Popen([PEER, *flags, f"--statsd.mapping-config={mapping}"], stderr=subprocess.DEVNULL) as peer:
        try:
            url = f"http://127.0.0.1:{http}/metrics"
            until(lambda: requests.get(url, timeout=10).ok, "statsd_exporter to start")
            yield statsd, url
        finally:
            peer.kill()


def peers_samples(mapping, lines):
    with (
        in_todays_spelling(mapping) as copy,
        running_peer(copy) as (port, url),
        socket.create_connection(("127.0.0.1", port)) as connection,
    ):
        connection.sendall(b"\n".join([*lines, b"the_end:1|c\n"]))
        text = until(lambda: "\nthe_end 1" in (text := requests.get(url, timeout=30).text) and text, "the last line")
    return {key: value for key, value in samples(text).items() if not key.startswith((*PEERS_OWN, "the_end"))}


def differences(mapping, name):
    lines = [line.encode() for record in records(name) for line in record["data"].splitlines()]
    # The peer leaves the preset's percent-encoding as it is.
    theirs = peers_samples(mapping, [unquote(line).encode() for line in lines])
    bridge = MappedBridge(mapping)
    bridge.send_raw(*lines)
    ours = bridge.mapped()
    own_names = {family.name for family in bridge.core.stored}
    bridge.close()
    theirs = {key: value for key, value in theirs.items() if key.partition("{")[0] not in own_names}
    estimated = tuple(
        key.partition("{")[0].removesuffix("_count") + "{"
        for key, count in theirs.items()
        if key.partition("{")[0].endswith("_count") and count > EXACT_UP_TO
    )
    assert len(theirs) > 100
    return {
        key: (ours.get(key), theirs.get(key))
        for key in ours.keys() | theirs.keys()
        if key not in ours
        or key not in theirs
        or not (ours[key] == pytest.approx(theirs[key]) or key.startswith(estimated))
    }


@pytest.mark.parametrize("name", RECORDINGS)
def test_every_series_and_value_is_the_peers(name):
    assert differences(SAMPLE, name) == {}
