"""Tells the requests of another site's page, open in the operator's browser, from those of people and programs."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

from aiohttp import hdrs, web


def why_refused(request: web.BaseRequest, links: Iterable[str]) -> str | None:
    """`links` are the URLs by which people reach this server. A program may use any name."""
    headers = request.headers
    if not _is_from_a_browser(request):
        return None
    own = {_host_and_port(link) for link in links if link}
    host, port = _host_and_port(f"//{headers.get(hdrs.HOST, '')}")
    # A site that points its own name at this machine is, to the browser, the same origin as this server.
    if not (is_nobodys(host) or host in {name for name, _ in own}):
        return (
            f"Airvane does not answer a browser by the name {host[:253]!r}. "
            "If the name is yours, give its URL under `links` in airvane.yml. An IP address or localhost needs none."
        )
    if site := headers.get("Sec-Fetch-Site"):
        is_link = request.method == hdrs.METH_GET and headers.get("Sec-Fetch-Dest") == "document"
        is_allowed = is_link or site in {"same-origin", "none"}
    else:
        # That header goes only to HTTPS and loopback. Elsewhere, whatever writes or may read the answer has an Origin.
        is_allowed = hdrs.ORIGIN not in headers or _host_and_port(headers[hdrs.ORIGIN]) in {(host, port), *own}
    if is_allowed:
        return None
    return "Airvane does not answer another site's page. Behind a proxy, give its URL under `links` in airvane.yml."


def _is_from_a_browser(request: web.BaseRequest) -> bool:
    headers = request.headers
    # Every browser's user agent names Gecko. "Mozilla" is in those of many programs too.
    if hdrs.ORIGIN in headers or "Sec-Fetch-Site" in headers or "Gecko" in headers.get(hdrs.USER_AGENT, ""):
        return True
    # A page can change the language, and in some browsers the user agent, but cannot remove it. Node's fetch sends one
    # too, but with a Sec-Fetch-Mode, which no page can set and no browser sends without one of the headers above.
    return hdrs.ACCEPT_LANGUAGE in headers and "Sec-Fetch-Mode" not in headers


def _host_and_port(url: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(url)
        return (parts.hostname or "").removesuffix("."), None if parts.port in {80, 443} else parts.port
    except ValueError:
        return "", None


def is_nobodys(host: str) -> bool:
    """Whether no site can own it: an address, localhost, or a name with no domain, such as a Compose service's."""
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return host.endswith(".localhost") or (bool(host) and "." not in host)
    return True
