"""Names outside the catalog: a user's own, or a newer Airflow's. They pass through under a prefix of their own."""

import re

from airvane.base.drops import Dropped, Reason
from airvane.base.families import Family, Kind
from airvane.base.labels import label_text
from airvane.catalog.metric import NOW_AND_THEN, Effect, Metric, Timing, Type
from airvane.settings.model import Limits
from airvane.storage.store import Store

PREFIX = "airflow_custom_"

_NOT_A_WORD = re.compile(r"[^a-z0-9]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
# Endings that tell Prometheus that a sample belongs to another kind of family.
_TYPED_ENDING = re.compile(r"_(total|count|sum|bucket|created|info)$")
_TAKEN_LABELS = frozenset({"deployment", "instance", "job", "le", "quantile"})
_MOST_TAGS = 32
_KINDS = {Type.COUNTER: Kind.COUNTER, Type.GAUGE: Kind.GAUGE, Type.TIMER: Kind.SUMMARY}


class CustomNames:
    def __init__(self, store: Store) -> None:
        self.limits = Limits()
        self._store = store
        self._metrics: dict[str, Metric] = {}
        for table in list(store.tables.values()):
            if table.name.startswith(PREFIX):
                self._declare(table.name, next(type_ for type_, kind in _KINDS.items() if kind is table.kind))
        self._recount()
        store.on_forget.append(lambda _slots: self._recount())

    def series(self, deployment: str, name: str, type_: Type, tags: dict[str, str], unit: str) -> tuple[Metric, str]:
        """The metric and label text for that name, once the series has its place. `unit` may end a timer's name."""
        if len(tags) > _MOST_TAGS:
            raise Dropped(Reason.MALFORMED)
        if max(map(len, (name, *tags, *tags.values()))) > self.limits.id_characters:
            raise Dropped(Reason.ID_TOO_LONG)
        family_name = _family_name(name, type_, unit)
        labels = label_text(
            deployment=deployment, **dict(sorted((_label_name(key), text) for key, text in tags.items()))
        )
        metric = self._metrics.get(family_name)
        if metric and metric.type is not type_:
            raise Dropped(Reason.WRONG_TYPE)
        if metric is None or labels not in self._store.tables[family_name].slots:
            if self._size >= self.limits.custom_series:
                raise Dropped(Reason.CUSTOM_SERIES_LIMIT)
            if self._store.size >= self._store.limit:
                raise Dropped(Reason.SERIES_LIMIT)
            self._size += 1
        return metric or self._declare(family_name, type_), labels

    def _declare(self, name: str, type_: Type) -> Metric:
        is_gauge = type_ is Type.GAUGE
        family = Family(
            name, _KINDS[type_], "A metric outside Airvane's catalog.", shown_for=NOW_AND_THEN if is_gauge else None
        )
        self._store.table(family)
        effect = Effect.WHILE_SENDER_LIVES if is_gauge else Effect.ORDINARY
        metric = self._metrics[name] = Metric(name, type_, family, effect=effect, timing=Timing.MILLISECONDS)
        return metric

    def _recount(self) -> None:
        tables = self._store.tables
        for name in [name for name in self._metrics if not tables[name].slots]:
            del self._metrics[name], tables[name]
        self._size = sum(len(tables[name].slots) for name in self._metrics)


def _family_name(name: str, type_: Type, unit: str) -> str:
    stem = PREFIX + _words(name)
    if stem == PREFIX:
        raise Dropped(Reason.MALFORMED)
    if type_ is Type.COUNTER:
        return stem.removesuffix("_total") + "_total"
    if type_ is Type.TIMER and unit:
        return f"{stem.removesuffix(f'_{unit}')}_{unit}"
    return f"{stem}_value" if _TYPED_ENDING.search(stem) else stem


def _label_name(key: str) -> str:
    name = _words(key)
    return name if name[:1].isalpha() and name not in _TAKEN_LABELS else f"tag_{name}"


def _words(text: str) -> str:
    # Letters outside ASCII are kept as their code, so that two such names stay two.
    ascii_text = _CAMEL_HUMP.sub("_", text).encode("ascii", "backslashreplace").decode()
    return _NOT_A_WORD.sub("_", ascii_text.lower()).strip("_")
