"""Both sides of redaction: no secret survives, and what a reader needs does."""

import contextlib
import http.client
import re
import socket
import sqlite3
import subprocess
import sys
import traceback
import urllib.parse
import urllib.request
from datetime import UTC, datetime
from random import Random

import pytest
import requests

from airvane.base.redaction import redact, redact_start
from airvane.model.error_text import LONGEST_LINE, error_line
from tests.base import error_samples as samples
from tests.export.events.samples import lines_of, run, send, settings_text, task
from tests.support.bridge import running_bridge

ROUNDS = 40


def leaks(secret, text, piece=5):
    return any(secret[start : start + piece] in text for start in range(len(secret) - piece + 1))


def filled(sample, secret):
    return re.sub("[«»]", "", sample).replace("§", secret)


@pytest.mark.parametrize(
    ("sample", "makers"),
    [(sample, [samples.password, samples.word, samples.token]) for sample in samples.BY_PLACE]
    + [(sample, [samples.word]) for sample in samples.BY_PLACE_IF_PLAIN],
)
def test_a_secret_is_dropped_by_its_place(sample, makers):
    random = Random(sample)
    for secret in (make(random) for make in makers for _ in range(ROUNDS)):
        text = filled(sample, secret)
        shown, line = redact(text), error_line(text)
        assert not leaks(secret, f"{shown}\n{line}"), text
        assert [part for part in re.findall("«(.*?)»", sample) if part not in shown] == [], text
        # A line passes through again on its way to a label, and an import error is known by it.
        assert error_line(line) == line


@pytest.mark.parametrize("sample", samples.BY_LOOK)
def test_a_random_token_is_masked_wherever_it_stands(sample):
    random = Random(sample)
    for secret in (samples.token(random) for _ in range(5 * ROUNDS)):
        shown = redact(filled(sample, secret))
        # A few of its characters may pass for a word.
        assert not leaks(secret, shown, piece=len(secret) // 2), secret
        assert all(part in shown for part in re.findall("«(.*?)»", sample))


@pytest.mark.parametrize("sample", samples.READABLE)
def test_names_stay_readable(sample):
    random = Random(sample)
    for text in (sample.format(**samples.names(random)) for _ in range(ROUNDS)):
        assert redact(text) == text


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def get(url, **options):
    with requests.Session() as session:
        session.trust_env = False
        session.get(url, timeout=5, **options)


def query(sql):
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.execute(sql)


def open_url(url):
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=5)


REAL = {
    "webhook": (lambda secret, at: get(f"http://{at}/services/T01/B02/{secret}"), "host='127.0.0.1'"),
    "query": (lambda secret, at: get(f"http://{at}/v1/orders", params={"code": secret}), "/v1/orders"),
    "no scheme": (lambda secret, at: get(f"etl:{secret}@{at}/orders"), "127.0.0.1"),
    "header": (lambda secret, at: get(f"http://{at}", headers={"Vendor": f"{secret}\n"}), "InvalidHeader"),
    "header's type": (lambda secret, at: get(f"http://{at}", headers={"Vendor": [secret]}), "InvalidHeader"),
    "login as port": (lambda secret, _: http.client.HTTPConnection(f"etl:{secret}@localhost"), "nonnumeric port"),
    "urlsplit": (lambda secret, at: urllib.parse.urlsplit(f"pg://etl:{secret}/x@{at}").port, "ValueError"),
    "space in a URL": (lambda secret, at: open_url(f"http://{at}/orders?q=a b&code={secret}"), "/orders"),
    "sql": (lambda secret, _: query(f"attach 'file:/none/a.db?key={secret}' as a"), "/none/a.db"),
    "arguments": (lambda secret, _: subprocess.run(["false", f"-x{secret}"], check=True), "exit status 1"),
    "shell": (lambda secret, _: subprocess.check_call(f"true\nfalse '{secret}'", shell=True), "exit status 1"),
    "time-out": (
        lambda secret, _: subprocess.call([sys.executable, "-c", "while 1: 0", secret], timeout=0.01),
        "timed",
    ),
}


