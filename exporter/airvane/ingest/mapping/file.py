"""The mapping file as it is written."""

import re
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import msgspec
import yaml

from airvane.settings import SettingsError
from airvane.settings.values import Duration

ObserverType = Literal["histogram", "summary", ""]
MatchType = Literal["glob", "regex", ""]
_Finite = Annotated[float, msgspec.Meta(ge=-1e100, le=1e100)]


class _Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Seconds(float):
    """A duration that may be zero."""


class Objective(_Section, frozen=True):
    quantile: Annotated[float, msgspec.Meta(ge=0, le=1)]
    error: float = 0.0


class SummaryOptions(_Section, frozen=True):
    quantiles: tuple[Objective, ...] = ()
    max_age: Seconds = Seconds()
    age_buckets: int = 0
    buf_cap: int = 0


class HistogramOptions(_Section, frozen=True):
    buckets: tuple[float, ...] = ()


class Common(_Section, frozen=True, kw_only=True):
    """The keys of both `defaults` and a mapping. `timer_type`, `buckets` and `quantiles` are older spellings."""

    match_type: MatchType = ""
    ttl: Seconds = Seconds()
    observer_type: ObserverType = ""
    timer_type: ObserverType = ""
    summary_options: SummaryOptions = SummaryOptions()
    histogram_options: HistogramOptions = HistogramOptions()
    buckets: tuple[float, ...] = ()
    quantiles: tuple[Objective, ...] = ()


class Defaults(Common, frozen=True):
    glob_disable_ordering: bool = False


class Mapping(Common, frozen=True):
    match: str
    name: str = ""
    labels: dict[str, str] = {}
    honor_labels: bool = False
    help: str = ""
    action: Literal["map", "drop", ""] = ""
    match_metric_type: Literal["counter", "gauge", "observer", "timer", ""] = ""
    scale: _Finite = 1.0


class MappingFile(_Section, frozen=True):
    defaults: Defaults = Defaults()
    mappings: tuple[Mapping, ...] = ()


class _Loader(yaml.SafeLoader):
    """Leaves `no` and `007` as text, and takes a key with no value as absent."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:  # noqa: FBT001, FBT002
        return {key: value for key, value in super().construct_mapping(node, deep).items() if value is not None}


def read_file(path: Path) -> MappingFile:
    try:
        with path.open("rb") as file:
            written = yaml.load(file, _Loader)  # noqa: S506 - it is a SafeLoader
        return msgspec.convert(written or {}, MappingFile, strict=False, dec_hook=_seconds)
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}") from None
    except yaml.reader.ReaderError as error:
        raise SettingsError(f"{path}: save it as UTF-8 text: {error.reason} at byte {error.position}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        problem = re.sub(r"Object contains unknown field (.*)", r"the key \1 is not supported", problem)
        problem = re.sub(r"Object missing required field (.*)", r"the key \1 is missing", problem)
        problem = problem.replace("Invalid enum value", "unknown value")
        raise SettingsError(": ".join(filter(None, [str(path), place.rstrip("`"), problem]))) from None


def _seconds(_kind: type, text: object) -> Seconds:
    return Seconds(0 if re.fullmatch(r"0+[a-z]*", str(text)) else Duration.parse(str(text)))
