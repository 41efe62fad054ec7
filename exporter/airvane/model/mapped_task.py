"""Which indexes of a mapped task have failed in one run."""

import msgspec

from airvane.model.run import OPEN_TRY, TaskTry

_MOST_NAMED = 10


class MappedTask(msgspec.Struct, omit_defaults=True, gc=False):
    latest: dict[int, tuple[int, float, bool]] = {}
    """For each index that failed or was run again: its try, when that was known, and whether it failed."""
    length: int | None = None
    """As Airflow gave it."""

    def add(self, index: int, task_try: TaskTry) -> None:
        # A try that has ended never runs again, and one that failed shows as retried once it is cleared.
        is_result = task_try.state not in (*OPEN_TRY, "retrying")
        new = task_try.try_number, task_try.as_of if is_result else 0.0, task_try.state == "failed"
        self.latest[index] = max(self.latest.get(index, new), new)

    def sentence(self, task_id: str, seen: int, *, all_were_seen: bool) -> str | None:
        """`seen` is one more than the highest index that has been reported."""
        failed = sorted(index for index, (_, _, has_failed) in self.latest.items() if has_failed)
        if not failed:
            return None
        least = max(seen, failed[-1] + 1)
        total = self.length or (least if all_were_seen else f"at least {least}")
        *others, last = [
            *map(str, failed[:_MOST_NAMED]),
            *[f"{len(failed) - _MOST_NAMED} more"] * (len(failed) > _MOST_NAMED),
        ]
        named = f"indexes {', '.join(others)} and {last}" if others else f"index {last}"
        return f"{len(failed)} of {total} mapped tasks of {task_id} failed: {named}."
