"""The kinds of panel. Each is a plain dict, which `board.dashboard` places."""

# ruff: noqa: PLR0913 - a panel has many settings, each given by name

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, Literal

from grafanalib import core

from dashboards.kit import gaps, style
from dashboards.kit.corrections import DATA_SOURCE, PLUGIN_VERSION, Json, corrected
from dashboards.kit.queries import NO_BRIDGE, POLLED, first_that_holds
from dashboards.kit.staleness import current

NO_DATA = "No data"
_QUERY_PANEL_KEYS = "type title description interval maxDataPoints transformations fieldConfig options"


@dataclass(frozen=True)
class Column:
    """A table's column: a label of the first query, or the values of its own query. With no title, it is hidden."""

    title: str
    label: str | None = None
    query: str | None = None
    unit: str | None = None
    decimals: int | None = None
    words: dict[str, style.ValueText] | None = None
    steps: list[Json] | None = None
    link: Json | None = None
    link_word: str | None = None
    """What a column of addresses shows in their place."""
    width: int | None = None


def stat(
    title: str,
    description: str,
    query: str,
    *,
    needs_url: bool = False,
    witness: str = "",
    **looks: Any,  # noqa: ANN401
) -> Json:
    """One value, as it is at the end of the time range. `looks` are the settings of `_stat`.

    With `needs_url`, a panel that has no value says whether `url` is not set or the API cannot be read.
    A total over deployments names a `witness`: a series that a deployment has while it is counted.
    """
    words = looks.pop("words", {}) | gaps.NOT_SEEN_WORDS
    if witness:
        query, more = gaps.or_incomplete(query, witness)
        words |= more
        description += f' "{gaps.INCOMPLETE}" means that this is not known of every chosen deployment.'
    if needs_url:
        query, more = gaps.or_not_polled(query)
        words |= more
    return _stat(title, description, gaps.or_not_seen(query), words=words, **looks)


def heading(title: str, description: str, query: str, *, steps: list[Json], empty: str) -> Json:
    """A banner that shows the label `name`, in the colour of its value."""
    query = gaps.or_not_seen(query, name=gaps.BRIDGE_NOT_SEEN)
    panel = _stat(title, description, query, words=gaps.NOT_SEEN_WORDS, steps=steps, empty=empty, banner=True)
    panel["options"]["textMode"] = "name"
    panel["fieldConfig"]["defaults"]["displayName"] = "${__field.labels.name}"
    return panel


def _stat(
    title: str,
    description: str,
    query: str,
    *,
    words: gaps.Words,
    unit: str = style.COUNT,
    decimals: int | None = None,
    steps: list[Json] | None = None,
    link: Json | None = None,
    empty: str = NO_DATA,
    banner: bool = False,
) -> Json:
    """A banner is filled with the value's colour."""
    panel = core.Stat(
        title=title,
        description=description,
        format=unit,
        decimals=decimals,
        noValue=empty,
        color={"mode": "thresholds"},
        thresholds=steps or style.steps(style.PLAIN),
        mappings=[style.value_mapping(words), style.missing_mapping(empty)],
        reduceCalc="lastNotNull",
        colorMode="background_solid" if banner else "value",
        graphMode="none",
        textMode="value",
        maxDataPoints=None,
        extraJson={"fieldConfig": {"defaults": {"links": link and [link]}}},
    )
    return _with_queries(panel, [_target(query, instant=True)])


def polled_stat(title: str, description: str, query: str, **settings: Any) -> Json:  # noqa: ANN401
    """Of what the API says: zero where `query` has no result, and never a value that has stood still."""
    known = f"({query} or vector(0)) and on () ({POLLED})"
    return stat(title, description, known, needs_url=True, witness=POLLED, **settings)


def verdict(
    title: str, description: str, answers: dict[str, style.ValueText], *, banner: bool = True, empty: str = NO_DATA
) -> Json:
    """The words of the first condition in `answers` that has any result."""
    words = {str(position): word for position, word in enumerate(answers.values())}
    # One that has no words of its own for a bridge that is away gets those of any stat.
    panel = _stat if NO_BRIDGE in answers else stat
    return panel(title, description, first_that_holds(*answers), words=words, banner=banner, empty=empty)


