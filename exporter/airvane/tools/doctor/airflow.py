"""Whether Airflow's options and packages make it send all that is needed, and to this bridge."""

import shlex
from collections.abc import Iterator

from airvane.base.sockets import Address
from airvane.model.diagnosis import Report
from airvane.settings.network import host_and_port, is_loopback
from airvane.stack.preset import preset_options
from airvane.tools.doctor.findings import DoctorFinding, broken, note, ok, warning
from airvane.tools.doctor.installation import Installation
from airvane.tools.doctor.probe import ProbeResult
from airvane.tools.enable.filters import DISABLED_TAGS, held_back, open_value, safe_disabled_tags, some
from airvane.tools.enable.options import OTHER_EXECUTOR, Options, blocking_executor, truth, variable
from airvane.tools.enable.plan import THIS_MACHINE

_SWITCHES = ("statsd_datadog_enabled", "statsd_on", "otel_on")
_HANDLER = preset_options("", 0)["stat_name_handler"]
_HIGHEST_PORT = 65535


def backend(options: Options) -> str | None:
    """The switch that wins."""
    return next(filter(options.is_on, _SWITCHES), None)


def statsd_address(options: Options) -> Address | None:
    """Where it sends UDP, if it does."""
    port = options.get("statsd_port").strip()
    uses_udp = backend(options) in _SWITCHES[:2] and not options.get("statsd_socket_path")
    is_port = port.isdecimal() and 0 < int(port) <= _HIGHEST_PORT
    return Address(options.get("statsd_host"), int(port)) if uses_udp and is_port else None


def listening(report: Report) -> str:
    places = [host_and_port(host, port) if host else f"port {port}" for host, port in report.udp]
    return " and ".join(places) or "no UDP port"


def is_closed(report: Report) -> bool:
    return bool(report.udp) and all(is_loopback(host) for host, _ in report.udp)


def why_nothing_is_sent(
    airflow: Installation, report: Report | None, probed: ProbeResult | None
) -> Iterator[DoctorFinding]:
    options = airflow.options
    for key in (*_SWITCHES, "statsd_influxdb_enabled"):
        if (text := options.get(key)) and truth(text) is None:
            yield _fault(airflow, key, "Airflow takes only True or False there, and stops on anything else.", "True")
            return
    switch = backend(options)
    if switch is None:
        yield _fault(airflow, "statsd_on", "Airflow's metrics are off.", "True")
    if switch == "otel_on":
        return
    package = "datadog" if switch == "statsd_datadog_enabled" else "statsd"
    if airflow.packages and not airflow.packages.has[package]:
        yield broken(
            f"Airflow's Python lacks the `{package}` package. Without it, Airflow logs one error and sends nothing.",
            f"Install it wherever Airflow runs, and restart Airflow:\n"
            f"{shlex.quote(airflow.packages.python)} -m pip install {package}",
        )
    if switch:
        yield from _address(airflow, report, probed)
    prefix = options.get("statsd_prefix")
    if switch and report and all(sent.prefix != prefix for sent in report.inputs.values()):
        known = [sent.prefix for sent in report.inputs.values() if sent.prefix is not None]
        yield broken(
            f"{_stated(airflow, 'statsd_prefix')} The bridge takes only {' and '.join(map(repr, known)) or 'OTLP'}.",
            prefix_fix(prefix),
        )


def prefix_fix(prefix: str) -> str:
    return (
        "Give a deployment that prefix in airvane.yml, and run `airvane reload`:\n"
        f'deployments: {{prod: {{statsd_prefix: "{prefix}"}}}}'
    )


def what_is_sent(airflow: Installation, report: Report | None) -> Iterator[DoctorFinding]:
    options, switch = airflow.options, backend(airflow.options)
    if switch == "statsd_on":
        yield from _preset(airflow)
    if switch == "statsd_datadog_enabled":
        yield note("It uses Datadog's client, which wins over statsd_on. The bridge reads that too.")
    if switch == "otel_on":
        yield note("It sends OpenTelemetry, not StatsD. The bridge reads that too: see docs/otlp.md.")
    elif switch:
        for key, names in held_back(options, is_airflow_2=airflow.is_airflow_2).items():
            yield _fault(
                airflow, key, f"It holds back {some(names)}, which alerts need.", open_value(key), " --take-over"
            )
    if report and report.has_mapping and truth(options.get("legacy_names_on")) is False:
        yield warning(
            f"The bridge has a mapping file, which reads legacy names. {_stated(airflow, 'legacy_names_on')}",
            "Set it to True for as long as your old dashboards are in use.",
        )


def tag_that_raises(airflow: Installation) -> Iterator[DoctorFinding]:
    """For the versions that cannot write a number as a tag."""
    options, safe = airflow.options, safe_disabled_tags(airflow.options)
    has_tags = backend(options) == "statsd_on" and options.is_on("statsd_influxdb_enabled")
    if has_tags and options.get(DISABLED_TAGS).strip(", ") != safe:
        harm = "With tags on, this version raises a TypeError after each task, so its executor sees every task fail."
        yield _fault(airflow, DISABLED_TAGS, harm, safe)


def executor(airflow: Installation) -> Iterator[DoctorFinding]:
    options = airflow.options
    if blocks := blocking_executor(options, is_airflow_2=airflow.is_airflow_2):
        yield warning(blocks, OTHER_EXECUTOR)
    if "kubernetes" in options.get("executor", "core").lower() and not options.is_on("remote_logging", "logging"):
        yield warning(
            "Tasks run in pods, and remote logging is off. A task's log goes with its pod, so the link in a page "
            "finds nothing, unless the logs are on a shared volume.",
            "In [logging], set remote_logging = True, remote_base_log_folder and remote_log_conn_id.",
        )


