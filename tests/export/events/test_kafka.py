"""The real client, against librdkafka's mock cluster, which speaks Kafka's protocol on loopback."""

import json
import logging

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition

from tests.export.events.samples import task, tasks
from tests.export.events.servers import Route
from tests.support.ports import free_port
from tests.support.waiting import until


@pytest.fixture
def brokers():
    host = Producer({"test.mock.num.brokers": 2, "logger": logging.getLogger("mock")})
    yield [f"{broker.host}:{broker.port}" for broker in host.list_topics(timeout=30).brokers.values()]
    host.flush()


def consume(brokers, count):
    consumer = Consumer({"bootstrap.servers": ",".join(brokers), "group.id": "test", "enable.auto.commit": False})
    partitions = consumer.list_topics(timeout=30).topics["airvane-events"].partitions
    consumer.assign([TopicPartition("airvane-events", partition, 0) for partition in partitions])
    messages = []
    until(lambda: messages.extend(consumer.consume(1000, 0.2)) or len(messages) >= count, "the messages")
    consumer.close()
    return messages


def test_each_dags_events_arrive_in_order_under_its_key(tmp_path, brokers):
    events = [task(dag_id=f"dag{number % 7}", task_id=f"t{number}") for number in range(700)]
    with Route(tmp_path, {"kafka": {"brokers": brokers}}, events) as route:
        assert route.drained().delivered == 700
    by_key = {}
    for message in consume(brokers, 700):
        document = json.loads(message.value())
        assert message.headers() == [("id", document["id"].encode())]
        by_key.setdefault(message.key().decode(), []).append(document["task_id"])
    assert by_key == {f"dag{dag}": [f"t{number}" for number in range(dag, 700, 7)] for dag in range(7)}


def test_a_message_that_is_too_large_is_set_aside(tmp_path, brokers):
    kafka = {"brokers": brokers, "options": {"message.max.bytes": 2000}}
    with Route(tmp_path, {"kafka": kafka}, [task(file="e" * 5000), *tasks(2)]) as route:
        assert route.drained().delivered == 2
        assert "too large" in route.rejects()["load"]


def test_events_wait_for_a_broker_that_is_down(tmp_path, brokers, caplog, capfd):
    with Route(tmp_path, {"kafka": {"brokers": f"127.0.0.1:{free_port()}", "timeout": "500ms"}}, tasks(3)) as route:
        assert route.failing().events == 3
    assert "Connection refused" in caplog.text
    assert "Connection refused" not in capfd.readouterr().err
    with Route(tmp_path, {"kafka": {"brokers": brokers}}, []) as route:
        assert route.drained().delivered == 3
    assert len(consume(brokers, 3)) == 3


def test_a_wrong_option_is_named_and_no_password_is(tmp_path, brokers, caplog):
    kafka = {"brokers": brokers, "options": {"sasl.password": "hunter2", "sasl.pasword": "hunter2"}}
    with Route(tmp_path, {"kafka": kafka}, tasks(1)) as route:
        assert route.failing().events == 1
    assert 'No such configuration property: "sasl.pasword"' in caplog.text
    assert "hunter2" not in caplog.text
