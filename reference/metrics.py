"""docs/metrics.md, from the catalog and from the families that the bridge declares."""

from collections.abc import Iterable
from contextlib import closing

from airvane import catalog
from airvane.base.clock import Clock
from airvane.base.drops import Reason
from airvane.base.families import Family, Tier
from airvane.bridge.core import Core
from airvane.catalog.metric import Metric
from airvane.settings import Settings
from airvane.storage.store import Store
from airvane.viewer.series import FAMILIES as OF_THE_VIEWER
from reference.writing import table

_INTRODUCTION = """\
# Metrics

<!-- Made by `python -m reference`. -->

Every `airflow_*` series has a `deployment` label. Ids are labels, spelt as in Airflow. Units are seconds. A name means
the same for every Airflow version, over StatsD or OTLP. A label that Airflow did not send is left out.

A summary has `_sum` and `_count`. Series marked ⚡ are in `/metrics?tier=fast`, which the alert rules read, and the
rest in `/metrics?tier=bulk`. Plain `/metrics` has both. The stack scrapes the bulk in two parts: `?tier=slow`, which
has the series marked 🐢, each minute, and `?tier=medium` every 15 s. So a `rate` of a slow series needs a window of
`4m`. [The bridge](bridge.md) says how it treats legacy duplicates and gauges.
"""
_HEADING = ("Series", "Type", "Labels", "Meaning")


def metrics_page() -> str:
    with closing(Store(None, Clock())) as store:
        core = Core(store, Settings())
        families = [family for family in (*core.stored, *(each.family for each in core.derived)) if family.exported]
        own = [_own_row(each.name, each.type, each.documentation) for each in core.own.collect()]
    from_catalog = {metric.family for metric in catalog.METRICS}
    worked_out = sorted({family for family in families if family not in from_catalog}, key=lambda each: each.name)
    sections = {
        **{subject: _catalog_table(metrics) for subject, metrics in catalog.SUBJECTS.items()},
        "Worked out by the bridge": table(_HEADING, [_row(each) for each in worked_out if not _is_own(each)]),
        "Airvane itself": table(
            _HEADING, sorted([*own, *map(_row, filter(_is_own, worked_out)), *map(_row, OF_THE_VIEWER)])
        ),
        "Reasons for a drop": table(
            ("`reason`", "The input was refused or lost because"),
            [(f"`{reason.name.lower()}`", reason.value) for reason in Reason],
        ),
        "Left out on purpose": table(
            ("Airflow's name", "Why"),
            [(f"`{each.name}`", each.dropped_because) for each in catalog.METRICS if not each.family],
        ),
    }
    return _INTRODUCTION + "".join(f"\n## {title}\n\n{text}" for title, text in sections.items())


def _catalog_table(metrics: Iterable[Metric]) -> str:
    sources: dict[Family, list[str]] = {}
    for metric in metrics:
        if metric.family:
            sources.setdefault(metric.family, []).append(f"`{metric.name}`")
    return table((*_HEADING, "From"), [(*_row(family), ", ".join(names)) for family, names in sources.items()])


def _row(family: Family) -> tuple[str, ...]:
    labels = ", ".join(f"`{label}`" for label in family.labels)
    return (
        f"`{family.name}`{' ⚡' * family.fast}{' 🐢' * (family.tier is Tier.SLOW)}",
        family.kind,
        labels,
        family.help.replace("|", r"\|"),
    )


def _own_row(name: str, kind: str, help_text: str) -> tuple[str, ...]:
    labels = "`reason`" if name == "airvane_dropped" else ""
    return f"`{name}{'_total' * (kind == 'counter')}` ⚡", kind, labels, help_text


def _is_own(family: Family) -> bool:
    return family.name.startswith("airvane_")
