"""docs/commands.md, from the commands' own help."""

import inspect
import re
from collections.abc import Iterator
from textwrap import dedent

import click

from airvane.__main__ import main
from airvane.base.locations import default_state_dir
from reference.writing import table

_INTRODUCTION = """\
# Commands

<!-- Made by `python -m reference`. -->

`airvane COMMAND --help` prints the same text. An option wins over its environment variable. The state folder is
`~/.local/state/airvane` by default, and `~/Library/Application Support/airvane` on macOS.
"""


def commands_page() -> str:
    context = click.Context(main, info_name="airvane")
    commands = {name: each for name in main.list_commands(context) if (each := main.get_command(context, name))}
    contents = table(
        ("Command", "What it does"),
        [(f"[`airvane {name}`](#airvane-{name})", each.get_short_help_str(120)) for name, each in commands.items()],
    )
    sections = [_section(click.Context(each, context, name)) for name, each in commands.items()]
    return "\n".join([_INTRODUCTION, contents, *sections])


def _section(context: click.Context) -> str:
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    options = [row for each in command.params if isinstance(each, click.Option) and (row := _row(each, context))]
    blocks = [f"## `{context.command_path}`", f"```\n{usage}\n```", *_paragraphs(command.help or "")]
    return "\n\n".join([*blocks, table(("Option", "Meaning", "Default", "Variable"), options)])


def _paragraphs(text: str) -> Iterator[str]:
    for paragraph in inspect.cleandoc(text).split("\n\n"):
        # Click keeps the lines of a paragraph that starts with a backspace, and examples are written that way.
        marked, _, examples = paragraph.partition("\n")
        yield f"```sh\n{dedent(examples)}\n```" if marked == "\b" else paragraph


def _row(option: click.Option, context: click.Context) -> list[str] | None:
    if (record := option.get_help_record(context)) is None:
        return None
    names, text = record
    meaning, *notes = re.split(r"\s*\[(.*?)\]", text)
    default = next((note.removeprefix("default: ") for note in notes if note.startswith("default: ")), "")
    default = default.partition(";")[0].replace(str(default_state_dir()), "the state folder")
    cells = (f"`{names}`", meaning, default, f"`{option.envvar}`" if option.envvar else "")
    return [cell.replace("|", r"\|") for cell in cells]
