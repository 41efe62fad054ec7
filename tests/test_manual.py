"""The manual's links lead somewhere, its settings load, and its command lines fit the real options."""

import json
import re
import shlex
from pathlib import Path

import click
import jsonschema
import pytest
import yaml
from markdown_it import MarkdownIt

from airvane.__main__ import main
from airvane.settings import Settings, parse_settings

ROOT = Path(__file__).parents[1]
PATTERNS = ("*.md", "docs/*.md", "demo/*.md", "plugin/*.md", "alert_rules/runbooks/*.md")
SCHEMA = json.loads((ROOT / "config/airvane.schema.json").read_text(encoding="utf-8"))


def tokens(page):
    for block in MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8")):
        yield from (block, *(block.children or ()))


PAGES = {page: list(tokens(page)) for pattern in PATTERNS for page in sorted(ROOT.glob(pattern))}


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page, found in PAGES.items():
        for link in filter(None, (token.attrGet("href") or token.attrGet("src") for token in found)):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            if "://" not in link and (not target.exists() or (anchor and anchor not in anchors(target))):
                broken.append(f"{page.name}: {link}")

    assert broken == []


def test_the_readme_lists_every_page():
    linked = {token.attrGet("href") for token in PAGES[ROOT / "README.md"]}

    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} - linked == set()


def settings_examples():
    """The shipped file with every setting switched on, and each YAML block that is not marked as another file."""
    yield pytest.param(re.sub(r"(?m)^#(?=\w|  )", "", (ROOT / "config/airvane.yml").read_text()), id="shipped")
    for page, found in PAGES.items():
        yield from (pytest.param(token.content, id=page.name) for token in found if token.info == "yaml")


@pytest.mark.parametrize("text", list(settings_examples()))
def test_an_example_of_the_settings_loads_and_fits_the_schema(text):
    settings = parse_settings(re.sub(r"\$\{.*?\}", "https://example.com/secret", text))

    assert settings != Settings()
    jsonschema.validate(yaml.safe_load(text), SCHEMA)


def command_lines(found):
    for token in found:
        if token.type == "code_inline" or token.info in {"sh", "console", "ini"}:
            lines = token.content.replace("\\\n", " ")
            yield from re.findall(r"(?m)(?:^|\$ |exec bridge |/bin/)airvane ([a-z][^\n&|>]*)", lines)


def mistake(line):
    """Only Click's parser runs, since the files that an example names do not exist."""
    name, *words = shlex.split(line, comments=True)
    context = click.Context(main)
    try:
        _, command, _ = main.resolve_command(context, [name])
        values, extra, given = command.make_parser(click.Context(command, context)).parse_args(words)
        for option in given:
            if isinstance(option.type, click.Choice):
                option.type.convert(values[option.name], option, context)
    except click.UsageError as error:
        return error.format_message()
    return f"Unexpected: {extra}" if extra else None


def test_every_command_line_fits_the_real_options():
    lines = {line: page.name for page, found in PAGES.items() for line in command_lines(found)}

    assert "enable --print helm" in lines
    assert [f"{page}: airvane {line}: {cause}" for line, page in lines.items() if (cause := mistake(line))] == []


@pytest.mark.parametrize("line", ["stats", "status --jsn", "status now", "enable --print yaml", "up --config"])
def test_a_wrong_command_line_is_found(line):
    assert mistake(line)
