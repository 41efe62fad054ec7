"""How much is asked of an API that answers at once, and so is polled as often as it ever is."""

import re


async def test_3000_hourly_dags_of_ten_tasks_take_under_two_requests_a_second_and_one_for_earlier_runs(connect):
    api, bridge = await connect()
    for number in range(3000):
        api.dag(f"d{number}", schedule="@hourly", due_in=3600)
    for number in range(300):
        api.task("d0", "open", f"t{number}", "running")
    bridge.streaming = True
    await bridge.run_for(1)
    for dag in bridge.core.tracker.dags:
        dag.history_read = True
    for step in range(65):
        if step == 25:  # From here on, each stretch is also read for the second time.
            api.requests.clear()
        for dag_id in (f"d{step * 4 + number}" for number in range(4)):
            api.run(dag_id, "r", "success")
            for task in range(10):
                api.task(dag_id, "r", f"t{task}", "success")
        await bridge.run_for(5)
    assert api.requests["/api/v2/dags"] == 60
    earlier = sum(count for path, count in api.requests.items() if re.search(r"/dags/d\d+/dagRuns", path))
    assert 0 < earlier / 200 <= 1
    assert (api.requests.total() - earlier) / 200 < 2
