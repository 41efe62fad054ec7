"""What is silenced, by whom and until when."""

from collections import Counter

from airvane.stack.paging.silences import subject, who_and_when
from airvane.tools.status.facts import Facts
from airvane.tools.status.model import ListedSilence, Triage


def mark_silenced(facts: Facts, triages: list[Triage]) -> list[ListedSilence]:
    """Marks each DAG that has a silenced alert, and gives every silence that holds or is planned."""
    said = {silence.id: who_and_when(silence) for silence in facts.silences}
    covered = [(alert.labels, each) for alert in facts.silenced for each in alert.status.silenced_by if each in said]
    by_dag = {(labels.get("deployment"), labels.get("dag_id", "")): said[each] for labels, each in covered}
    for triage in triages:
        for trouble in triage.dags:
            trouble.silenced = by_dag.get((triage.deployment, trouble.dag_id)) if trouble.dag_id else None
    counts = Counter(each for _, each in covered)
    return [
        ListedSilence(each.id, subject(each), said[each.id], each.comment, counts[each.id]) for each in facts.silences
    ]
