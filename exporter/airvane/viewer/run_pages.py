"""/runs and /run: the runs one by one, and one run's timeline."""

from datetime import UTC, datetime

from aiohttp import web

from airvane.base.errors import UserError
from airvane.clients.bridge import BridgeClient
from airvane.viewer import pages
from airvane.viewer.timeline import Timeline

_ERRORS_SHOWN = 50


def run_routes(bridge: BridgeClient) -> list[web.RouteDef]:
    async def runs(request: web.Request) -> web.Response:
        asked = pages.filled_in(request, "deployment", "team", "dag_id", "state", "since", "until", "cursor")
        found = await bridge.runs(asked | {name: _zoned(asked[name]) for name in ("since", "until") if name in asked})
        return pages.page(request, "runs.html", asked=asked, found=found, moment_now=datetime.now(UTC))

    # The ids are in the query, since a proxy would change a slash or a dot in a path.
    async def run(request: web.Request) -> web.Response:
        ids = pages.filled_in(request, "deployment", "dag_id", "run_id")
        try:
            found = await bridge.run(ids["deployment"], ids["dag_id"], ids["run_id"])
        except KeyError as missing:
            raise UserError(f"the address of a run needs its {missing.args[0]}.") from None
        now = datetime.now(UTC)
        timeline = Timeline(found, now)
        wrong = [each for each in found.tries if each.state in {"failed", "retrying"}]
        wrong.sort(key=lambda each: each.state != "failed")
        return pages.page(
            request,
            "run.html",
            run=found,
            ids=ids,
            moment_now=now,
            timeline=timeline,
            lanes=list(timeline.lanes(request.query.get("task"))),
            wrong=wrong[:_ERRORS_SHOWN],
            wrong_count=len(wrong),
        )

    return [web.get("/runs", runs), web.get("/run", run)]


def _zoned(text: str) -> str:
    """A browser's field gives a time with no zone, and the page says that it is UTC."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise UserError(f"{text!r} is not a time such as 2027-01-31T07:00.") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).isoformat()
