"""Gauges from several schedulers, and what becomes of a gauge when its sender goes quiet."""

BEAT = "scheduler_heartbeat:1|c"
RUNNING = {"state": "running"}


def schedule(bridge, running_by_sender, seconds):
    for _ in range(seconds):
        for sender, running in running_by_sender.items():
            bridge.send(BEAT, f"executor.running_tasks:{running}|g", sender=sender)
        bridge.wait(1)


def schedulers_and_tasks(bridge):
    scrape = bridge.scrape()
    return scrape.value("airflow_schedulers"), scrape.value("airflow_executor_tasks", **RUNNING)


def test_executors_add_up_over_live_schedulers(bridge):
    schedule(bridge, {1: 30, 2: 12}, 1)
    assert schedulers_and_tasks(bridge) == (2, 42)

    schedule(bridge, {1: 30}, 13)
    assert schedulers_and_tasks(bridge) == (2, 42)

    schedule(bridge, {1: 30}, 3)
    assert schedulers_and_tasks(bridge) == (1, 30)

    bridge.wait(21)
    assert schedulers_and_tasks(bridge) == (0, None)


def test_a_scheduler_counts_before_its_first_heartbeat(bridge):
    schedule(bridge, {1: 30}, 1)
    bridge.send("executor.running_tasks:12|g", "scheduler.scheduler_loop_duration:20.000000|ms", sender=2)

    assert schedulers_and_tasks(bridge) == (2, 42)


def test_a_restarted_scheduler_replaces_the_old_one(bridge):
    schedule(bridge, {1: 30}, 5)
    schedule(bridge, {2: 7}, 16)

    assert schedulers_and_tasks(bridge) == (1, 7)


def test_tasks_that_outlive_their_scheduler_on_its_socket_do_not_keep_it_alive(bridge):
    schedule(bridge, {1: 30}, 5)
    bridge.keep_sending("task.cpu_usage.orders.load:5|g", seconds=25)

    assert schedulers_and_tasks(bridge) == (0, None)


def test_a_restart_of_the_bridge_never_shows_a_false_zero(bridge):
    schedule(bridge, {1: 30}, 5)
    bridge.restart(down_for=600)

    assert bridge.scrape().value("airflow_schedulers") is None
    assert bridge.scrape().value("airflow_component_silence_seconds") <= 2


def test_a_dead_scheduler_stays_dead_through_a_restart(bridge):
    bridge.send(BEAT)
    beat_at = bridge.scrape().value("airflow_heartbeat_timestamp_seconds")
    bridge.wait(50)
    bridge.restart(down_for=600)
    bridge.wait(20)

    assert bridge.scrape().value("airflow_component_silence_seconds") == 70
    assert bridge.scrape().value("airflow_heartbeat_timestamp_seconds") == beat_at


def test_a_frozen_bridge_does_not_blame_airflow(bridge):
    bridge.send(BEAT)
    bridge.now += 600
    list(bridge.core.tick())

    assert bridge.scrape().value("airflow_component_silence_seconds") <= 2


def test_several_executors_of_one_scheduler_add_up_and_their_duplicates_do_not(bridge):
    for executor, running in (("LocalExecutor", 3), ("CeleryExecutor", 4)):
        bridge.send(f"executor.running_tasks.{executor}:{running}|g", f"executor.running_tasks:{running}|g")
        bridge.send(f"executor.running_tasks,executor_class_name={executor}:{running}|g", sender=2)

    assert bridge.scrape().value("airflow_executor_tasks", **RUNNING) == 14


def test_database_wide_gauges_are_never_added(bridge):
    for sender, slots in ((1, 126), (2, 128)):
        bridge.send(f"pool.open_slots.etl:{slots}|g", "dag_processing.import_errors:2|g", sender=sender)
    bridge.wait(2)

    assert bridge.scrape().value("airflow_pool_slots", pool="etl", state="open") in {126, 128}
    assert bridge.scrape().value("airflow_dag_import_errors") == 2


