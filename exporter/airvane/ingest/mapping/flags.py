"""statsd_exporter's flags that the bridge has no use for: each is accepted, or refused with what to do instead."""

from collections.abc import Callable
from typing import Any

import click

# They tune caches and queues that the bridge sizes itself.
_NEEDLESS = (
    "--statsd.cache-size",
    "--statsd.cache-type",
    "--statsd.event-flush-interval",
    "--statsd.event-flush-threshold",
    "--statsd.event-queue-size",
    "--statsd.udp-packet-queue-size",
)
_ALWAYS_SO = (
    "--statsd.parse-dogstatsd-tags",
    "--statsd.parse-influxdb-tags",
    "--no-statsd.parse-librato-tags",
    "--no-statsd.parse-signalfx-tags",
    "--no-web.enable-lifecycle",
)
_TAGS = "Influx and DogStatsD tags, the two kinds that Airflow sends, are always read, and no others."
_REFUSED_SWITCHES = {
    "--no-statsd.parse-dogstatsd-tags": _TAGS,
    "--no-statsd.parse-influxdb-tags": _TAGS,
    "--statsd.parse-librato-tags": _TAGS,
    "--statsd.parse-signalfx-tags": _TAGS,
    "--web.enable-lifecycle": "Send SIGHUP to reload, and SIGTERM to stop.",
}
# Each with the one value that changes nothing.
_REFUSED_VALUES = {
    "--debug.dump-fsm": ("", "Try a mapping file with --check-config."),
    "--log.format": ("", "The log is plain text."),
    "--statsd.listen-unixgram": ("", "Send over UDP or TCP."),
    "--statsd.relay.address": ("", "The bridge passes no lines on."),
    "--statsd.relay.packet-length": ("1400", "The bridge passes no lines on."),
    "--statsd.unixsocket-mode": ("755", "Send over UDP or TCP."),
    "--web.telemetry-path": ("/metrics", "The path is always /metrics."),
}


def other_exporter_flags[Command: Callable[..., Any]](command: Command) -> Command:
    options: dict[str, dict[str, Any]] = {
        **{flag: {} for flag in _NEEDLESS},
        **{flag: {"is_flag": True} for flag in _ALWAYS_SO},
        **{flag: {"is_flag": True, "callback": _unsupported(False, why)} for flag, why in _REFUSED_SWITCHES.items()},  # noqa: FBT003
        **{flag: {"callback": _unsupported(harmless, why)} for flag, (harmless, why) in _REFUSED_VALUES.items()},
    }
    for number, (flag, settings) in enumerate(options.items()):
        command = click.option(flag, f"unused_{number}", hidden=True, expose_value=False, **settings)(command)
    return command


def _unsupported(harmless: object, why: str) -> Callable[[click.Context, click.Parameter, object], None]:
    def refuse(_context: click.Context, option: click.Parameter, value: object) -> None:
        if value is not None and value != harmless:
            raise click.UsageError(f"statsd_exporter's {option.opts[0]} is not supported. {why}")

    return refuse