def graph(
    title: str,
    description: str,
    lines: dict[str, str],
    *,
    unit: str,
    draw: Literal["lines", "bars", "points"] = "lines",
    states: Sequence[str] = (),
    empty: str = NO_DATA,
) -> Json:
    """A query for each legend, such as `{{pool}}`. `states` are those that the legend `{{state}}` stands for.

    Bars are stacked. A bar or a point spans `queries.EACH_STEP`, and points are joined across the times that have none.
    """
    dashed = {"custom.lineStyle": {"fill": "dash", "dash": [10, 10]}, "custom.fillOpacity": 0}
    if draw == "points":
        dashed |= {"custom.showPoints": "never", "custom.spanNulls": False}
    overrides = [
        style.override(name, {"color": style.fixed_color(color), **(dashed if name in style.GUIDE_COLORS else {})})
        for name in (*states, *lines)
        if (color := (style.STATE_COLORS | style.GUIDE_COLORS).get(name))
    ]
    many = not states and any("{{" in legend for legend in lines)
    panel = core.TimeSeries(
        title=title,
        description=description,
        unit=unit,
        valueMin=0,
        drawStyle="bars" if draw == "bars" else "line",
        lineInterpolation="stepAfter" if draw == "lines" else "linear",
        barAlignment=1 if draw == "bars" else 0,  # a bar covers the time after its point, which is what it counts
        lineWidth=0 if draw == "bars" else 2,
        fillOpacity=85
        if draw == "bars"
        else 0
        if many or draw == "points"
        else 8,  # under many lines, a shade turns to mud
        showPoints="always" if draw == "points" else "never",
        spanNulls=draw == "points",
        stacking={"mode": "normal" if draw == "bars" else "none"},
        tooltipMode="multi",
        overrides=overrides,
        interval="15s" if draw == "lines" else "1m",
        maxDataPoints=300 if draw == "lines" else 100,
        extraJson={"fieldConfig": {"defaults": {"noValue": empty, "decimals": 0 if unit == style.COUNT else None}}},
    )
    drawn = _with_queries(panel, [_target(query, legend=legend) for legend, query in lines.items()])
    del drawn["fieldConfig"]["defaults"]["thresholds"]
    return drawn


def bar_gauge(
    title: str,
    description: str,
    query: str,
    *,
    label: str,
    unit: str,
    maximum: float | None = None,
    steps: list[Json] | None = None,
    link: Json | None = None,
    few: int = 7,
    empty: str = NO_DATA,
) -> Json:
    """A bar for each of the highest few values, named by `label` and its deployment."""
    defaults = {
        "unit": unit,
        "min": 0,
        "max": maximum,
        "noValue": empty,
        "color": {"mode": "thresholds"},
        "mappings": [style.value_mapping(gaps.NOT_SEEN_WORDS), style.missing_mapping(empty)],
        "links": link and [link],
        # Grafana hides the name of a lone bar, unless it is set here.
        "displayName": f"${{__field.labels.{label}}} (${{__field.labels.deployment}})",
    }
    options = {"reduceOptions": {"calcs": ["lastNotNull"]}, "orientation": "horizontal", "displayMode": "basic"}
    # grafanalib's own BarGauge has the options of Grafana 6.
    panel = core.Panel(
        title=title, description=description, thresholds=steps or style.steps(style.BUSY), maxDataPoints=None
    ).panel_json(  # type: ignore[no-untyped-call]
        {"type": "bargauge", "fieldConfig": {"defaults": defaults, "overrides": []}, "options": options}
    )
    bars = gaps.or_not_seen(f"topk({few}, {query})", **{label: "Not known", "deployment": "any"})
    return _with_queries(panel, [_target(f"sort_desc({bars})", instant=True)])


