from airvane.model.critical_path import critical_path
from airvane.model.run import TaskTry


def tried(task_id, started, ended, state="success", **fields):
    ids = {"deployment": "prod", "dag_id": "d", "run_id": "r", "task_id": task_id}
    return TaskTry(**ids, state=state, as_of=1000, started=started, ended=ended, **fields)


def tasks_on(*arguments):
    return [each.task_id for each in critical_path(*arguments)]


DIAMOND = [tried("start", 1, 10), tried("quick", 11, 20), tried("slow", 11, 50), tried("join", 52, 60)]


def test_the_path_takes_the_branch_that_ended_last():
    assert tasks_on(DIAMOND) == tasks_on(DIAMOND[::-1]) == ["start", "slow", "join"]


def test_known_edges_keep_an_unrelated_task_off_the_path():
    tries = [*DIAMOND, tried("aside", 1, 51)]
    upstream = {"start": (), "quick": ("start",), "slow": ("start",), "join": ("quick", "slow"), "aside": ()}

    assert tasks_on(tries, upstream) == ["start", "slow", "join"]


def test_each_try_of_a_task_is_on_it_and_a_task_that_never_began_is_not():
    tries = [tried("a", 30, 40, try_number=2), tried("a", 1, 10, "retrying", try_number=1), tried("b", None, 41)]

    assert [each.try_number for each in critical_path(tries)] == [1, 2]


def test_the_path_of_an_open_run_leads_to_the_task_that_has_been_open_longest():
    tries = [*DIAMOND[:2], tried("slow", 11, None, "running"), tried("other", 21, None, "running")]

    assert tasks_on(tries) == ["start", "slow"]
    assert critical_path([]) == []