def test_a_gauge_ends_soon_after_its_sender_goes_quiet(bridge):
    bridge.send("pool.starving_tasks.etl:7|g", "pool.open_slots.etl:1|g")
    bridge.wait(2)
    assert bridge.scrape().value("airflow_pool_starving_tasks") == 7

    bridge.wait(65)
    assert bridge.scrape().select("airflow_pool_starving_tasks") == []
    assert bridge.scrape().select("airflow_pool_slots") == []


def test_a_deleted_pool_ends_while_the_others_go_on(bridge):
    bridge.send("pool.open_slots,pool_name=old:1|g")
    bridge.keep_sending(BEAT, "pool.open_slots,pool_name=etl:2|g", seconds=70)

    assert bridge.scrape().by("airflow_pool_slots", "pool") == {"etl": 2}
    assert bridge.scrape().select("airflow_pool_starving_tasks", pool="old") == []


def test_where_airflow_sends_nothing_to_mean_zero_it_reads_zero(bridge):
    bridge.send("pool.starving_tasks,pool_name=etl:7|g", "ti.running,queue=q,dag_id=orders,task_id=load:3|g")
    bridge.keep_sending(BEAT, "pool.open_slots,pool_name=etl:1|g", "pool.open_slots,pool_name=idle:1|g", seconds=60)

    scrape = bridge.scrape()
    assert [sample.value for sample in scrape.select("airflow_pool_starving_tasks")] == [0, 0]
    assert scrape.value("airflow_task_instances", **RUNNING) == 0


def test_a_gauge_of_a_parse_pass_lasts_while_its_sender_is_alive(bridge):
    bridge.send("dag_processing.import_errors:2|g", sender=7)
    bridge.keep_sending("dag_processor_heartbeat:1|c", seconds=900, sender=7)
    assert bridge.scrape().value("airflow_dag_import_errors") == 2

    bridge.restart()
    bridge.keep_sending("dag_processor_heartbeat:1|c", seconds=300, sender=7)
    assert bridge.scrape().value("airflow_dag_import_errors") == 2

    bridge.keep_sending(BEAT, seconds=70)
    assert bridge.scrape().value("airflow_dag_import_errors") is None


def test_a_gauge_that_waited_for_its_duplicate_does_not_overwrite_a_newer_one(bridge):
    bridge.send("pool.open_slots.etl:1|g", sender=1)
    bridge.wait(0.5)
    bridge.send("pool.open_slots,pool_name=etl:2|g", sender=2)
    bridge.wait(2)

    assert bridge.scrape().value("airflow_pool_slots") == 2


def test_tasks_on_a_dead_schedulers_socket_make_no_false_zero(bridge):
    bridge.send(BEAT, "scheduler.tasks.starving:7|g")
    bridge.keep_sending("task.cpu_usage.orders.load:5|g", seconds=60)

    assert bridge.scrape().select("airflow_scheduler_examined_tasks") == []


def test_a_flood_of_executors_does_not_shut_out_a_known_one(bridge):
    bridge.send("executor.running_tasks,name=Local:3|g")
    bridge.send(*(f"executor.queued_tasks,name={number}:1|g" for number in range(3100)), sender=2)
    bridge.reload("")
    bridge.send("executor.running_tasks,name=Local:4|g")

    assert bridge.scrape().value("airflow_executor_tasks", **RUNNING) == 4
    assert bridge.scrape().dropped() == {"series_limit": 101}


def test_thousands_of_unsent_gauges_all_come_to_zero(bridge):
    bridge.send(*(f"ti.running,queue=q,dag_id=orders,task_id={number}:1|g" for number in range(7000)))
    bridge.keep_sending(BEAT, seconds=50)

    assert [sample.value for sample in bridge.scrape().select("airflow_task_instances")] == [0] * 7000
