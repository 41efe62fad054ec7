"""What a panel, a variable or a mark holds for a selection. No query runs but a dashboard's own."""

import asyncio
import re
from collections.abc import Mapping, Sequence

from airvane.clients.prometheus import Prometheus, Series, number
from airvane.viewer.model import Choice, Graph, Mark, QueryPanel, TablePanel
from airvane.viewer.selection import Selection

Json = dict[str, object]
_Row = dict[str, str | float | None]

_MARK_POINTS = 500
_LEGEND_LABEL = re.compile(r"\{\{\s*(\w+)\s*\}\}")


async def panel_contents(panel: QueryPanel, selection: Selection, prometheus: Prometheus) -> Json:
    if isinstance(panel, Graph):
        return await _lines(panel, selection, prometheus)
    answers = await asyncio.gather(
        *(prometheus.at(selection.fill(target.expr), selection.end) for target in panel.targets)
    )
    if isinstance(panel, TablePanel):
        return table_contents(panel, answers)
    values = [{"labels": series.metric, "value": number(series.value[1])} for answer in answers for series in answer]
    return {"field": panel.field_config.defaults, "values": values}


def table_contents(panel: TablePanel, answers: Sequence[Sequence[Series]]) -> Json:
    """As Grafana's transformations make it: the first query's rows, filled in by the labels that the others have."""
    names = ["Value"] if len(answers) == 1 else [f"Value #{target.ref_id}" for target in panel.targets]
    rows: list[_Row] = [{**series.metric, names[0]: number(series.value[1])} for series in answers[0]]
    for name, answer in zip(names[1:], answers[1:], strict=True):
        key = sorted({label for series in answer for label in series.metric})
        values = {tuple(map(series.metric.get, key)): number(series.value[1]) for series in answer}
        for row, series in zip(rows, answers[0], strict=True):
            row[name] = values.get(tuple(map(series.metric.get, key)))
    organizing = panel.transformations[2].options
    present = {name for row in rows for name, value in row.items() if value is not None}
    shown = sorted(present & organizing.rename_by_name.keys(), key=organizing.index_by_name.__getitem__)
    titles = {name: organizing.rename_by_name[name] for name in shown}
    columns = [{"name": name, "title": title, "field": panel.field_config.of(title)} for name, title in titles.items()]
    return {"columns": columns, "rows": rows}


async def _lines(panel: Graph, selection: Selection, prometheus: Prometheus) -> Json:
    step = selection.step(panel.interval, panel.max_data_points)
    times = _aligned(selection, step)
    answers = await asyncio.gather(
        *(prometheus.over(selection.fill(target.expr, step), times[0], times[-1], step) for target in panel.targets)
    )
    lines = []
    for target, answer in zip(panel.targets, answers, strict=True):
        for series in answer:
            name = _legend(target.legend_format, series.metric)
            known = {round(time): number(value) for time, value in series.values}
            # A step with no sample is a gap, which a line must not bridge.
            lines.append({"name": name, "field": panel.field_config.of(name), "values": [*map(known.get, times)]})
    return {"times": list(times), "step": step, "lines": lines}


async def options(choice: Choice, selection: Selection, prometheus: Prometheus) -> list[str]:
    selector, _, label = choice.query.removeprefix("label_values(").removesuffix(")").rpartition(", ")
    return sorted(await prometheus.label_values(selection.fill(selector), label, selection.start, selection.end))


async def spans(mark: Mark, selection: Selection, prometheus: Prometheus) -> list[Json]:
    """Each unbroken stretch of time in which one of the mark's series is above zero, or each moment that it gives."""
    step = selection.step(mark.step, _MARK_POINTS)
    times = _aligned(selection, step)
    found: list[Json] = []
    for series in await prometheus.over(selection.fill(mark.expr, step), times[0], times[-1], step):
        title = _legend(mark.title_format, series.metric)
        if mark.use_value_for_time:
            moments = {float(value) / 1000 for _, value in series.values}
            starts = ends = sorted(moment for moment in moments if selection.start <= moment <= selection.end)
        else:
            active = {time for time, value in series.values if float(value) > 0}
            starts = sorted(time for time in active if time - step not in active)
            ends = sorted(time for time in active if time + step not in active)
        found += [
            {"title": title, "color": mark.icon_color, "start": start, "end": end}
            for start, end in zip(starts, ends, strict=True)
        ]
    return found


def _aligned(selection: Selection, step: int) -> range:
    """Whole steps, as in Grafana, so that a bar keeps its height from one refresh to the next."""
    return range(int(selection.start // step * step), int(selection.end) + 1, step)


def _legend(template: str, labels: Mapping[str, str]) -> str:
    return _LEGEND_LABEL.sub(lambda label: labels.get(label[1], ""), template)
