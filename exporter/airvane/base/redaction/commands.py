"""Drops the arguments of a command, and keeps the program and its script."""

import re

from airvane.base.redaction.spans import Span, bracketed, end_of, header_value, hide, value

_COMMAND = re.compile(
    r"""
    (?P<python>\bCommand\ (?=['"]))
    | (?:\b(?:command|cmd|cmdline|args|argv|arguments)\\?['"]?(?:\ ?[:=]\ ?|\ )
        | \b(?:CalledProcessError\(-?\d++,\ |TimeoutExpired\(|Running:?\ |Executing:?\ )
      )(?=[(\[]\\?['"])
    | \b(?:(?:running|executing|run|execute|failed|full|submit)\ (?:command|cmd)|cmdline|cannot\ execute|(?-i:RAN)):\ ++
    | \b(?:bash_command|command|cmd)=(?=['"])
    | \bargs\ beginning\ with(?=:\ )|(?-i:\bAUTH\ (?=PLAIN|LOGIN|XOAUTH2|CRAM))  # Redis and SMTP.
    | \b(?:mysql|postgresql|mongodb|remote|s3|gcs|dblink\w{0,10}|login|\w{0,20}(?:auth|credentials?))
      (?=\(['"])  # Functions that take a login.
    | (?:^|(?<=\ -\ ))\+{1,3}\ (?=[A-Za-z/.])  # What a shell prints under `set -x`.
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_PROGRAM = re.compile(
    r"""
    [\[('"\\]*+(?:[\w./-]++(?::\d++|://[\w./*-]++)?(?:\\?['"])?(?=[\s,\])]|\Z)
    (?:,?\ \\?['"]?[\w./-]{1,200}\.(?:py|sh|jar|sql|R|js)\b(?:\\?['"])?)?,?\ ?)?
    """,
    re.VERBOSE,
)
# A command may have several lines. One with no outcome was cut short, or is only a program's name.
_TO_OUTCOME = re.compile(
    r""".*?(?=\]?['"]\ (?:returned\ non-zero|timed\ out|died\ with|failed|exited|not\ found|in\ image)
    |\n(?:Traceback|\[?\d{4}-\d\d-\d\d)|\Z)""",
    re.DOTALL | re.VERBOSE,
)
_ONE_WORD = re.compile(r"""(['"])[\w./-]*+\1""")
_TO_EXIT_CODE = re.compile(
    r".*?(?=\. Error code is|,? (?:failed|exited|returned) (?:with|non-zero|exit)|$)", re.MULTILINE
)
# In a command that nothing announces: short options that take a password in well-known programs.
# A number is a port.
_OPTION = re.compile(
    r"""
    (?<![^\s'"])(?:
      (?:-[uU]|--user|--proxy-user)(?:['"],)?[\ =]?['"]?[^\s:%,'"]{0,100}+[:%,](?!//)
      | -[pP](?:['"],\ |\ )?(?![\d:]{1,11}+(?![^\s'",])|['"]\d{1,5}['"]|[-/\s]|(?:rint|rune|ath|erm|assword|ass)\b)
      | -[awb]\ (?!\w++\.[\w.]++=)(?=['"]|[^\s/-]{0,40}[\d=!@\#$%&])
      | echo\ (?:-n\ )?(?=\S{1,200}+\ \|)
      | [\w.*-]{1,100}+:(?:\d{4,5}|\*):[\w*-]{1,64}+:[A-Za-z][\w-]{0,64}+:(?=\S)  # A line of .pgpass.
      | -H\ ['"][\w-]{1,40}+:\ ?(?P<header>)
    )
    """,
    re.VERBOSE,
)


def without_arguments(text: str) -> str:
    return hide(hide(text, _COMMAND, _arguments), _OPTION, _option_value)


def _option_value(found: re.Match[str]) -> Span:
    return (value if found["header"] is None else header_value)(found.string, found.end())


def _arguments(found: re.Match[str]) -> Span | None:
    text, start = found.string, found.end()
    if _ONE_WORD.match(text, start):
        return None
    if found["python"]:
        end = end_of(_TO_OUTCOME, text, start)
    elif text.startswith(("[", "("), start):
        end = bracketed(text, start)[1]
    else:
        end = end_of(_TO_EXIT_CODE, text, start)
    return end_of(_PROGRAM, text, start), end
