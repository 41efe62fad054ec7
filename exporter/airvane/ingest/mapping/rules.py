"""What a mapping file makes of a StatsD name, by statsd_exporter's rules."""

import itertools
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from airvane.catalog.metric import Type
from airvane.ingest.mapping.file import Defaults, Mapping, read_file
from airvane.settings import SettingsError

Captures = dict[str, str]
Matcher = Callable[[str], Captures | None]

_GLOB = re.compile(r"(\*|[\w-]+)(\.(\*|[\w-]+))*", re.ASCII)
_NAME = re.compile(r"(?!\d)(\w|\$\d|\$\{\w+\})+", re.ASCII)
_LABEL = re.compile(r"(?!\d|__)\w+", re.ASCII)
_REFERENCE = re.compile(r"\$(?:(\$)|\{(\w+)\}|(\w+))", re.ASCII)
_UNSAFE = re.compile(r"-+|\W", re.ASCII)
_TYPES = {"counter": Type.COUNTER, "gauge": Type.GAUGE, "observer": Type.TIMER, "timer": Type.TIMER}

_USUAL_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0)
_USUAL_QUANTILES = (0.5, 0.9, 0.99)
_USUAL_MAX_AGE = 600.0


class Observer(NamedTuple):
    """How a timer is shown: as a histogram if it has buckets, else as a summary."""

    buckets: tuple[float, ...] | None
    quantiles: tuple[float, ...] = ()
    max_age: float = 0.0


@dataclass(frozen=True, slots=True)
class Rule:
    written: Mapping
    observer: Observer
    ttl: float


class Match(NamedTuple):
    rule: Rule
    name: str
    labels: dict[str, str]
    mapped: bool


class Rules:
    def __init__(self, path: Path) -> None:
        file = read_file(path)
        defaults = file.defaults
        globs: list[tuple[Matcher, Rule]] = []
        regexes: list[tuple[Matcher, Rule]] = []
        place = "defaults"
        try:
            self._unmapped = _rule(Mapping(match=""), defaults)
            for number, mapping in enumerate(file.mappings):
                place = f"mappings[{number}]"
                _check_names(mapping)
                if (mapping.match_type or defaults.match_type) == "regex":
                    regexes.append((_regex(mapping.match), _rule(mapping, defaults)))
                else:
                    globs.append((_glob(mapping.match), _rule(mapping, defaults)))
        except ValueError as error:
            raise SettingsError(f"{path}: {place}: {error}") from None
        if defaults.glob_disable_ordering:
            globs.sort(key=lambda glob: [part == "*" for part in glob[1].written.match.split(".")])
        self._in_order = globs + regexes

    def __len__(self) -> int:
        return len(self._in_order)

    def match(self, name: str, type_: Type, tags: dict[str, str]) -> Match:
        labels = {safe_name(key): text for key, text in tags.items() if key and text}
        for matcher, rule in self._in_order:
            written = rule.written
            if _TYPES.get(written.match_metric_type, type_) is type_ and (captures := matcher(name)) is not None:
                own = {label: _expand(template, captures) for label, template in written.labels.items()}
                labels = own | labels if written.honor_labels else labels | own
                return Match(rule, safe_name(_expand(written.name, captures)), labels, mapped=True)
        return Match(self._unmapped, safe_name(name), labels, mapped=False)


def safe_name(text: str) -> str:
    name = _UNSAFE.sub("_", text)
    return f"_{name}" if name[:1].isdigit() else name


def _check_names(mapping: Mapping) -> None:
    if mapping.action != "drop" and not _NAME.fullmatch(mapping.name):
        raise ValueError(f"name {mapping.name!r} must be letters, digits, `_` and references such as ${{1}}")
    for label in mapping.labels:
        if not _LABEL.fullmatch(label):
            raise ValueError(
                f"label {label!r} must be letters, digits and `_`, and start with neither a digit nor `__`"
            )


def _rule(mapping: Mapping, defaults: Defaults) -> Rule:
    both = (mapping, defaults)
    if _first(each.observer_type or each.timer_type for each in both) == "histogram":
        buckets = _first(each.histogram_options.buckets or each.buckets for each in both) or _USUAL_BUCKETS
        if not all(low < high for low, high in itertools.pairwise([-math.inf, *buckets])):
            raise ValueError("buckets must be numbers in rising order")
        observer = Observer(tuple(bound for bound in buckets if bound != math.inf))
    else:
        objectives = _first(each.summary_options.quantiles or each.quantiles for each in both) or ()
        quantiles = tuple(sorted({each.quantile for each in objectives})) or _USUAL_QUANTILES
        observer = Observer(None, quantiles, _first(each.summary_options.max_age for each in both) or _USUAL_MAX_AGE)
    return Rule(mapping, observer, mapping.ttl or defaults.ttl)


def _first[Value](values: Iterable[Value]) -> Value | None:
    return next(filter(None, values), None)


def _glob(text: str) -> Matcher:
    if not _GLOB.fullmatch(text):
        raise ValueError(f"match {text!r} is not a glob, in which `*` is a whole part. Add `match_type: regex`")
    match = re.compile(re.escape(text).replace(r"\*", "([^.]*)")).fullmatch

    def matcher(name: str) -> Captures | None:
        found = match(name)
        return {str(number): part for number, part in enumerate(found.groups(), 1)} if found else None

    return matcher


def _regex(text: str) -> Matcher:
    # RE2 has the syntax that these files are written in, and no name can make it take long.
    import re2  # type: ignore[import-untyped]

    options = re2.Options()
    options.log_errors = False
    try:
        pattern = re2.compile(text, options)
    except re2.error as error:
        raise ValueError(f"match {text!r} is not a regular expression: {error.args[0].decode()}") from None

    def matcher(name: str) -> Captures | None:
        if not (found := pattern.search(name)):
            return None
        numbered = {str(number): part for number, part in enumerate((found[0], *found.groups("")))}
        return numbered | dict(found.groupdict(""))

    return matcher


def _expand(template: str, captures: Captures) -> str:
    return _REFERENCE.sub(lambda found: found[1] or captures.get(found[2] or found[3], ""), template)
