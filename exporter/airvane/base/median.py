"""A median without `statistics`, which would load `decimal` and `fractions` into an idle bridge."""

from collections.abc import Iterable


def median(values: Iterable[float]) -> float:
    """There must be at least one."""
    ordered = sorted(values)
    middle = len(ordered) // 2
    return (ordered[middle] + ordered[~middle]) / 2
