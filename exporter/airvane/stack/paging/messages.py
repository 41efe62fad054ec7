"""Alertmanager's templates. One wording serves every channel, each with its own escaping."""

from dataclasses import dataclass
from importlib.resources import files

# The annotations that a message shows when an alert has them, in order, with their captions.
DETAILS = {
    "task_id": "Task",
    "try_number": "Try",
    "file": "File",
    "error": "Error",
    "excerpt": "From the log",
    "run_id": "Run",
    "data_interval": "Data interval",
}
LINKS = {
    "log_url": "Log",
    "run_url": "Open run",
    "dashboard_url": "Dashboard",
    "runbook_url": "Runbook",
    "silence_url": "Silence",
}
# How many DAGs of a surge a message names.
MOST_NAMED_CRITICAL = 100
MOST_NAMED = 20


@dataclass(frozen=True)
class _Channel:
    prefix: str
    escape: str = ""
    line_break: str = r"\n"
    link: str = "CAPTION: {{ . }}"
    between_links: str = r"\n"
    longest_list: int = 30_000
    """In bytes. A message may hold two lists of DAGs: those that fire, and those that are resolved."""


_CHANNELS = (
    _Channel("airvane"),
    _Channel(
        "airvane.slack",
        escape='| reReplaceAll "&" "&amp;" | reReplaceAll "<" "&lt;" | reReplaceAll ">" "&gt;"',
        link='<{{ . ESCAPE | reReplaceAll "[|]" "%7C" }}|CAPTION>',
        between_links="  ·  ",
        longest_list=3500,  # Slack cuts the text at 8,000 bytes.
    ),
    _Channel(
        "airvane.teams",
        # An underscore inside a word is no mark-up, and ids are full of them. Braces could call a card's DATE().
        escape=r'| reReplaceAll "[\\\\`*~<>&{\\[\\]]|\\b_+|_+\\b" "\\$0" | reReplaceAll "__" "_\\_"',
        line_break=r"\n\n",
        link='[CAPTION]({{ . | reReplaceAll "[(]" "%28" | reReplaceAll "[)]" "%29" | reReplaceAll " " "%20" }})',
        between_links="  ·  ",
        longest_list=4500,  # Teams refuses a card of 28 KB, which it counts in UTF-16.
    ),
)


def templates() -> str:
    html = _read("email.tmpl")
    html = html.replace("DETAILS", _each_detail('{{ template "airvane.html.detail" stringSlice "CAPTION" . }}'))
    html = html.replace("LINKS", _each_link('{{ template "airvane.html.link" stringSlice "CAPTION" . }}'))
    return "".join(map(_for_channel, _CHANNELS)) + html


def with_annotation(name: str, template: str) -> str:
    """That template, with the annotation as its dot, if the alerts have it."""
    return f"{{{{ with .CommonAnnotations.{name} }}}}{template}{{{{ end }}}}"


def with_link(name: str, template: str) -> str:
    """An event gives some of the addresses, and to Slack a link to `!channel` is a ping."""
    return with_annotation(name, f'{{{{ if match "^https?://" . }}}}{template}{{{{ end }}}}')


def _for_channel(channel: _Channel) -> str:
    text = _read("message.tmpl")
    for marker, value in {
        "DETAILS": _each_detail("BREAKCAPTION: {{ . ESCAPE }}"),
        "LINKS": _each_link(f'{{{{ $gap }}}}{channel.link}{{{{ $gap = "{channel.between_links}" }}}}'),
        "CHANNEL": channel.prefix,
        "ESCAPE": channel.escape,
        "BREAK": f'{{{{ "{channel.line_break}" }}}}',
        "LONGEST_LIST": str(channel.longest_list),
        "MOST_NAMED_CRITICAL": str(MOST_NAMED_CRITICAL),
        "MOST_NAMED": str(MOST_NAMED),
    }.items():
        text = text.replace(marker, value)
    return text


def _each_detail(shape: str) -> str:
    return "".join(with_annotation(name, shape.replace("CAPTION", caption)) for name, caption in DETAILS.items())


def _each_link(shape: str) -> str:
    return "".join(with_link(name, shape.replace("CAPTION", caption)) for name, caption in LINKS.items())


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
