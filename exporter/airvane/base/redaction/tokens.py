"""Masks what looks like a random token, and keeps names, dates, UUIDs and what is called an id."""

import itertools
import re

from airvane.base.redaction.spans import HIDDEN

_WELL_KNOWN = re.compile(
    r"(?<![\w-])(?:eyJ[\w-]{8,}+(?:\.[\w-]++)*+|A[KS]IA[A-Z0-9]{16}|(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-"
    r"|[sr]k_(?:live|test)_|AIza|ya29\.|hv[sb]\.|SG\.|dapi(?=[\da-f]{32})|shp[a-z]{2}_|key-(?=[\da-f]{32}))[\w.-]{16,}+)"
)
_RUN = re.compile(r"[A-Za-z0-9+/_~!#$%^&*@-]{12,}+={0,2}")
_CHUNK = re.compile(r"[A-Za-z0-9]++")
_HEX = re.compile(r"[0-9a-f]++|[0-9A-F]++")
# A time, a version, or a word with an acronym.
_NEVER_RANDOM = re.compile(r"\d{8}T\d{4,}Z?|\d\dT\d\d|v\d|[A-Z][a-z]{5,}+[A-Z]{2,5}")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}+\d{0,4}|[A-Z]{5,}+|\d{4,}+|(?:[A-Z]?[a-z]{2,}+|[A-Z]{1,4}(?![a-z])|\d{1,2}){2,}+")
_CAPITALISED = re.compile(r"[A-Z][a-z]{2,}+|(?<=[a-z]{2})[A-Z](?:\d|[a-z])(?![a-z\d])")
_CALLED_AN_ID = re.compile(
    r"(?:(?<![a-z])(?:id|run|job|jr|query|request|trace|commit|revision|sha\d*|md5|etag|hash|checksum|digest|container"
    r"|pod|table|column|relation|dag|task|execution|version|index|constraint|bucket|file|directory|object)s?|(?-i:Id|ID)|requestid)"
    r"(?: name)?[\W_]{1,5}(?:[\w-]++:(?=\w++\.))?(?:\w++\.){0,2}\Z",
    re.IGNORECASE,
)
_IN_A_FILE_PATH = re.compile(
    r"(?<![\w./])(?:/(?:tmp|opt|var|home|usr|mnt|data|srv|etc)|(?:s3a?|gs|abfss?|wasbs?|hdfs|dbfs|file):)/[\w./=:+@-]*+\Z"
)
_IN_A_PATH_OR_NAME = re.compile(
    r"""(?:(?<!url:)(?<!GET)(?<!POST)\s|^|['"=(])(?:(?!http)\w++:/)?/[\w./=:+-]*+\Z"""
    r"|(?<![\w-])(?:[^\W_]++[_-]++){3,}+\Z"
)
# For each letter, those that follow it in 95% of the pairs in English words and programs' names.
_FOLLOWERS = (
    "abcdfgiklmnprstuvwxy baceijlorsuy cacehiklmorstu dabdeilnorstu eabcdefgiklmnopqrstvwxy faefilorstu gaehilnorsu "
    "haeiortu iabcdefglmnoprstvxz jaeosu kaeils lacdeilopstuy mabdeimopstu nacdefgiklnopstuv oabcdfgiklmnoprstuvw "
    "padehiloprstuy qlu racdefgiklmnoprstuvy sacefghiklmnopqrstuy tacdefhilmnoprstuwy uabcdefgilmnoprst vaeio "
    "waehinors xceipt yeinpst zaeo"
)
_USUAL_PAIRS = frozenset(letters[0] + second for letters in _FOLLOWERS.split() for second in letters[1:])
_SHORTEST, _LONG, _SHORTEST_HEX = 12, 20, 32
# A shorter text needs more evidence, since short names are often abbreviations.
_EVIDENCE_IF_SHORT, _EVIDENCE_IF_LONG = 7.0, 2.0


def without_tokens(text: str) -> str:
    return _RUN.sub(_masked, _WELL_KNOWN.sub(HIDDEN, text))


def _masked(run: re.Match[str]) -> str:
    """Signs join the parts of a path or a name as they do those of a token, so a run is split at its words."""
    text, kept, shown_from = run.string, [], run.start()
    for is_word, group in itertools.groupby(_CHUNK.finditer(text, *run.span()), lambda chunk: _is_word(chunk[0])):
        chunks = list(group)
        start, end = chunks[0].start(), chunks[-1].end()
        if not is_word and end - start >= _SHORTEST and _is_token(text[start:end], text[max(start - 200, 0) : start]):
            kept.append(text[shown_from:start])
            shown_from = end
    return HIDDEN.join([*kept, text[shown_from : run.end()]])


def _is_word(chunk: str) -> bool:
    if chunk.isdigit():
        return len(chunk) >= len("2030")
    if sum(map(len, _CAPITALISED.findall(chunk))) >= max(_SHORTEST, len(chunk) * 0.8):
        return True
    return bool(_NEVER_RANDOM.fullmatch(chunk) or (_WORD.fullmatch(chunk) and _randomness(chunk) < -len(chunk) / 3))


def _is_token(text: str, before: str) -> bool:
    chunks = _CHUNK.findall(text)
    longest = max(chunks, key=len)
    evidence = [_randomness(chunk) for chunk in chunks]
    odd = "".join(chunk for chunk, each in zip(chunks, evidence, strict=True) if each > len(chunk) / 5)
    if min(sum(map(str.islower, odd)), sum(map(str.isupper, odd))) > 1:
        is_random = sum(evidence) >= (_EVIDENCE_IF_SHORT if len(text) < _LONG else _EVIDENCE_IF_LONG)
        return is_random and not (_CALLED_AN_ID.search(before[-40:]) or _IN_A_FILE_PATH.search(before))
    # In one case, short random parts are those of pods, hosts and UUIDs, and long ones in a path are hashes.
    if len(longest) < _LONG or not (
        len(longest) >= _SHORTEST_HEX if _HEX.fullmatch(longest) else _randomness(longest) >= _EVIDENCE_IF_LONG
    ):
        return False
    ahead = before + text[: text.index(longest)]
    return not (_CALLED_AN_ID.search(ahead[-40:]) or _IN_A_PATH_OR_NAME.search(ahead[-200:]))


def _randomness(chunk: str) -> float:
    """Roughly the logarithm of how much likelier these characters are in a token than in a name."""
    total = 0.0
    for first, second in itertools.pairwise(chunk):
        if first.isdigit() and second.isdigit():
            total -= 0.3
        elif first.isdigit() or second.isdigit() or (first.islower() and second.isupper()):
            total += 1
        elif (first + second).lower() in _USUAL_PAIRS:
            total -= 1 if first.islower() else 0.5
        else:
            total += 2
    return total
