"""One playing of a drill: what it expects to be sent, and what was."""

import contextlib
import threading
import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import click

# Longer than any alert's own waits. Only a fault reaches it.
PATIENCE = 300.0


@dataclass
class Notification:
    at: float
    status: str
    labels: dict[str, str]
    annotations: dict[str, str]
    dags: list[str]
    expected: bool = False

    def __str__(self) -> str:
        subject = self.labels.get("dag_id", "")
        return f"{self.labels.get('alertname')} {subject} {self.status}".replace("  ", " ")


def _dags(page: Any) -> list[str]:  # noqa: ANN401
    return [alert["labels"].get("dag_id", "") for alert in page["alerts"]]


class Pager:
    """Hands out each notification of a webhook once, so that a repeat is left over."""

    def __init__(self, webhook: Any) -> None:  # noqa: ANN401
        self._webhook = webhook
        self._received: list[Notification] = []
        self._lock = threading.Lock()

    def take(self, status: str, labels: Mapping[str, str], since: float) -> Notification | None:
        with self._lock:
            for each in self._unexpected():
                # A resolution has the very labels of its page, and another alert may have those and more.
                fits = labels == each.labels if status == "resolved" else labels.items() <= each.labels.items()
                if each.at >= since and each.status == status and fits:
                    each.expected = True
                    return each
        return None

    def left_over(self) -> list[Notification]:
        with self._lock:
            return self._unexpected()

    def _unexpected(self) -> list[Notification]:
        new = list(zip(self._webhook.times, self._webhook.pages, strict=False))[len(self._received) :]
        self._received += [
            Notification(at, page["status"], page["commonLabels"], page["commonAnnotations"], _dags(page))
            for at, page in new
        ]
        return [each for each in self._received if not each.expected]


@dataclass
class ReceivedPage:
    notification: Notification
    after: float
    resolved_after: float | None = None


@dataclass
class Trial:
    name: str
    pager: Pager
    patience: float = PATIENCE
    began: float = field(default_factory=time.time)
    ended: float | None = None
    caused_at: float = field(default_factory=time.time)
    pages: list[ReceivedPage] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    note: str = ""

    def caused(self, at: float | None = None) -> None:
        """Pages are timed from this moment, or else from the drill's start."""
        self.caused_at = at or time.time()

    def check(self, holds: object, fault: str) -> None:
        if not holds:
            self.faults.append(fault)
            self.say(f"FAULT: {fault}")

    def expect(self, alert: str, *, says: str = "", links: str = "", **labels: str) -> ReceivedPage | None:
        """`says` must stand in an annotation, and `links` names one that must be given. With no `alert`, any fits."""
        found = self._wait("firing", ({"alertname": alert} if alert else {}) | labels, self.caused_at)
        self.check(found, f"no {alert}")
        if found is None:
            return None
        page = ReceivedPage(found, found.at - self.caused_at)
        self.pages.append(page)
        self.say(f"{found} after {page.after:.0f} s")
        self.check(any(says in text for text in found.annotations.values()), f"{alert} does not say {says!r}")
        self.check(not links or found.annotations.get(links), f"{alert} has no {links}")
        return page

    def expect_surge(self, dags: Collection[str], most: int, **labels: str) -> list[ReceivedPage]:
        """Takes messages about failures until all those DAGs are named. Gives the pages of those that came alone."""
        left, messages = set(dags), []
        while left and (found := self._wait("firing", {"alertname": "AirflowDagFailed"} | labels, self.caused_at)):
            left -= set(found.dags)
            messages.append(ReceivedPage(found, found.at - self.caused_at))
            self.say(f"{len(found.dags)} DAGs in one message after {messages[-1].after:.0f} s")
        self.pages += messages
        self.check(not left, f"{len(left)} DAGs were never named")
        self.check(len(messages) <= most, f"{len(messages)} messages are more than {most}")
        return [page for page in messages if "surge" not in page.notification.labels]

    def check_came_within(self, seconds: float) -> None:
        self.check(all(page.after <= seconds for page in self.pages), f"the page took over {seconds} s")

    @contextlib.contextmanager
    def repairing(self, *pages: ReceivedPage | None, says: str = "", recovered: bool | None = None) -> Iterator[None]:
        """The block runs even if a page never came. A resolution from before it does not count."""
        began = time.time()
        yield
        for page in filter(None, pages):
            found = self._wait("resolved", page.notification.labels, began)
            self.check(found, f"{page.notification.labels['alertname']} did not resolve after the repair")
            if found:
                page.resolved_after = found.at - began
                self.say(f"{found} after {page.resolved_after:.0f} s")
                ended = found.annotations.get("ended", "")
                self.check(says in ended, f"its ending does not say {says!r}, but {ended!r}")
                self.check(recovered in {None, found.annotations.get("recovered") != "false"}, "its title is wrong")

    def passes(self, page: ReceivedPage | None) -> None:
        """For an alert on a bare event, which needs no repair."""
        with self.repairing(page):
            pass

    def say(self, text: str) -> None:
        click.echo(f"{time.strftime('%H:%M:%S')} {self.name}: {text}", err=True)

    def _wait(self, status: str, labels: Mapping[str, str], since: float) -> Notification | None:
        deadline = time.monotonic() + self.patience
        while (found := self.pager.take(status, labels, since)) is None and time.monotonic() < deadline:
            time.sleep(0.25)
        return found


def blame(notification: Notification, trials: list[Trial]) -> None:
    """On the drill that it names, or else those that were playing, or else the last before it."""
    before = [trial for trial in trials if trial.began <= notification.at] or trials[:1]
    named = [trial for trial in before if trial.name in notification.labels.values()]
    playing = [trial for trial in before if trial.ended is None or trial.ended >= notification.at]
    for trial in named or playing or before[-1:]:
        trial.check(holds=False, fault=f"unexpected: {notification}")
