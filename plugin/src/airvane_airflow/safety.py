"""Keeps our faults out of Airflow, and Airflow's secrets out of our events."""

import contextlib
import logging
import re
import sys
import time
import traceback
from collections.abc import Iterator

log = logging.getLogger("airvane_airflow")

LONGEST_TEXT = 4000

# An Airflow whose objects have changed fails the same hook for every task.
_WARN_EVERY = 3600.0
_warned_at: dict[str, float] = {}

# Airflow 3 has two maskers, each with secrets of its own. One that was never imported holds none.
_MASKERS = (
    "airflow.utils.log.secrets_masker",
    "airflow.sdk.execution_time.secrets_masker",
    "airflow._shared.secrets_masker",
    "airflow.sdk._shared.secrets_masker",
)


@contextlib.contextmanager
def never_raising(what: str) -> Iterator[None]:
    """Airflow 2 lets a listener's exception fail the task or stop the scheduler. Its time-outs and signals pass."""
    try:
        yield
    except Exception:
        if what not in _warned_at or time.monotonic() > _warned_at[what] + _WARN_EVERY:
            _warned_at[what] = time.monotonic()
            log.warning("Airvane could not report %s. It logs this at most once an hour", what, exc_info=True)


def masked(text: str) -> str:
    """Masks before it shortens, since half a secret would not be recognised."""
    maskers = [module for name in _MASKERS if (module := sys.modules.get(name))]
    if not maskers or not all(hasattr(masker, "redact") for masker in maskers):
        return "(withheld: Airflow's secrets masker was not found)"
    for masker in maskers:
        text = masker.redact(text)
    if len(text) <= LONGEST_TEXT:
        return text
    # A message begins with its cause, and a traceback ends with it.
    half = LONGEST_TEXT // 2 - 3
    # The bridge knows a secret by the name before it, so neither part may end or begin between the two.
    head, tail = re.sub(r"\S{1,200}\Z", "", text[:half]), text[-half:]
    tail = tail.partition("\n")[2] or re.sub(r"\A(?:.{0,200}\s|.{200})", "", tail)
    return f"{head}\n...\n{tail}"


def error_text(error: BaseException | str) -> str:
    if isinstance(error, BaseException):
        error = "".join(traceback.format_exception_only(error))
    return masked(str(error).strip())
