"""What people changed, from the audit log. Only the name of a changed thing is decoded, never its value."""

import msgspec

from airvane.export.events.errors import error_line
from airvane.ingest.api import families
from airvane.ingest.api.changes import Changes
from airvane.ingest.api.deployment import Site
from airvane.ingest.api.inventory import Roster
from airvane.ingest.api.readings import Sample
from airvane.ingest.api.rows import AuditRow
from airvane.model.event import Event
from airvane.storage.database import Database

_LOOK_BACK = 3600.0
_MOST_SHOWN = 50
_SHOWN_FOR = 86400.0
_PAUSE_OR_NOT = "pause_or_unpause"

# Each action, with its events in Airflow 3, and in Airflow 2. There, `*` stands for `api.` and for `ui.`.
_ACTIONS = {
    _PAUSE_OR_NOT: ("paused patch_dag patch_dags", "paused *patch_dag *patch_dags"),
    "pause": ("cli_dag_pause drain_completed", "cli_dag_pause"),
    "unpause": ("cli_dag_unpause", "cli_dag_unpause"),
    "trigger": ("trigger_dag_run cli_dag_trigger", "trigger *post_dag_run cli_dag_trigger"),
    "backfill": ("create_backfill cli_create_backfill", "cli_dag_backfill"),
    "clear_run": ("clear_dag_run clear_dag_runs", "dagrun_clear *clear_dag_run"),
    "clear_task": (
        "post_clear_task_instances cli_task_clear",
        "clear action_clear action_clear_downstream *post_clear_task_instances cli_task_clear",
    ),
    "mark_run": ("patch_dag_run bulk_dag_runs", "dagrun_failed dagrun_success *update_dag_run_state"),
    "mark_task": (
        "patch_task_instance bulk_task_instances",
        "action_set_failed action_set_success *patch_task_instance *post_set_task_instances_state",
    ),
    "delete_run": ("delete_dag_run", "*delete_dag_run"),
    "delete_dag": ("delete_dag cli_dag_delete", "delete *delete_dag cli_dag_delete"),
    "create_variable": ("post_variable", "variable.create *variable.create"),
    "edit_variable": (
        "patch_variable bulk_variables cli_variables_set",
        "variable.edit *variable.edit cli_variables_set",
    ),
    "delete_variable": (
        "delete_variable cli_variables_delete",
        "variable.delete *variable.delete cli_variables_delete",
    ),
    "create_connection": (
        "post_connection cli_connections_add",
        "connection.create *connection.create cli_connections_add",
    ),
    "edit_connection": ("patch_connection bulk_connections", "connection.edit *connection.edit"),
    "delete_connection": (
        "delete_connection cli_connections_delete",
        "connection.delete *connection.delete cli_connections_delete",
    ),
    "create_pool": ("post_pool", "pool.create *post_pool"),
    "edit_pool": ("patch_pool bulk_pools cli_pool_set", "pool.edit *patch_pool cli_pool_set"),
    "delete_pool": ("delete_pool cli_pool_delete", "pool.delete *delete_pool cli_pool_delete"),
}
_OF_AIRFLOW_3, _OF_AIRFLOW_2 = (
    {
        name.replace("*", prefix): action
        for action, names in _ACTIONS.items()
        for name in names[version].split()
        for prefix in ("api.", "ui.")
    }
    for version in (0, 1)
)
_NAMED_BY = {
    "variable": ("key", "variable_key"),
    "connection": ("connection_id", "conn_id"),
    "pool": ("name", "pool_name", "pool"),
}


class Audit:
    def __init__(self, site: Site, database: Database, roster: Roster) -> None:
        self._site = site
        self._roster = roster
        self._changes: Changes[AuditRow] = Changes(
            site,
            database,
            "audit",
            lambda since, until: site.api.audit(list(self._actions), since, until),
            look_back=_LOOK_BACK,
        )

    @property
    def _actions(self) -> dict[str, str]:
        return _OF_AIRFLOW_2 if self._site.api.client.is_airflow_2 else _OF_AIRFLOW_3

    async def poll(self) -> None:
        await self._changes.read(self._take)
        oldest = self._site.clock.wall - _SHOWN_FOR
        self._site.write(families.AUDIT, [mark for mark in self._site.read(families.AUDIT) if mark.value > oldest])

    async def _take(self, row: AuditRow) -> None:
        site, action = self._site, self._actions.get(row.event)
        if action is None or self._changes.has_seen(row.event_log_id):
            return
        self._changes.note(row.event_log_id)
        extra = _fields(row.extra)
        if extra.get("dry_run") == "true":
            return
        if action == _PAUSE_OR_NOT:
            resumed = extra.get("is_paused", "").lower() == "false" or extra.get("scheduling_state") == "active"
            action = "unpause" if resumed else "pause"
        names = _NAMED_BY.get(action.partition("_")[2])
        target = next((extra[name] for name in names if name in extra), "") if names else row.task_id or row.run_id
        labels = {"action": action, "user": row.owner, "target": target, "dag_id": row.dag_id}
        shown = {name: text if name == "dag_id" else error_line(text) for name, text in labels.items() if text}
        marks = [mark for mark in site.read(families.AUDIT) if mark.labels != shown]
        site.write(families.AUDIT, [*marks, Sample(shown, site.ours(row.when))][-_MOST_SHOWN:])
        if site.ours(row.when) >= site.began:
            site.publish(
                Event(
                    kind="audit",
                    at=row.when,
                    source="api",
                    deployment=site.name,
                    audit_id=row.event_log_id,
                    action=action,
                    user=shown.get("user"),
                    target=shown.get("target"),
                    dag_id=row.dag_id,
                    run_id=row.run_id,
                    task_id=row.task_id,
                    base_url=site.settings.link,
                )
            )
        if action in {"pause", "unpause", "delete_dag"} and (dag := site.dags.get(site.name, row.dag_id or "")):
            await self._roster.introduce(dag, again=True)
            if action == "pause" and dag.paused:
                dag.paused_by = shown.get("user")
                site.dags.save(dag)


def _fields(extra: str | None) -> dict[str, str]:
    wanted = {"dry_run", "is_paused", "scheduling_state", *(name for names in _NAMED_BY.values() for name in names)}
    try:
        fields = msgspec.json.decode(extra or "", type=dict[str, msgspec.Raw])
        values = {name: msgspec.json.decode(raw) for name, raw in fields.items() if name in wanted}
    except msgspec.DecodeError:
        return {}
    return {name: value if isinstance(value, str) else str(value).lower() for name, value in values.items()}