def table(
    title: str,
    description: str,
    columns: Sequence[Column],
    *,
    sort_by: str,
    descending: bool = False,
    empty: str,
    key: str = "deployment, dag_id",
    large: bool = False,
    needs_url: bool = False,
    notes: str = "",
) -> Json:
    """A row for each result of the first query. Further queries fill in those rows, by `key`.

    A `large` table can be filtered. Each result of `notes` is a row that shows its label `note`.
    With `needs_url`, a table gets a row that says if `url` is not set or the API cannot be read.
    """
    rows, *others = [column.query for column in columns if column.query]
    columns = [Column("Note", label=gaps.NOTE), *columns]
    labels = ", ".join(column.label for column in columns if column.label)
    # Where a table has several queries, Grafana shows its bare headings in place of `noValue`.
    rows = gaps.with_notes(
        rows, key.split(", ") if others else (), needs_url=needs_url, empty=empty if others else None, more=notes
    )
    queries = [f"max by ({labels}) ({rows})"]
    # Grafana takes seconds to merge thousands of rows if one query has no result, so each gets one that fills no row.
    filler = gaps.labelled("vector(NaN)", **dict.fromkeys(key.split(", "), "-"))
    queries += [f"max by ({key}) ({other})" + f" or on () {filler}" * large for other in others]
    letters = iter(ascii_uppercase)
    fields = {column.label or f"Value #{next(letters)}": column.title for column in columns}
    # Grafana leaves the letter off when a table has one query.
    if not others:
        fields = {field.removesuffix(" #A"): title for field, title in fields.items()}
    not_of_the_first = {"fieldName": "Value #A" if others else "Value", "config": {"id": "isNull", "options": {}}}
    organize = {
        "excludeByName": dict.fromkeys(["Time", *(field for field, title in fields.items() if not title)], True),
        "indexByName": {field: position for position, field in enumerate(fields)},
        "renameByName": {field: title for field, title in fields.items() if title},
    }
    panel = core.Table(
        title=title,
        description=description,
        unit=style.TEXT,
        thresholds=style.steps(style.PLAIN),
        filterable=large,
        overrides=[
            # Or an empty cell would show the message of the empty table.
            style.override(None, {"noValue": "-", "mappings": [style.missing_mapping("-")]}),
            *(override for override in map(_column_override, columns) if override["properties"]),
        ],
        transformations=[
            {"id": "merge", "options": {}},
            {"id": "filterByValue", "options": {"type": "exclude", "match": "any", "filters": [not_of_the_first]}},
            {"id": "organize", "options": organize},
        ],
        maxDataPoints=None,
        extraJson={
            "fieldConfig": {"defaults": {"noValue": empty, "custom": {"displayMode": None, "minWidth": 120}}},
            "options": {"sortBy": [{"displayName": sort_by, "desc": descending}]},
        },
    )
    return _with_queries(panel, [{**_target(query, instant=True), "format": "table"} for query in queries])


def _column_override(column: Column) -> Json:
    mappings = [style.value_mapping(column.words)] if column.words else []
    mappings += [style.address_mapping(column.link_word)] if column.link_word else []
    properties = {
        "unit": column.unit,
        "decimals": column.decimals,
        "mappings": mappings or None,
        "thresholds": {"mode": "absolute", "steps": column.steps} if column.steps else None,
        "custom.cellOptions": {"type": "color-text"} if column.words or column.steps else None,
        "custom.width": column.width,
        "links": [column.link] if column.link else None,
    }
    return style.override(column.title, properties)


def _target(query: str, *, instant: bool = False, legend: str = "") -> Json:
    target = core.Target(expr=current(query), instant=instant, legendFormat=legend, datasource=DATA_SOURCE)
    return corrected(target, "datasource expr instant legendFormat") | ({} if instant else {"range": True})


def _with_queries(panel: object, targets: list[Json]) -> Json:
    return {
        **corrected(panel, _QUERY_PANEL_KEYS),
        "pluginVersion": PLUGIN_VERSION,
        "datasource": DATA_SOURCE,
        "targets": [{"refId": letter, **target} for letter, target in zip(ascii_uppercase, targets, strict=False)],
    }
