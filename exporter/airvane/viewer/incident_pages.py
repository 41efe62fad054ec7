"""/incidents: the alerts that fire and those that have ended, each with a page of its own."""

import re
from collections.abc import Mapping
from http import HTTPStatus

from aiohttp import web

from airvane.base.errors import UserError
from airvane.stack.paging.silences import is_acknowledgement
from airvane.viewer import pages
from airvane.viewer.actions import Actions
from airvane.viewer.alert_log import LoggedAlert
from airvane.viewer.watch import AlertWatch

_SEVERITIES = {"critical": 0, "info": 2}
_OPEN_SHOWN, _PAST_SHOWN = 100, 50
_NUMBER = r"\d{1,18}"


class IncidentPages:
    def __init__(self, watch: AlertWatch, actions: Actions) -> None:
        self._watch = watch
        self._actions = actions

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/incidents", self._list),
            web.get("/incidents/latest", self._latest),
            web.get(f"/incidents/{{id:{_NUMBER}}}", self._one),
        ]

    async def _list(self, request: web.Request) -> web.Response:
        watch, labels = self._watch, _labels(request)
        await watch.refresh()
        firing = sorted(watch.matching(labels), key=_urgency)
        after = watch.find(_number(request, "after")) if "after" in request.query else None
        skip = _number(request, "skip")
        past = watch.log.ended(labels, _PAST_SHOWN + 1, after)
        return pages.page(
            request,
            "incidents.html",
            watch=watch,
            labels=labels,
            count=len(firing),
            firing=[] if after else firing[skip : skip + _OPEN_SHOWN],
            is_later_page=bool(after),
            next_skip=skip + _OPEN_SHOWN if skip + _OPEN_SHOWN < len(firing) else 0,
            past=past[:_PAST_SHOWN],
            next_after=past[_PAST_SHOWN - 1].id if past[_PAST_SHOWN:] else 0,
            actor=await self._actions.actor(request),
        )

    async def _latest(self, request: web.Request) -> web.Response:
        """Where a page links to. It names the alert by its labels, since Prometheus knows no id."""
        labels = _labels(request)
        await self._watch.refresh()
        found = self._watch.matching(labels) or self._watch.log.ended(labels, 1)
        is_one = len(found) == 1 and "surge" not in labels
        raise web.HTTPFound(str(found[0].id) if is_one else f"../incidents{pages.query(labels)}")

    async def _one(self, request: web.Request) -> web.Response:
        await self._watch.refresh()
        if not (alert := self._watch.find(int(request.match_info["id"]))):
            text = "It is older than `history`, or the viewer's record was lost."
            return pages.problem(request, HTTPStatus.NOT_FOUND, "There is no such incident", text)
        same = {
            name: value for name, value in alert.labels.items() if name not in {"severity", "surge", "team", "impact"}
        }
        return pages.page(
            request,
            "incident.html",
            watch=self._watch,
            alert=alert,
            story=_story(alert),
            is_acknowledged=any(map(is_acknowledgement, self._watch.silences_of(alert))),
            scopes=_scopes(alert.labels, same),
            others=[
                each for each in (*self._watch.matching(same), *self._watch.log.ended(same, 6)) if each.id != alert.id
            ],
            actor=await self._actions.actor(request),
        )


def _labels(request: web.Request) -> dict[str, str]:
    given = {name: value for name, value in request.query.items() if value and name not in {"after", "skip"}}
    if wrong := next((name for name in given if not re.fullmatch(r"\w+", name)), None):
        raise UserError(f"{wrong!r} is not the name of a label.")
    return given


def _number(request: web.Request, name: str) -> int:
    if not re.fullmatch(_NUMBER, text := request.query.get(name, "0")):
        raise UserError(f"{name} must be a number, and not {text!r}.")
    return int(text)


def _urgency(alert: LoggedAlert) -> tuple[object, ...]:
    """Of one severity, what nobody has silenced comes first, and what is in a surge last."""
    severity = _SEVERITIES.get(alert.labels.get("severity", ""), 1)
    return severity, alert.is_silenced, "surge" in alert.labels, alert.started


def _story(alert: LoggedAlert) -> list[tuple[float, str]]:
    sent = f"A page was routed to {', '.join(alert.receivers) or 'the page log only'}."
    story = [(alert.started, "It began."), *((at, sent) for at in alert.pages), *alert.notes]
    story += [(alert.ended, f"It ended. {alert.why_ended}")] if alert.ended else []
    return sorted(story, key=lambda each: each[0])


def _scopes(labels: Mapping[str, str], same: dict[str, str]) -> dict[str, dict[str, str]]:
    """What a silence from this alert's page can cover, by its caption."""
    scopes = {"This alert": same}
    within = {"deployment": labels["deployment"]} if "deployment" in labels else {}
    if "surge" in labels:
        scopes["This surge"] = within | {name: labels[name] for name in ("alertname", "surge")}
    for name, caption in (("dag_id", "Every alert of the DAG"), ("team", "Every alert of the team")):
        if name in labels:
            scopes[f"{caption} {labels[name]}"] = within | {name: labels[name]}
    return scopes | ({f"Every alert of the deployment {labels['deployment']}": within} if within else {})
