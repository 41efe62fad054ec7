"""Drops the values of headers, cookies, options and settings, by the name that stands before each."""

import re

from airvane.base.redaction.spans import (
    Span,
    bracketed,
    end_of,
    header_value,
    hide,
    is_quoted,
    line_end,
    quoted,
    trimmed,
    value,
)

_LOGIN = r"pass(?:word|wd|phrase|code|wort)|(?<![a-z])(?:pwd|pw|pass|psk|pin|otp)|(?-i:(?<=[a-z])(?:Pwd|Pass)|PGPASS)"
_KEY = (
    r"(?:api|app|application|access|private|account|secret|routing|integration|service|license|subscription|master"
    r"|shared|signing|encryption|fernet|auth|admin|client|session|functions|write|sas|hmac|storage)[_\ .-]?key"
    r"|(?:secret|session|sess)[_-]?id|account\.key\.[\w.]{1,80}"
)
# These are also words of ordinary sentences.
_WORD = r"secret|token|signature|credentials?|(?<![a-z])(?:creds|auth|sig|sas|jwt|key)|bearer"
_HEADER = r"authorization|cookie|(?<![\w-])x-(?![\w-]{0,40}(?:id|limit|remaining|reset)\b)[\w-]{2,40}+(?=['\"]?:)"
_COLLECTION = r"headers|cookies|cookiejar|(?<![a-z])(?:env|environ|env_vars|params|extra)|(?<=\[)parameters"
_NAME = re.compile(
    rf"""
    (?:(?P<password>{_LOGIN})|(?P<key>{_KEY})|(?P<word>{_WORD})
      |(?P<header>{_HEADER})|(?P<collection>{_COLLECTION})
      |(?P<phrase>identified(?:\ with\ \w++)?\ by|header\ (?:value|part)
        |(?<=\)\ )from(?=\ \()|input_value|set\ password\ for\ \S{{1,100}}+\ =
        |(?:log\ ?in|authenticate|credentials)\ (?:with\ |as\ |using\ )?[\w.@-]{{1,64}}+(?=:\S)
        |integer\ value\ as|"="\ after)
    )(?:[_-]?(?:value|string|hash|b64|base64|data|json|prod|dev|old|new|\d))?(?![^\W_])
    (?:(?P<assigned>\\*+['"]?\]?[ \t]{{0,20}}+(?:[=-]>|:=|==?|:(?!:))[ \t]*+)
      |(?P<paired>\\*+['"],\ ?(?=b?\\*+['"]))
      |(?P<element>>|"\ value=(?=")|</name>\s{{0,40}}+<value>|['"]?(?:,\ ?|\n\ {{0,40}}+)['"]?value['"]?(?::\ ?|=))
      |(?P<spaced>(?:\ for\ \S{{1,64}}+(?=\ (?:is|was)\ ))?
        (?:\ (?:is|was|provided|given|used|to):?)?[ \t]++|(?=[(\[]))
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SCHEME = re.compile(
    r"\b(?:Bearer|Basic|ApiKey|SSWS|GenieKey|Splunk|Negotiate|NTLM) (?![A-Za-z][a-z]*+\b(?![-_.=+/]\S))"
)
_TO_SEMICOLON = re.compile(r"[^;=\n]{1,80}+(?=;[\w ]{1,30}=)")
# A scheme and one word, or one word. Any other credential is a list, which takes the rest of the line.
_CREDENTIAL = re.compile(r"(?!(?i:digest|oauth|aws4|signature|hawk))(?:[A-Za-z][\w-]{1,20}+ )?\S++")
_OPENING = re.compile(r"""(?:<?\w{1,30}+(?=[{(\[][{(\[<'"*]))?(?=[{(\[])(?!\[Errno)""")
_ELEMENT = re.compile(r"[^\n]{0,2000}?(?=</)")
_NEXT_LINE = re.compile(r"\n\s{0,40}+(?=\S++$)", re.MULTILINE)
_NO_VALUE = re.compile(r"""(?:None|null|True|False|YES|NO|\*\*\*)[.,;)\]}'"]*+(?!\S)|\*\*\*@""")
# The key of a table or a bucket, a parser's token, a list of names, a count of checks that passed, and a check's aim.
_NO_SECRET = re.compile(
    r"(?:(?:partition|sort|primary|foreign|unique|row|cache|bucket|object|s3|source|dest|xcom|join|duplicate)[_ ]?key"
    r"|unexpected token)['\"]? ?[:=] ?.{0,5}\Z|\bpass(?:=|: )\d{1,4}(?!\w).{0,4}\Z|(?-i:\bPass value)\Z"
    r"|(?:missing|expected|unknown|required) (?:headers|params): \[['\"].{0,3}\Z",
    re.IGNORECASE | re.DOTALL,
)
_PROSE = re.compile(r"""(?:[A-Za-z][a-z']*+|[A-Z]{1,5}+|\d{3}|\[Errno)[,:]? \S""")
_PATH_OR_NAME = re.compile(
    r"""\[?[a-z\d_.-]*+:?/[\w./:=-]*+|[\d:T-]{10,19}+|[a-z_.-]++|[A-Z_]++|\d{1,12}+|\W{1,3}"""
    r"""|(?:[a-z]++\d{0,4}+[_.-])++(?:[a-z\d]++|[A-Z]++)"""
)
_UNLIKE_A_WORD = re.compile(r"(?=.{0,99}?[A-Za-z])(?=.{0,99}?[\d!#$%^&*@+]).{6}")


def without_named_values(text: str) -> str:
    text = hide(text, _NAME, _named_value)
    return hide(text, _SCHEME, lambda found: value(found.string, found.end()))


def _named_value(found: re.Match[str]) -> Span | None:
    text, start = found.string, found.end()
    if found["assigned"]:
        start = end_of(_NEXT_LINE, text, start)
    if _NO_VALUE.match(text, start) or _NO_SECRET.search(text[max(found.start() - 20, 0) : start + 5]):
        return None
    if (inside := _collection(found, start)) or found["collection"]:
        return inside
    if found["element"] and found["element"].endswith(">"):
        return start, end_of(_ELEMENT, text, start)
    return _after_a_word(found, start) if found["spaced"] is not None or found["paired"] else _assigned(found, start)


def _collection(found: re.Match[str], start: int) -> Span | None:
    text = found.string
    is_call = found["spaced"] == "" and (found["collection"] or "").lower() in {"environ", "headers", "cookiejar"}
    opening = _OPENING.match(text, start)
    if opening and (found["assigned"] or is_call) and not (found["password"] or _is_plain_key(found)):
        return bracketed(text, opening.end())
    is_json = found["collection"] and found["assigned"] and text.startswith("{", start + 1)
    return quoted(text, start) if is_json else None


def _assigned(found: re.Match[str], start: int) -> Span | None:
    """Of `name=value` and `name: value`."""
    text, name, before = found.string, *_name(found)
    is_sentence = found["assigned"] in {": ", ":"} and not is_quoted(text, start)
    if found["header"] and not is_quoted(text, start):
        credential = None if found["header"].lower() == "cookie" else _CREDENTIAL.match(text, start)
        return trimmed(text, *credential.span()) if credential else header_value(text, start)
    if found["password"] and not name.startswith(("Invalid", "psycopg")):
        if not before.strip(" \t") or before.rstrip(" \t").endswith("\n"):
            return quoted(text, start) or (start, line_end(text, start))
        if before.endswith(";") and (setting := _TO_SEMICOLON.match(text, start)):
            return setting.span()
    elif is_sentence and _PROSE.match(text, start) and not _SCHEME.match(text, start):
        return None
    if _is_plain_key(found) or (is_sentence and found["word"] and name.isalpha()):
        return _unless_a_name(text, start)
    scheme = _SCHEME.match(text, start)
    return value(text, scheme.end() if scheme else start)


def _after_a_word(found: re.Match[str], start: int) -> Span | None:
    """Of `--name value`, `NAME 'value'`, `('name', 'value')` and a sentence."""
    text, name, before = found.string, *_name(found)
    is_option = name.startswith("-") and not text.startswith("-", start) and not _is_plain_key(found)
    is_telling = found["password"] or found["key"] or (name.isupper() and not _is_plain_key(found))
    if found["paired"] and not is_option:  # Or else it is one of a list of columns.
        return _unless_a_name(text, start) if before.endswith(("('", '("', "(b'")) or found["password"] else None
    if found["phrase"]:
        return bracketed(text, start) if text.startswith("(", start) else value(text, start)
    if is_option or (is_telling and is_quoted(text, start)):
        return value(text, start)
    if not found["spaced"] or found["header"]:
        return None
    is_odd = _UNLIKE_A_WORD.match(_start_of_value(text, start)) and not _is_plain_key(found)
    return _unless_a_name(text, start) if is_odd else None


def _name(found: re.Match[str]) -> tuple[str, str]:
    """The whole name, of which the pattern matched the end, and what stands just before it."""
    ahead = found.string[max(found.start() - 60, 0) : found.start()]
    before = ahead.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-")
    end = next(found.start(kind) for kind in ("assigned", "paired", "element", "spaced") if found[kind] is not None)
    return ahead[len(before) :] + found.string[found.start() : end], before


def _is_plain_key(found: re.Match[str]) -> bool:
    """Most keys are those of a table, a bucket or a dictionary. One in an environment variable is not."""
    name = _name(found)[0]
    return (found["word"] or "").lower() == "key" and not (name.isupper() and "_" in name)


def _unless_a_name(text: str, start: int) -> Span | None:
    return None if _PATH_OR_NAME.fullmatch(_start_of_value(text, start)) else value(text, start)


def _start_of_value(text: str, start: int) -> str:
    """A bounded look, since a value that is kept is searched again."""
    ahead = text[start : start + 200]
    return ahead[slice(*value(ahead, 0))]
