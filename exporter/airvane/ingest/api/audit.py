"""What people changed, from the audit log. Only the name of a changed thing is decoded, never its value."""

import msgspec

from airvane.catalog.releases import NO_AUDIT_FILTER
from airvane.ingest.api.changes import ChangeFeed
from airvane.ingest.api.client import Forbidden
from airvane.ingest.api.deployment import PolledDeployment
from airvane.ingest.api.inventory import DagInventory
from airvane.ingest.api.rows import AuditRow
from airvane.model.error_text import error_line
from airvane.model.event import Event
from airvane.model.observation import Observation
from airvane.storage.database import Database

_LOOK_BACK = 3600.0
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
    "note_run": ("", "*set_dag_run_note"),
    "note_task": ("", "*set_task_instance_note"),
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
# Entries of no DAG, which Airflow 3 shows only to a login that is shown those of variables. Each start makes one.
_OF_NO_DAG = ("cli_scheduler", "cli_api_server", "post_variable", "patch_variable", "post_connection")
_ASK_WHAT_IS_HIDDEN_EVERY = 3600.0
_STATES = ("failed", "success")


class AuditLog:
    def __init__(self, polled: PolledDeployment, database: Database, inventory: DagInventory) -> None:
        self._polled = polled
        self._inventory = inventory
        self._ask_at = 0.0
        self._feed: ChangeFeed[AuditRow] = ChangeFeed(
            polled,
            database,
            "audit",
            lambda since, until: polled.api.audit(list(self._actions), since, until),
            look_back=_LOOK_BACK,
        )

    @property
    def _actions(self) -> dict[str, str]:
        return _OF_AIRFLOW_2 if self._polled.api.client.is_airflow_2 else _OF_AIRFLOW_3

    async def poll(self) -> None:
        polled = self._polled
        if NO_AUDIT_FILTER.is_in(polled.api.airflow_version):
            polled.state.hidden_changes = "the audit log"
            return
        try:
            await self._feed.read(self._take, sweeps_seldom=polled.quiet.holds_for("audit_log"))
        except Forbidden:
            polled.state.hidden_changes, self._ask_at = "the audit log", 0.0
            raise
        if polled.clock.uptime >= self._ask_at:
            is_shown = polled.api.client.is_airflow_2 or await polled.api.has_audit(_OF_NO_DAG)
            polled.state.hidden_changes = None if is_shown else "changes to variables, connections and pools"
            self._ask_at = polled.clock.uptime + _ASK_WHAT_IS_HIDDEN_EVERY

    async def _take(self, row: AuditRow) -> None:
        polled, action = self._polled, self._actions.get(row.event)
        if action is None or self._feed.has_seen(row.event_log_id):
            return
        extra = _fields(row.extra)
        if extra.get("dry_run") == "true":
            return
        if action == _PAUSE_OR_NOT:
            resumed = extra.get("is_paused", "").lower() == "false" or extra.get("scheduling_state") == "active"
            action = "unpause" if resumed else "pause"
        marked_as = _marked_as(row, extra) if action.startswith("mark_") else None
        # Airflow 3 marks and writes a note with one request.
        if action.startswith("mark_") and not marked_as and "note" in extra:
            action = action.replace("mark_", "note_")
        names = _NAMED_BY.get(action.partition("_")[2])
        target = next((extra[name] for name in names if name in extra), "") if names else row.task_id or row.run_id
        if action in {"pause", "unpause", "delete_dag"} and (
            dag := polled.account.dags.get(polled.name, row.dag_id or "")
        ):
            await self._inventory.introduce(dag, again=True)
        event = Event(
            kind="audit",
            at=row.when,
            source="api",
            deployment=polled.name,
            audit_id=row.event_log_id,
            action=action,
            user=error_line(row.owner) if row.owner else None,
            target=error_line(target) if target else None,
            summary=marked_as and f"as {error_line(marked_as)}",
            dag_id=row.dag_id,
            run_id=row.run_id,
            task_id=row.task_id,
            base_url=polled.state.link,
        )
        polled.publisher.track(Observation(event, min(polled.ours(row.when), polled.clock.wall)))
        if polled.ours(row.when) >= polled.began:
            polled.publisher.export(event)
        if not row.dag_id and names:
            polled.state.hidden_changes = None
        self._feed.note(row.event_log_id)


def _marked_as(row: AuditRow, extra: dict[str, str]) -> str | None:
    return extra.get("state") or extra.get("new_state") or next(filter(row.event.endswith, _STATES), None)


def _fields(extra: str | None) -> dict[str, str]:
    """Of a note, only that there is one."""
    wanted = {"dry_run", "is_paused", "scheduling_state", "state", "new_state"}
    wanted |= {name for names in _NAMED_BY.values() for name in names}
    try:
        fields = msgspec.json.decode(extra or "", type=dict[str, msgspec.Raw])
        values = {name: msgspec.json.decode(raw) for name, raw in fields.items() if name in wanted}
    except msgspec.DecodeError:
        return {}
    texts = {
        name: each if isinstance(each, str) else str(each).lower() for name, each in values.items() if each is not None
    }
    return texts | ({"note": ""} if "note" in fields else {})
