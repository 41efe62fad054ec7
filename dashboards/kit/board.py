"""A whole dashboard: its layout, variables, marks and links."""

# ruff: noqa: PLR0913 - a dashboard has many settings, each given by name

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grafanalib import core

from dashboards.kit import links, marks
from dashboards.kit.corrections import SCHEMA_VERSION, Json, corrected
from dashboards.kit.variables import DAG, ON_EVERY_DASHBOARD

GRID_WIDTH = 24
_TAG = "airvane"
_SHARED_CROSSHAIR = 1
_KEYS = "uid title description tags editable graphTooltip refresh schemaVersion time timezone templating annotations"

_OTHER_DASHBOARDS = {"type": "dashboards", "title": "Airvane", "tags": [_TAG], "keepTime": True, "includeVars": True}
_PAGES = [
    {"type": "link", "title": title, "url": f"${{viewer_url:raw}}/{title.lower()}"}
    for title in ("Incidents", "Runs", "Report")
]


@dataclass(frozen=True)
class PanelRow:
    """Panels side by side, of equal width unless `widths` shares out the grid's 24 columns."""

    panels: Sequence[Json]
    height: int
    widths: Sequence[int] = ()


def dashboard(
    name: str, title: str, description: str, *, variables: Sequence[Json], layout: Sequence[PanelRow | str], since: str
) -> Json:
    """`name` is the module's name. A string in `layout` is the heading of the lines below it."""
    board = core.Dashboard(
        uid=links.uid(name),
        title=title,
        description=description,
        tags=[_TAG],
        editable=False,
        graphTooltip=_SHARED_CROSSHAIR,
        refresh="30s",
        schemaVersion=SCHEMA_VERSION,
        time=core.Time(f"now-{since}", "now"),
        timezone="browser",
        templating=core.Templating([*ON_EVERY_DASHBOARD, *variables]),
        annotations=core.Annotations(marks.OF_THE_DAG if DAG in variables else marks.OF_ALL),
    )
    panels = [{"id": number, **panel} for number, panel in enumerate(_placed(layout), start=1)]
    return {**corrected(board, _KEYS), "links": [_OTHER_DASHBOARDS, *_PAGES], "panels": panels}


def _placed(layout: Sequence[PanelRow | str]) -> Iterator[Json]:
    top = 0
    for entry in layout:
        line = PanelRow([_heading(entry)], height=1) if isinstance(entry, str) else entry
        widths = line.widths or [GRID_WIDTH // len(line.panels)] * len(line.panels)
        left = 0
        for panel, width in zip(line.panels, widths, strict=True):
            yield {**panel, "gridPos": corrected(core.GridPos(h=line.height, w=width, x=left, y=top), "x y w h")}
            left += width
        top += line.height


def _heading(title: str) -> Json:
    return corrected(core.RowPanel(title=title), "type title collapsed panels")
