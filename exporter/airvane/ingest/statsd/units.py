"""The unit of a StatsD timer. All are labelled `ms`, but Airflow 2.11 and the Datadog client send some in seconds."""

from airvane.catalog.metric import Metric, Timing
from airvane.catalog.units import must_be_seconds
from airvane.ingest.statsd.senders import StatsdSender

_STOCK_DECIMALS = 6  # The `statsd` package always writes this many, and the Datadog client as many as there are.


def in_seconds(metric: Metric, text: bytes, value: float, sender: StatsdSender) -> bool:
    if metric.timing is Timing.MILLISECONDS:
        return False
    stock = len(text.partition(b".")[2]) == _STOCK_DECIMALS
    if metric.timing is Timing.BLOCK:
        return sender.datadog and not stock
    if not (sender.datadog or (stock and metric.timing is Timing.WAIT)):
        return False
    if must_be_seconds(value):
        sender.sends_seconds |= {metric}
    return metric in sender.sends_seconds
