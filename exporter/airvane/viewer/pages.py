"""What every page that is written on the server shares. Links are relative, so a proxy may add a prefix."""

import time
from collections.abc import Mapping
from datetime import datetime
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote, urlencode

import jinja2
from aiohttp import web
from markdown_it import MarkdownIt

from airvane.base.words import capitalized, counted, moment, span
from airvane.stack.paging import silences
from airvane.stack.paging.messages import DETAILS, LINKS

STATIC = Path(__file__).parent / "static"
# The viewer's own pages, which follow the dashboards in the menu.
MENU = {"incidents": "Incidents", "silences": "Silences", "runs": "Runs", "report": "Report", "runbooks/": "Runbooks"}

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


def query(values: Mapping[str, object]) -> str:
    """With its question mark, and without the values that are empty."""
    given = {name: value for name, value in values.items() if value}
    return f"?{urlencode(given, quote_via=quote)}" if given else ""


def _ago(then: datetime | float) -> str:
    return span(time.time() - (then.timestamp() if isinstance(then, datetime) else then))


def _is_web_address(text: str | None) -> bool:
    """Addresses come from DAGs and rules, and a `javascript:` one must not become a link."""
    return bool(text and text.startswith(("http://", "https://")))


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("airvane.viewer"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {"moment": moment, "span": span, "ago": _ago, "counted": counted, "query": query}
_TEMPLATES.filters["sentence"] = capitalized
_TEMPLATES.tests["web_address"] = _is_web_address
_TEMPLATES.globals |= {"MENU": MENU, "DETAILS": DETAILS, "LINKS": LINKS, "silences": silences}


def root_of(request: web.Request) -> str:
    """The relative address of the viewer's home."""
    return "../" * (request.rel_url.raw_path.count("/") - 1) or "./"


def filled_in(request: web.Request, *names: str) -> dict[str, str]:
    """A form sends its empty fields too."""
    return {name: value for name in names if (value := request.query.get(name, "").strip())}


def rendered(template: str, /, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(now=time.time(), **values)


def page(request: web.Request, template: str, status: int = HTTPStatus.OK, /, **values: object) -> web.Response:
    text = rendered(template, root=root_of(request), **values)
    # In another site's frame, a click could be steered onto a button.
    return web.Response(text=text, content_type="text/html", status=status, headers={"X-Frame-Options": "SAMEORIGIN"})


def problem(request: web.Request, status: HTTPStatus, title: str, text: str) -> web.Response:
    return page(request, "problem.html", status, title=title, text=text if _is_web_address(text) else capitalized(text))


def document(title: str, markdown: str) -> str:
    return rendered("document.html", root="../", title=title, body=_MARKDOWN.render(markdown))


def runbook_pages(folder: Path) -> dict[str, str]:
    """By alert name. The empty name is the list of them all."""
    texts = {path.stem: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.md"))}
    listing = "# Runbooks\n\nWhat each alert means, and what to do about it.\n\n"
    listing += "".join(f"- [{name}]({name})\n" for name in texts)
    return {"": document("Runbooks", listing), **{name: document(name, text) for name, text in texts.items()}}
