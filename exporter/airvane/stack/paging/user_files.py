"""Reads the rule files that `rules` names, or says which line of one is wrong."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from airvane.base.errors import UserError
from airvane.stack.programs import locate

_KEPT_TAGS = ("tag:yaml.org,2002:merge", "tag:yaml.org,2002:null")
# The forms of promtool's complaints: about a rule, about a place, and about the YAML.
_OF_A_RULE = re.compile(r'group "(?P<group>.*?)", rule (?P<number>\d+), "(?P<name>.*?)": (?P<problem>.*)')
_OF_A_LINE = re.compile(r"(?:line (\d+)|(\d+):\d+): (.*)")
_UNKNOWN_KEY = re.compile(r"field (\S+) not found in type \S+")


class Lined(dict[str, Any]):
    """A mapping of the file, which knows where it starts."""

    line = 1


class _Loader(yaml.SafeLoader):
    """Prometheus reads `team: no` and `code: 0123` as text."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [resolver for resolver in resolvers if resolver[0] in _KEPT_TAGS]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_lined(self, node: yaml.MappingNode) -> Lined:
        mapping = Lined(self.construct_mapping(node, deep=True))  # type: ignore[arg-type]
        mapping.line = node.start_mark.line + 1
        return mapping


_Loader.add_constructor(_Loader.DEFAULT_MAPPING_TAG, _Loader.construct_lined)


@dataclass(frozen=True)
class RuleFile:
    path: Path
    groups: list[Lined]

    def error(self, line: int, problem: str) -> UserError:
        return UserError(f"{self.path}, line {line}: {problem}")


def read_rule_files(patterns: Iterable[Path]) -> list[RuleFile]:
    """Each has passed `promtool check rules`."""
    return [_read(path) for path in dict.fromkeys(path for pattern in patterns for path in _matches(pattern))]


def _matches(pattern: Path) -> list[Path]:
    # What exists is no pattern, so a folder's name may hold a bracket.
    root = next(folder for folder in pattern.parents if folder.is_dir())
    if pattern.is_dir():
        raise UserError(f"rules: {pattern} is a folder. Name its files, such as {pattern.name}/*.yml")
    found = [pattern] if pattern.exists() else sorted(root.glob(str(pattern.relative_to(root))))
    # Editors keep their locks and drafts in hidden files.
    if not (files := [path.resolve() for path in found if path == pattern or not path.name.startswith(".")]):
        raise UserError(f"rules: no file matches {pattern}, so none of its alerts could fire.")
    return files


def _read(path: Path) -> RuleFile:
    try:
        # It refuses a second document, which Prometheus would skip without a word.
        content = yaml.load(path.read_bytes(), _Loader)  # noqa: S506 - a safe loader
    except OSError as error:
        raise UserError(f"rules: cannot read {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = ", ".join(filter(None, (error.context, error.problem)))
        hint = " If a value starts with {{, put it in quotes." if "unhashable" in cause else ""
        raise UserError(f"{path}, line {line}: not valid YAML: {cause}.{hint}") from None
    except yaml.reader.ReaderError as error:
        raise UserError(f"{path}: save it as UTF-8 text: {error.reason} at byte {error.position}") from None
    if content is None:  # It may be half saved, and its alerts would be resolved.
        raise UserError(f"{path} holds no rules. If that is meant, write `groups: []` in it, or remove it.")
    checked = subprocess.run(
        [locate("promtool"), "check", "rules", "--lint=none", path], capture_output=True, encoding="utf-8", check=False
    )
    if checked.returncode:
        raise UserError("\n       ".join(dict.fromkeys(_complaints(path, content, checked.stderr))))
    return RuleFile(path, [group for group in content.get("groups") or () if group and group.get("rules")])


def _complaints(path: Path, content: Any, said: str) -> Iterator[str]:  # noqa: ANN401
    lines = [line.replace(f"{path}: ", "").strip() for line in said.splitlines()]
    lines = [line for line in lines if line not in {"", "FAILED:", "yaml: unmarshal errors:"}]
    for line in lines or ["promtool refused it, and gave no reason"]:
        place, rule = _OF_A_LINE.match(line.removeprefix("yaml: ")), _OF_A_RULE.search(line)
        number, problem = (int(place[1] or place[2]), place[3]) if place else (0, line)
        if rule:
            problem = f"{rule['name']}: {rule['problem']}"
            # It gives no line for a template, or for a key that is missing.
            group = next((each for each in content["groups"] if each["name"] == rule["group"]), None)
            if group and not number:
                number = getattr(group["rules"][int(rule["number"]) - 1], "line", group.line)
        problem = _UNKNOWN_KEY.sub(r"unknown key '\1'", problem)
        yield f"{path}{f', line {number}' * bool(number)}: {problem}"