@pytest.mark.parametrize("kind", REAL)
def test_errors_of_real_libraries(kind, closed_port):
    fail, needed = REAL[kind]
    secret = samples.word(Random(kind))
    with pytest.raises(Exception, match=secret) as raised:
        fail(secret, f"127.0.0.1:{closed_port}")
    text = "".join(traceback.format_exception(raised.value))
    for shown in (redact(text), error_line(text)):
        assert not leaks(secret, shown)
        assert needed in shown
    assert re.findall('File ".*', redact(text)) == re.findall('File ".*', text)


def test_a_log_loses_its_secrets_and_keeps_its_other_lines():
    random = Random(1)
    stamp = "[2027-01-04T10:00:00.000+0000] {load.py:12} INFO - "
    secrets = {sample: samples.password(random) for sample in samples.BY_PLACE}
    plain = [stamp + random.choice(samples.READABLE).format(**samples.names(random)) for _ in secrets]
    log = "\n".join(f"{stamp}{filled(*pair)}\n{line}" for pair, line in zip(secrets.items(), plain, strict=True))
    shown = redact(log)
    assert [secret for secret in secrets.values() if leaks(secret, shown)] == []
    assert [line for line in plain if line not in shown.splitlines()] == []


def test_no_cut_shows_half_a_secret():
    for length in range(1000, 1100):
        assert "Sunfl" not in redact_start(f"token={'x' * length} pg://etl:Sunflower77@db and more", 50)


@pytest.mark.parametrize("sample", samples.AWKWARD, ids=lambda sample: sample[:40])
def test_awkward_errors(sample):
    secret = samples.word(Random(sample))
    shown = redact(filled(sample, secret))
    assert not leaks(secret, shown)
    assert [part for part in re.findall("«(.*?)»", sample) if part not in shown] == []


def test_any_mix_of_fragments_gives_one_short_line():
    random = Random(1)
    pieces = re.findall(r"\w+|\W", "\n".join(samples.AWKWARD + samples.BY_PLACE))
    for _ in range(2000):
        starts = (random.randrange(len(pieces)) for _ in range(12))
        line = error_line("".join("".join(pieces[start : start + random.randint(1, 6)]) for start in starts))
        assert line.isprintable()
        assert len(line) <= LONGEST_LINE


def test_no_event_brings_a_secret_out_of_the_bridge(tmp_path):
    text = "Command '['mysqldump', '-pSunflower77']' returned non-zero exit status 2."
    shown = "Command '['mysqldump', ***]' returned non-zero exit status 2."
    now = datetime.now(UTC).isoformat()
    times = {"at": now, "started_at": now, "ended_at": now}
    events = [
        task(error=text, killed=True, **times),
        run("failed", error=text, **times),
        task(kind="data_check", check="rows", summary=text, **times),
        {"kind": "import_error", "at": now, "file": "a.py", "error": text},
    ]
    with running_bridge(tmp_path, settings_text({"json_lines": {"path": "events.jsonl"}})) as bridge:
        send(bridge, [run(None, kind="notice", about="run", summary=text, at=now), *events])
        documents = lines_of(tmp_path / "events.jsonl", len(events))
        metrics = bridge.scrape_when(lambda scrape: shown in scrape.text, "the error").text
        pages = [requests.get(f"{bridge.url}/-/{name}", timeout=30).text for name in ("triage", "diagnosis")]
    assert [each.get("error") or each["summary"] for each in documents] == [shown] * len(events)
    assert "Sunflower" not in "".join([metrics, *pages])
    assert [path for path in tmp_path.rglob("*") if path.is_file() and b"Sunflower" in path.read_bytes()] == []


def test_airvanes_own_log_is_redacted_with_its_tracebacks():
    program = """
import logging, sys, airvane.base.logs
airvane.base.logs.start_logging()
logging.error("Cannot read %s", sys.argv[1], exc_info=OSError(sys.argv[1]))
"""
    argv = [sys.executable, "-c", program, "https://example.com/a?code=Sunflower77"]
    log = subprocess.run(argv, capture_output=True, text=True, check=True).stderr
    assert log.endswith("ERROR Cannot read https://example.com/a?***\nOSError: https://example.com/a?***\n")
