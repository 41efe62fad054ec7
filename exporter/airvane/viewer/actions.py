"""/silences, and the forms that act on alerts. Only a POST changes anything, since chat programs open links."""

import asyncio
import time
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote

from aiohttp import hdrs, web

from airvane.base.errors import UserError
from airvane.base.http_server import read_body
from airvane.clients.bridge import BridgeClient
from airvane.clients.prometheus import Prometheus, QueryFailed
from airvane.clients.server import NoAnswer
from airvane.export.gate import Gate
from airvane.stack.paging.silences import LABELS, given, typed_labels, worth_listing
from airvane.viewer import pages
from airvane.viewer.watch import AlertWatch

_MOST_FORM_BYTES = 64 * 1024
_NAME_COOKIE = "airvane_name"
_PROMETHEUS_ANSWERS_WITHIN = 3
_YEAR = 365 * 86400
# The fields of the form on /silences.
_FIELDS = ("deployment", "team", "dag", "alert")


class Actor(NamedTuple):
    may_act: bool
    can_log_in: bool
    login: str | None
    usual_name: str
    """What this browser last typed."""


class Actions:
    def __init__(self, watch: AlertWatch, gate: Gate, bridge: BridgeClient, prometheus: Prometheus) -> None:
        self._prometheus = prometheus
        self._watch = watch
        self._gate = gate
        self._bridge = bridge

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/login", self._log_in),
            web.get("/silences", self._list),
            web.post("/silences", self._silence),
            web.post("/acknowledge", self._acknowledge),
            web.post("/end-silence", self._end),
            web.post("/close", self._close),
        ]

    async def actor(self, request: web.Request) -> Actor:
        login = await self._gate.user(request)
        may_act = bool(login) or await self._gate.is_local(request)
        return Actor(may_act, bool(self._gate.access.users), login, unquote(request.cookies.get(_NAME_COOKIE, "")))

    async def _log_in(self, request: web.Request) -> web.Response:
        await self._gate.admit(request)
        return _back({"incident": request.query.get("incident", "")}, "incidents")

    async def _list(self, request: web.Request) -> web.Response:
        watch = self._watch
        await watch.refresh()
        alerts = list(watch.open.values())
        listed = [(each, sum(each.covers(alert.labels) for alert in alerts)) for each in worth_listing(watch.silences)]
        filled = {name: request.query.get(name) or request.query.get(LABELS.get(name, name), "") for name in _FIELDS}
        actor = await self.actor(request)
        choices = {"deployment": await self._deployments()} | {
            field: sorted({alert.labels[label] for alert in alerts if label in alert.labels})
            for field, label in {"team": "team", **LABELS}.items()
        }
        values = {"watch": watch, "listed": listed, "given": filled, "choices": choices, "actor": actor}
        return pages.page(request, "silences.html", **values)

    async def _silence(self, request: web.Request) -> web.Response:
        form = await self._form(request)
        typed = [(name, value) for name in _FIELDS if (value := form.get(name, "").strip())]
        labels = _labels(form) | typed_labels(typed, await self._deployments() if typed else ())
        if not (labels or "everything" in form):
            raise UserError("name a deployment, a team, a DAG or an alert, or choose to silence every alert.")
        silencer = await self._watch.silencer()
        times = {"lasts": form.get("for", ""), "start": form.get("start", "")}
        await silencer.silence(labels, by=form["by"], reason=form.get("reason", ""), **times)
        return _back(form, "silences")

    async def _acknowledge(self, request: web.Request) -> web.Response:
        form = await self._form(request)
        await self._watch.refresh()
        if not ((labels := _labels(form)) and self._watch.matching(labels)):
            raise UserError("that alert no longer fires, so there is nothing to acknowledge.")
        await (await self._watch.silencer()).acknowledge(labels, by=form["by"], reason=form.get("reason", ""))
        return _back(form, f"incidents{pages.query(labels)}")

    async def _end(self, request: web.Request) -> web.Response:
        form = await self._form(request)
        await (await self._watch.silencer()).end(form.get("id", ""))
        return _back(form, "silences")

    async def _close(self, request: web.Request) -> web.Response:
        form = await self._form(request)
        by, reason = given(form["by"], "name"), given(form.get("reason", ""), "reason")
        found = self._watch.matching(labels) if (labels := _labels(form)) else []
        # In a cluster, the bridge cannot tell the viewer from any other pod, so it checks the login itself.
        login = request.headers.get(hdrs.AUTHORIZATION)
        if not (len(found) == 1 and await self._bridge.close(labels, by=by, reason=reason, authorization=login)):
            raise UserError("that incident is no longer open.")
        found[0].notes.append((time.time(), f"Closed by {by}: {reason}"))
        found[0].is_closed = True
        self._watch.log.save(found)
        return _back(form, "incidents")

    async def _deployments(self) -> list[str]:
        """Empty if they are not known. The viewer's own settings do not name them."""
        try:
            async with asyncio.timeout(_PROMETHEUS_ANSWERS_WITHIN):
                found = await self._prometheus.at("airvane_deployment_configured")
        except NoAnswer, QueryFailed, TimeoutError:
            return []
        # The user's own alerts may give the label any value.
        labelled = [*(each.metric for each in found), *(alert.labels for alert in self._watch.open.values() if found)]
        return sorted({labels["deployment"] for labels in labelled if "deployment" in labels})

    async def _form(self, request: web.Request) -> dict[str, str]:
        """A login's name replaces any that was typed."""
        login = await self._gate.admit(request)
        form = dict(parse_qsl((await read_body(request, _MOST_FORM_BYTES)).decode(errors="replace")))
        return form | {"by": login or form.get("by", "")}


def _labels(form: dict[str, str]) -> dict[str, str]:
    """Those that an incident's page put in the form."""
    return dict(parse_qsl(form.get("labels", "").removeprefix("?")))


def _back(form: dict[str, str], otherwise: str) -> web.Response:
    """To the incident that the form was on."""
    target = f"incidents/{form['incident']}" if form.get("incident", "").isdecimal() else otherwise
    response = web.Response(status=HTTPStatus.SEE_OTHER, headers={"Location": target})
    if name := form.get("by"):
        response.set_cookie(_NAME_COOKIE, quote(name[:100]), max_age=_YEAR, httponly=True, samesite="Lax")
    return response
