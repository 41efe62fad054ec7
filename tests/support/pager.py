"""Follows a simulated bridge's incidents as Prometheus and Alertmanager would, and keeps what they would send."""

from types import SimpleNamespace

from airvane.detectors.incidents import IDENTITY
from tests.support.scrapes import Scrape


class Pager:
    def __init__(self, bridge):
        self.bridge = bridge
        self.open = {}
        self.messages = []
        """Each has its `title` (the severity, RESOLVED or CLOSED), `alert`, `dag_id`, `labels` and `at`."""

    def scrape(self):
        samples = Scrape(b"".join(self.bridge.core.scrape_incidents(by_prometheus=True)).decode()).samples
        shown = {tuple(map(each.labels.get, IDENTITY)): each.labels for each in samples}
        assert len(shown) == len(samples)
        for key, labels in self.open.items():
            if key not in shown:
                self._send("RESOLVED" if labels.get("recovered") else "CLOSED", labels)
        for key, labels in shown.items():
            if key not in self.open:
                self._send(labels["severity"].upper(), labels)
        self.open = shown

    def wait(self, seconds):
        for _ in range(seconds):
            self.bridge.wait(1)
            self.scrape()

    async def run_for(self, seconds):
        """For a bridge that polls."""
        for _ in range(seconds):
            await self.bridge.run_for(1)
            self.scrape()

    def skip(self, seconds):
        """Passes a long quiet time at a stroke."""
        self.bridge.skip_days(seconds / 86400)
        self.scrape()

    @property
    def sent(self):
        return [f"{each.title} {each.alert.removeprefix('Airflow')} {each.dag_id}".strip() for each in self.messages]

    @property
    def last(self):
        return self.messages[-1].labels

    def _send(self, title, labels):
        alert, dag_id = labels["alertname"], labels.get("dag_id", "")
        self.messages.append(
            SimpleNamespace(title=title, alert=alert, dag_id=dag_id, labels=labels, at=self.bridge.now)
        )
