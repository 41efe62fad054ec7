"""`airvane bridge` with statsd_exporter's flags."""

import signal

import pytest
from click.testing import CliRunner

from airvane.__main__ import main
from tests.ingest.mapping.mapped import SAMPLE
from tests.support.bridge import running_bridge

# As Airflow's Helm chart passes them.
CHART_FLAGS = ["--statsd.cache-size=1000", "--statsd.cache-type=lru"]


def check(*flags):
    return CliRunner().invoke(main, ["bridge", "--check-config", *flags])


def test_flags_that_change_nothing_are_accepted():
    flags = ["--web.telemetry-path=/metrics", "--statsd.listen-unixgram=", "--statsd.parse-influxdb-tags"]
    result = check(*CHART_FLAGS, *flags, "--statsd.event-queue-size", "10000", f"--statsd.mapping-config={SAMPLE}")
    assert (result.exit_code, result.output) == (0, "The settings and the mapping file are valid.\n")


@pytest.mark.parametrize(
    "flag",
    [
        "--web.enable-lifecycle",
        "--web.telemetry-path=/other",
        "--statsd.relay.address=localhost:1",
        "--statsd.listen-unixgram=statsd.sock",
        "--no-statsd.parse-influxdb-tags",
        "--log.format=json",
    ],
)
def test_an_unsupported_flag_is_refused_by_name(flag):
    result = check(flag)
    assert result.exit_code == 2
    assert f"{flag.partition('=')[0]} is not supported" in result.output


def test_a_missing_mapping_file_is_named(tmp_path):
    result = check(f"--statsd.mapping-config={tmp_path}/none.yml")
    assert result.exit_code == 1
    assert "none.yml: No such file" in result.output


def test_the_mapping_is_reloaded_and_a_bad_one_leaves_the_old_in_force(tmp_path):
    path = tmp_path / "mappings.yml"
    path.write_text("mappings: [{match: airflow.scheduler_heartbeat, name: first}]")
    with running_bridge(tmp_path, arguments=[*CHART_FLAGS, f"--statsd.mapping-config={path}"]) as bridge:

        def reload(text, *, accepted):
            path.write_text(text)
            bridge.process.send_signal(signal.SIGHUP)
            bridge.scrape_when(lambda scrape: scrape.value("airvane_settings_current") == accepted, "the reload")

        def beat(expected):
            bridge.send("scheduler_heartbeat:1|c")
            return bridge.scrape_when(lambda scrape: f"\n{expected}\n" in scrape.text, expected)

        beat("first 1")
        reload("mappings: [{match: a, nmae: b}]", accepted=False)
        beat("first 2")
        assert "`nmae` is not supported" in bridge.log()
        reload("mappings: [{match: airflow.scheduler_heartbeat, name: second}]", accepted=True)
        assert beat("second 1").value("airflow_heartbeats_total") == 3
