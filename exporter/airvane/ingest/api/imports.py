"""DAG files that fail to import."""

from airvane.export.events.errors import error_line
from airvane.ingest.api import families
from airvane.ingest.api.client import Forbidden, Missing
from airvane.ingest.api.counts import StandIn
from airvane.ingest.api.deployment import Site
from airvane.ingest.api.readings import Sample
from airvane.model.event import Event
from airvane.storage.database import Database, Records

_ASK_AGAIN_AFTER = 600.0
# An alert ends only after a minute of a lower count.
_MENDED_FOR = 90.0


class Imports:
    def __init__(self, site: Site, database: Database, stand_in: StandIn) -> None:
        self._site = site
        self._stand_in = stand_in
        self._broken_at = Records(database, "files last broken", float)
        self._total: int | None = None
        """With those hidden from the login. None where that cannot be known."""
        self._lists_all = False
        self._bundles_due = 0.0

    def show_count(self) -> None:
        """As the stream would. A zero is shown only where it is known, or to end an alert."""
        site, now = self._site, self._site.clock.uptime
        # From what is stored, so that neither a restart nor an outage of the API reads as a change.
        if count := max(len(site.read(families.IMPORT_ERROR)), self._total or 0):
            self._broken_at.put(site.name, now)
        is_news = now - self._broken_at.by_key.get(site.name, -_MENDED_FOR) < _MENDED_FOR
        if count or self._total is not None or (is_news and self._bundles_due):
            self._stand_in.show("dag_processing.import_errors", count)

    async def poll(self) -> None:
        site = self._site
        errors = {(row.filename, error_line(row.stack_trace)): row.timestamp async for row in site.api.import_errors()}
        shown = site.read(families.IMPORT_ERROR)
        known = {(each.labels["file"], each.labels["error"]) async for each in site.pace.each(shown)}
        async for (file, error), at in site.pace.each(errors.items()):
            if (file, error) in known:
                continue
            site.publish(
                Event(
                    kind="import_error",
                    at=at,
                    source="api",
                    deployment=site.name,
                    file=file,
                    error=error,
                    base_url=site.settings.link,
                )
            )
        samples = (Sample({"file": file, "error": error}, 1) for file, error in errors)
        await site.write_many(families.IMPORT_ERROR, samples)
        self._total = await self._count_all(len(errors)) if self._stand_in.is_needed else None

    async def _count_all(self, listed: int) -> int | None:
        """3.4 lists a file that never held a DAG only to an admin. Its bundles, which are as new, count them all."""
        site = self._site
        if site.api.client.is_airflow_2:
            return listed
        if site.clock.uptime >= self._bundles_due:
            try:
                return sum([bundle.import_error_count async for bundle in site.api.bundles()])
            except (Missing, Forbidden) as error:
                self._lists_all = isinstance(error, Missing)
                self._bundles_due = site.clock.uptime + _ASK_AGAIN_AFTER
        return listed if self._lists_all else None
