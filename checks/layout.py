"""Each check yields a line for each place that breaks its rule."""

import ast
import graphlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import grimp

_PACKAGE = Path("exporter/airvane")
_SOURCES = (_PACKAGE, "plugin/src", "alert_rules", "benchmarks", "checks", "dashboards", "drill", "reference")
# Storage, and the code that runs for each StatsD line or OTLP point.
_MAY_SEE_CELLS = (
    "storage",
    "ingest/statsd",
    "ingest/otlp",
    "ingest/gauges.py",
    "ingest/samples.py",
    "ingest/totals.py",
)

type _Modules = dict[Path, ast.Module]


def faults(root: Path) -> list[str]:
    files = sorted(file for folder in _SOURCES for file in (root / folder).rglob("*.py"))
    modules = {file.relative_to(root): ast.parse(file.read_bytes(), file) for file in files}
    return [*_reused_class_names(modules), *_raw_cells(modules), *_misplaced_tests(root)]


def import_cycle(package: str) -> Iterator[str]:
    """Import-linter compares only siblings, so it misses a cycle through a package's own `__init__.py`."""
    graph = grimp.build_graph(package, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        yield f"These import each other: {' -> '.join(reversed(error.args[1]))}"


def _reused_class_names(modules: _Modules) -> Iterator[str]:
    places = defaultdict(list)
    for file, module in modules.items():
        for node in ast.walk(module):
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                places[node.name].append(f"{file}:{node.lineno}")
    for name, found in places.items():
        if len(found) > 1:
            yield f"{', '.join(found)}: each has a public class {name}. Give each a name of its own."


def _raw_cells(modules: _Modules) -> Iterator[str]:
    for file, module in modules.items():
        if file.is_relative_to(_PACKAGE) and not any(file.is_relative_to(_PACKAGE / part) for part in _MAY_SEE_CELLS):
            for node in ast.walk(module):
                if isinstance(node, ast.Attribute) and node.attr == "cells":
                    yield f"{file}:{node.lineno}: only storage and the hot path may use raw cells. Ask the Store."


def _misplaced_tests(root: Path) -> Iterator[str]:
    tests = root / "tests"
    for folder in sorted({file.parent.relative_to(tests) for file in tests.rglob("test_*.py")} - {Path("end_to_end")}):
        places = (root / folder, root / _PACKAGE / folder, root / _PACKAGE / f"{folder}.py")
        if not any(place.exists() for place in places):
            yield f"tests/{folder}: no folder or file of the source has this name. Tests mirror the source."
