"""The part of Grafana's dashboard JSON that the viewer can draw. Reading anything else fails, and names it."""

import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from airvane.base.errors import UserError

Color = Literal["green", "orange", "red", "blue", "yellow", "purple", "text", "gray"]
Unit = Literal[
    "locale", "s", "percentunit", "bytes", "suffix:/s", "suffix:x", "dateTimeFromNow", "time:MMM D, HH:mm:ss", "string"
]
Span = Annotated[str, msgspec.Meta(pattern=r"^\d+[smhd]$")]

# Matches a text whose only `$`s are the placeholders that the viewer fills in.
_VALUE = r"\w+:(queryparam|percentencode)|(__data\.fields|__field\.labels)\.\w+:percentencode|__value\.raw:raw"
_Url = Annotated[
    str,
    msgspec.Meta(pattern=rf"^([^$]|\$\{{(__url_time_range|viewer_url:raw|{_VALUE})\}})*$"),
]
_OfLabels = Annotated[str, msgspec.Meta(pattern=r"^([^$]|\$\{__field\.labels\.\w+\})+$")]
_Empty = Annotated[list[None], msgspec.Meta(max_length=0)]


class GrafanaObject(msgspec.Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    pass


class DataSource(GrafanaObject, frozen=True):
    type: Literal["prometheus"]
    uid: Literal["${datasource}"]


class Target(GrafanaObject, frozen=True):
    ref_id: str
    datasource: DataSource
    expr: str
    format: Literal["table"] | None = None
    instant: bool = False
    range: bool = False
    legend_format: str = ""


class ColorStep(GrafanaObject, frozen=True):
    color: Color
    value: float | None


class ColorSteps(GrafanaObject, frozen=True):
    mode: Literal["absolute"]
    steps: list[ColorStep]


class MappedText(GrafanaObject, frozen=True):
    text: str
    color: Color


class ValueMapping(GrafanaObject, frozen=True, tag="value"):
    options: dict[str, MappedText]


class AddressMatch(GrafanaObject, frozen=True):
    pattern: Literal["http.+"]
    result: dict[Literal["text"], str]


class AddressMapping(GrafanaObject, frozen=True, tag="regex"):
    options: AddressMatch


class MissingMatch(GrafanaObject, frozen=True):
    match: Literal["null+nan"]
    result: MappedText


class MissingMapping(GrafanaObject, frozen=True, tag="special"):
    options: MissingMatch


class Coloring(GrafanaObject, frozen=True):
    mode: Literal["thresholds", "palette-classic", "fixed"]
    fixed_color: Color | None = None


class Link(GrafanaObject, frozen=True):
    title: str
    url: _Url
    target_blank: bool = False


class Custom(GrafanaObject, frozen=True):
    """A graph's settings, then a table's."""

    draw_style: Literal["line", "bars"] = "line"
    line_width: int = 1
    fill_opacity: int = 0
    stacking: dict[Literal["mode"], Literal["normal"]] | None = None
    line_interpolation: Literal["stepAfter", "linear"] = "linear"
    bar_alignment: Literal[1] = 1
    show_points: Literal["never", "always"] = "never"
    span_nulls: bool = False
    line_style: dict[Literal["fill", "dash"], Literal["dash"] | list[int]] | None = None

    filterable: bool = False
    min_width: int | None = None
    width: int | None = None
    cell_options: dict[Literal["type"], Literal["color-text"]] | None = None


class Field(GrafanaObject, frozen=True):
    unit: Unit
    no_value: str
    thresholds: ColorSteps | None = None
    decimals: int | None = None
    min: Literal[0] | None = None
    max: float | None = None
    color: Coloring | None = None
    display_name: _OfLabels | None = None
    mappings: tuple[ValueMapping | AddressMapping | MissingMapping, ...] = ()
    links: Annotated[tuple[Link, ...], msgspec.Meta(max_length=1)] = ()
    custom: Custom = Custom()


class Matcher(GrafanaObject, frozen=True):
    id: Literal["byName", "byRegexp"]
    options: str

    def takes(self, name: str) -> bool:
        return self.options == name if self.id == "byName" else bool(re.fullmatch(self.options, name))


class Property(GrafanaObject, frozen=True):
    id: str
    value: object


class Override(GrafanaObject, frozen=True):
    matcher: Matcher
    properties: list[Property]


class FieldConfig(GrafanaObject, frozen=True):
    defaults: Field
    overrides: list[Override]

    def __post_init__(self) -> None:
        for override in self.overrides:
            self.of(override.matcher.options)

    def of(self, name: str) -> Field:
        """The settings of the column or line of that name."""
        settings = msgspec.to_builtins(self.defaults)
        for override in self.overrides:
            for change in override.properties if override.matcher.takes(name) else ():
                group, _, key = change.id.rpartition(".")
                (settings.setdefault(group, {}) if group else settings)[key] = change.value
        return msgspec.convert(settings, Field)


class Merge(GrafanaObject, frozen=True, tag_field="id", tag="merge"):
    options: GrafanaObject


class IsNull(GrafanaObject, frozen=True, tag_field="id", tag="isNull"):
    options: GrafanaObject


class NotOfTheFirstQuery(GrafanaObject, frozen=True):
    field_name: Literal["Value", "Value #A"]
    config: IsNull


class Excluding(GrafanaObject, frozen=True):
    type: Literal["exclude"]
    match: Literal["any"]
    filters: tuple[NotOfTheFirstQuery]


class Filter(GrafanaObject, frozen=True, tag_field="id", tag="filterByValue"):
    options: Excluding


class Organizing(GrafanaObject, frozen=True):
    exclude_by_name: dict[str, Literal[True]]
    index_by_name: dict[str, int]
    rename_by_name: dict[str, str]


class Organize(GrafanaObject, frozen=True, tag_field="id", tag="organize"):
    options: Organizing


class Reduce(GrafanaObject, frozen=True):
    calcs: tuple[Literal["lastNotNull"]]


class StatOptions(GrafanaObject, frozen=True):
    reduce_options: Reduce
    color_mode: Literal["value", "background_solid"]
    text_mode: Literal["value", "name"]
    graph_mode: Literal["none"]


class BarGaugeOptions(GrafanaObject, frozen=True):
    reduce_options: Reduce
    orientation: Literal["horizontal"]
    display_mode: Literal["basic"]


class GraphOptions(GrafanaObject, frozen=True):
    tooltip: dict[Literal["mode"], Literal["multi"]]


class Sort(GrafanaObject, frozen=True):
    display_name: str
    desc: bool


class TableOptions(GrafanaObject, frozen=True):
    sort_by: tuple[Sort]


class Panel(GrafanaObject, frozen=True, kw_only=True):
    id: int
    title: str
    grid_pos: dict[Literal["x", "y", "w", "h"], int]


class RowPanel(Panel, frozen=True, tag="row"):
    collapsed: Literal[False]
    panels: _Empty


class QueryPanel(Panel, frozen=True, kw_only=True):
    description: str
    plugin_version: str
    datasource: DataSource
    targets: list[Target]
    field_config: FieldConfig


class Stat(QueryPanel, frozen=True, tag="stat"):
    options: StatOptions


class BarGauge(QueryPanel, frozen=True, tag="bargauge"):
    options: BarGaugeOptions


class Graph(QueryPanel, frozen=True, tag="timeseries"):
    options: GraphOptions
    interval: Span
    max_data_points: int


class TablePanel(QueryPanel, frozen=True, tag="table"):
    options: TableOptions
    transformations: tuple[Merge, Filter, Organize]


class DataSourceVariable(GrafanaObject, frozen=True, tag="datasource"):
    name: Literal["datasource"]
    label: str
    query: Literal["prometheus"]
    current: dict[str, str]


class ViewerUrl(GrafanaObject, frozen=True, tag="constant"):
    name: Literal["viewer_url"]
    query: str
    hide: Literal[2]


class Choice(GrafanaObject, frozen=True, tag="query"):
    name: str
    label: str
    datasource: DataSource
    query: Annotated[str, msgspec.Meta(pattern=r"^label_values\(.+, \w+\)$")]
    refresh: Literal[2]
    sort: Literal[1]
    multi: bool = False
    include_all: bool = False
    all_value: str = ""
    current: dict[Literal["text", "value"], Literal["All", "$__all"]] | None = None


class Mark(GrafanaObject, frozen=True):
    name: str
    datasource: DataSource
    enable: Literal[True]
    icon_color: Color
    expr: str
    step: Span
    title_format: str
    use_value_for_time: bool = False


class OtherDashboards(GrafanaObject, frozen=True, tag_field="type", tag="dashboards"):
    title: str
    tags: tuple[Literal["airvane"]]
    keep_time: Literal[True]
    include_vars: Literal[True]


class ViewerPage(GrafanaObject, frozen=True, tag_field="type", tag="link"):
    """The viewer has these in its own menu."""

    title: str
    url: str


class Dashboard(GrafanaObject, frozen=True):
    uid: str
    title: str
    description: str
    tags: list[str]
    editable: Literal[False]
    graph_tooltip: int
    refresh: Span
    schema_version: int
    time: dict[Literal["from", "to"], str]
    timezone: Literal["browser"]
    templating: dict[Literal["list"], list[DataSourceVariable | ViewerUrl | Choice]]
    annotations: dict[Literal["list"], list[Mark]]
    links: tuple[OtherDashboards | ViewerPage, ...]
    panels: list[RowPanel | Stat | BarGauge | Graph | TablePanel]

    @property
    def choices(self) -> list[Choice]:
        return [variable for variable in self.templating["list"] if isinstance(variable, Choice)]


def load_dashboards(folder: Path) -> dict[str, Dashboard]:
    """By uid."""
    dashboards = {}
    for path in sorted(folder.glob("*.json")):
        try:
            dashboard = msgspec.json.decode(path.read_bytes(), type=Dashboard)
        except msgspec.DecodeError as error:
            raise UserError(f"the viewer cannot draw {path}: {error}") from error
        dashboards[dashboard.uid] = dashboard
    return dashboards
