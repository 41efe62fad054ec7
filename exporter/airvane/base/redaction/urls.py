"""Drops a URL's login, its query and a webhook's path, and keeps its host."""

import re

from airvane.base.redaction.spans import HIDDEN, Span, hide, trimmed

# To the last `@`, since people leave `@`, `/`, `#` and spaces in passwords unescaped.
_LOGIN = re.compile(
    r"""
    (?<=://)(?:[^\s/:@]{0,200}+(?:@[\w.-]{1,100}+)?:(?!\d++(?:[/\s'",;)]|$))
                (?:\S{0,2000}|(?:[^\s@/]{1,40}+\ ){1,3}\S{1,40})
              |[^\s/]{1,2000}|[^\s/.]{1,100}+/[^\s/.@]{6,100}+(?=@\w++\.))@
    """,
    re.VERBOSE,
)
# As in the addresses of Go's and Oracle's drivers.
_LOGIN_WITH_NO_SCHEME = re.compile(
    r"""
    (?:(?<![^\s'"=(])|(?<=[^:]//))(?!jdbc:|arn:|mailto:)[\w.-]{1,64}+:(?!//|\w++://)\S{1,200}@(?=[\w(])(?!sha256:)
    | (?:(?<=thin:)|(?<=oci:)|(?<=sqlplus\ )|(?<=userid=)|(?<=pdp\ )|(?<=-[sS]\ ))\w{1,64}+/\S{1,200}@
    | (?<![^\s'"=(])\w{1,64}+/(?=[^\s/.@]{0,40}[\d!\#$%&*])[^\s/.@]{6,40}+(?:@[^\s/]{1,40})?@(?=[A-Za-z/])(?!sha256:)
    # A driver took the end of such a password for the start of the host.
    | (?:(?<=host\ name\ ")|(?<=server\ on\ ')|(?<=host\ ')|(?<=host=')|(?<=port:\ ')|(?<=10:\ ')
        |(?<=connecting\ to\ ))\S{1,200}@
    """,
    re.VERBOSE,
)
_REST = r"""(?:(?!['"][,)\]}]{1,9}+['"\s])\S)*+"""
_QUERY = re.compile(
    rf"(?<=[\w/*])(?:\?(?=[\w.%\[\]$-]{{1,100}}+=|[\w%-]{{16}})|[#&](?=\w{{1,40}}+=))"
    rf"((?:[^\s'\"]{{0,200}}+ (?=[^\s&]{{1,40}}+&\w++=))*+{_REST})"
)
_WEBHOOK = re.compile(
    rf"""
    (?: (?:(?<=://)|(?<=@))[\w.-]{{0,60}}hook[\w.:-]{{0,100}}+/
      | \b(?:hooks\.slack\.com|hooks\.zapier\.com|webhook\.office\.com|hc-ping\.com|nosnch\.in|ntfy\.sh|cronitor\.link)/
      | (?:://[\w.:-]{{1,200}}+|url:\ |\b(?:POST|GET|PUT)\ |\bdiscord(?:app)?\.com)(?:/[\w.-]{{1,40}}+){{0,4}}?
        /(?:[\w-]{{0,20}}hook\w{{0,3}}|ping|push|heartbeat|integration|with/key|bot(?=\d++(?::|%3A))|services(?=/T[A-Z\d]*+/))
        (?:/|(?<=bot))
      # The library `requests` names the host apart from the path.
      | host='[\w.-]{{0,60}}(?:hook|hc-ping|nosnch|ntfy|cronitor)[^\n]{{1,160}}?url:\ /
    )({_REST})
    """,
    re.VERBOSE,
)


def without_url_secrets(text: str) -> str:
    text = _LOGIN.sub(f"{HIDDEN}@", text)
    return hide(hide(text, _WEBHOOK, _rest), _QUERY, _rest)


def without_bare_logins(text: str) -> str:
    return _LOGIN_WITH_NO_SCHEME.sub(f"{HIDDEN}@", text) if "@" in text else text


def _rest(found: re.Match[str]) -> Span:
    return trimmed(found.string, *found.span(1))