def all_is_set(airflow: Installation) -> DoctorFinding:
    address = statsd_address(airflow.options)
    return ok(f"It is set to send to {address}." if address else "Its metrics are on.")


def _preset(airflow: Installation) -> Iterator[DoctorFinding]:
    options = airflow.options
    handler = options.get("stat_name_handler")
    if not handler:
        harm = "A DAG or task with a long or non-ASCII id will crash the scheduler, hang or fail."
        yield _fault(airflow, "stat_name_handler", harm, _HANDLER)
    elif handler != _HANDLER:
        yield warning(
            f"{_stated(airflow, 'stat_name_handler')} A metric that it renames is lost to the alerts, and a name that "
            "it refuses can crash the scheduler.",
            _how_to_set(airflow, "stat_name_handler", _HANDLER, " --take-over"),
        )
    if not options.is_on("statsd_influxdb_enabled"):
        yield warning(
            f"{_stated(airflow, 'statsd_influxdb_enabled')} With no tags, an id with a dot in it has to be guessed.",
            _how_to_set(airflow, "statsd_influxdb_enabled", "True"),
        )


def _address(airflow: Installation, report: Report | None, probed: ProbeResult | None) -> Iterator[DoctorFinding]:
    options, address = airflow.options, statsd_address(airflow.options)
    port = str(report.udp[0][1]) if report and report.udp else Options({}).get("statsd_port")
    if options.get("statsd_socket_path"):
        yield _fault(airflow, "statsd_socket_path", "The bridge listens on no Unix socket.", "", " --take-over")
    elif address is None:
        yield _fault(airflow, "statsd_port", "That is no port.", port, f" --take-over --port {port}")
    elif probed is ProbeResult.NO_SUCH_HOST:
        problem = "That name has no address. Airflow looks it up once, and then sends nothing until it is restarted."
        yield _fault(airflow, "statsd_host", problem, "THE_BRIDGES_HOST", " --take-over --host THE_BRIDGES_HOST")
    elif report and probed in {ProbeResult.REFUSED, ProbeResult.VANISHED}:
        yield _lost(airflow, address, report, probed)
    elif report and probed is None and _misses_the_port(address, report):
        yield _fault(airflow, "statsd_port", f"The bridge listens on {listening(report)}.", port)


def _misses_the_port(address: Address, report: Report) -> bool:
    """With no probe, only silence says that nothing on the way changes the port."""
    is_silent = not any(sent.is_sending for sent in report.inputs.values())
    return is_silent and all(address.port != port for _, port in report.udp)


def _lost(airflow: Installation, address: Address, report: Report, probed: ProbeResult | None) -> DoctorFinding:
    is_local = address.host in THIS_MACHINE
    if probed is ProbeResult.REFUSED:
        seen = f"Nothing listens at {address}."
    else:
        seen = (
            f"Another program has {address}." if is_local else f"What is sent to {address} does not reach the bridge."
        )
    problem = f"{seen} The bridge listens on {listening(report)}."
    ports = [port for _, port in report.udp]
    if ports and address.port not in ports:
        return _fault(airflow, "statsd_port", problem, str(ports[0]), f" --take-over --port {ports[0]}")
    if is_closed(report) and not is_local:
        return broken(
            f"{_stated(airflow, 'statsd_host')} {problem}",
            "If the bridge is on this machine, set statsd_host = localhost. If not, open it in airvane.yml:\n"
            "listen: {bridge_host: 0.0.0.0}",
        )
    return broken(
        f"{_stated(airflow, 'statsd_host')} {problem}",
        f"Set statsd_host to the bridge's machine, and let UDP port {address.port} through any firewall on the way.",
    )


def _fault(airflow: Installation, key: str, problem: str, value: str, flags: str = "") -> DoctorFinding:
    return broken(f"{_stated(airflow, key)} {problem}", _how_to_set(airflow, key, value, flags))


def _stated(airflow: Installation, key: str) -> str:
    options, value = airflow.options, airflow.options.get(key)
    if name := options.variable_of(key):
        in_file = options.in_file(key)
        overrides = (
            f", which overrides the file's {in_file or 'empty value'}" if airflow.file and in_file != value else ""
        )
        return f"The variable {name} is {value or 'empty'}{overrides}."
    return f"{key} is {value or 'not set'}."


def _kept(airflow: Installation, key: str) -> str:
    """The flags without which `airvane enable` would also undo an address or a prefix that is in use."""
    options, defaults = airflow.options, Options({})
    return "".join(
        f" --{name.removeprefix('statsd_')} {shlex.quote(options.in_file(name))}"
        for name in ("statsd_host", "statsd_port", "statsd_prefix")
        if name != key and options.is_on("statsd_on") and options.in_file(name) not in {defaults.get(name), "127.0.0.1"}
    )


def _how_to_set(airflow: Installation, key: str, value: str, flags: str = "") -> str:
    if name := airflow.options.variable_of(key):
        return f"Wherever Airflow's variables are set, remove it or correct it. Then restart Airflow:\n{name}={value}"
    if airflow.file:
        command = f"airvane enable {shlex.quote(str(airflow.file))}{flags}{_kept(airflow, key)}"
        return f"Run this, and restart Airflow:\n{command}"
    if key == "statsd_on":
        return "Give all of Airflow the variables that this prints, and restart it:\nairvane enable --print env"
    return f"Set this for all of Airflow, and restart it:\n{variable(key)}={value}"
