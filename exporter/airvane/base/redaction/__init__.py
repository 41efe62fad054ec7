"""Takes secrets out of an error or a log. Airflow masks only those that it handed out, and a page has more readers.

What a page does not need is dropped by its place in the text, and then what looks random is masked.
Every step takes linear time: a pattern starts only at the start of a word, and is possessive or bounded.
"""

import re

from airvane.base.redaction.commands import without_arguments
from airvane.base.redaction.named import without_named_values
from airvane.base.redaction.spans import HIDDEN
from airvane.base.redaction.tokens import without_tokens
from airvane.base.redaction.urls import without_bare_logins, without_url_secrets

_COLOURS = re.compile(r"\x1b\[[0-9;]*+[A-Za-z]")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY.*?(?:-----END [A-Z ]{0,40}-----|\Z)", re.DOTALL)
# Read beyond what is shown, since what marks a secret may follow it, as the `@` of a URL does.
_READ_AHEAD = 1000
_LONGEST_SECRET = 200


def redact(text: str) -> str:
    """Of any number of lines."""
    text = _PRIVATE_KEY.sub(HIDDEN, without_colours(text))
    # The surest signs go first: `password:a@b` is no login at the host `b`.
    for step in (without_arguments, without_url_secrets, without_named_values, without_bare_logins, without_tokens):
        text = step(text)
    return text


def redact_start(text: str, longest: int) -> str:
    """At most so many characters. A huge text costs no more than a short one."""
    read = text[: longest + _READ_AHEAD]
    if len(read) == len(text):
        return shorten(redact(text), longest)
    # Half a secret would not be recognised.
    last_word = read[-_LONGEST_SECRET:].rpartition(" ")[2]
    return shorten(redact(read.removesuffix(last_word)).rstrip() + "…", longest)


def without_colours(text: str) -> str:
    return _COLOURS.sub("", text)


def shorten(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
