"""Metrics of providers: Celery, Kubernetes, AWS, Edge, OpenLineage and AI."""

from airvane.catalog.metric import (
    EVERY_HALF_MINUTE,
    NOW_AND_THEN,
    Duplicated,
    Timing,
    counter,
    each,
    gauge,
    metric,
    seconds,
)

POD_REQUESTS = counter("kubernetes_pod_requests", "Calls to Kubernetes about pods, by HTTP status.", "action status")
CELERY_TIMEOUTS = counter("celery_publish_timeouts", "Tasks that could not be handed to the broker in time.")
_POD_ACTIONS = "creation deletion patching"
_EDGE_GAUGES = {
    "status": ("log_level", "An edge worker's health, as a Python log level."),
    "connected": ("up", "1 while an edge worker is connected."),
    "maintenance": ("in_maintenance", "1 while it is in maintenance."),
    "jobs_active": ("running_jobs", "Jobs that it is running."),
    "concurrency": ("slots", "Jobs that it can run at once."),
    "free_concurrency": ("open_slots", "Jobs that it could still take."),
    "num_queues": ("queues", "Queues that it serves."),
}

METRICS = [
    metric("celery.task_timeout_error", CELERY_TIMEOUTS),
    metric(
        "celery.execute_command.failure",
        counter("celery_command_failures", "Celery tasks whose command ended with an error."),
    ),
    *each("kubernetes_executor.pod_*_status", "action", _POD_ACTIONS, POD_REQUESTS),
    *each(
        "kubernetes_executor.pod_*",
        "action",
        _POD_ACTIONS,
        seconds("kubernetes_pod_request_duration", "Time that those calls took.", "action"),
    ),
    metric(
        "kubernetes_executor.pod_creation_batch_duration",
        seconds("kubernetes_pod_batch_duration", "Time spent creating batches of pods."),
        timing=Timing.SPAN,
    ),
    metric(
        "kubernetes_executor.pod_creation_batch_size", gauge("kubernetes_pod_batch_pods", "Pods in the last batch.")
    ),
    *each(
        "*_executor.adopt_task_instances.duration",
        "executor",
        "kubernetes batch ecs lambda",
        seconds("executor_adoption", "Time spent taking over a dead scheduler's tasks.", "executor"),
    ),
    metric(
        "edge_executor.sync.duration", seconds("edge_executor_sync", "Time that the Edge executor's heartbeats took.")
    ),
    *(
        metric(
            f"edge_worker.{name}",
            gauge(f"edge_worker_{ours}", help_text, "worker", shown_for=EVERY_HALF_MINUTE),
            legacy=f"edge_worker.{name}.{{worker}}",
            duplicated=Duplicated.CHECKED,
        )
        for name, (ours, help_text) in _EDGE_GAUGES.items()
    ),
    metric(
        "edge_worker.heartbeat_count",
        counter("edge_worker_heartbeats", "An edge worker's heartbeats.", "worker"),
        legacy="edge_worker.heartbeat_count.{worker}",
        duplicated=Duplicated.CHECKED,
    ),
    metric(
        "edge_worker.ti.start",
        counter("edge_task_starts", "Tries started on edge workers.", "queue"),
        legacy="edge_worker.ti.start.{queue}.{dag_id}.{task_id}",
        duplicated=Duplicated.CHECKED,
    ),
    metric(
        "edge_worker.ti.finish",
        counter("edge_task_outcomes", "How they ended.", "queue state"),
        legacy="edge_worker.ti.finish.{queue}.{state}.{dag_id}.{task_id}",
        duplicated=Duplicated.CHECKED,
    ),
    metric(
        "ol.emit.attempts",
        seconds("openlineage_emit", "Time spent sending OpenLineage events.", "event_type transport_type"),
        legacy="ol.emit.attempts.{event_type}.{transport_type}",
        duplicated=Duplicated.CHECKED,
    ),
    metric("ol.emit.failed", counter("openlineage_emit_failures", "OpenLineage events that could not be sent.")),
    metric(
        "ol.extract",
        seconds("openlineage_extract", "Time spent extracting lineage.", "event_type operator"),
        legacy="ol.extract.{event_type}.{operator}",
        duplicated=Duplicated.CHECKED,
    ),
    metric(
        "ol.event.size",
        gauge(
            "openlineage_event_size_bytes",
            "Size of the last OpenLineage event.",
            "event_type operator",
            shown_for=NOW_AND_THEN,
        ),
        legacy="ol.event.size.{event_type}.{operator}",
        duplicated=Duplicated.CHECKED,
    ),
    metric(
        "managed_agent.failover",
        counter("managed_agent_failovers", "Calls that moved on to a standby agent.", "from_platform to_platform"),
    ),
    metric(
        "managed_agent.served",
        counter("managed_agent_answers", "Calls that a managed agent answered.", "tool platform"),
    ),
    metric(
        "common_ai.tool_calls",
        counter("ai_tool_calls", "Calls to the AI provider's toolsets.", "toolset framework outcome"),
    ),
]
