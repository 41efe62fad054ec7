"""The generated reference is current, and the settings' schema marks mistakes."""

import json

import jsonschema
import msgspec
import pytest
import yaml

from airvane.settings import Settings
from reference.files import generated
from reference.schema import settings_schema
from reference.settings import sections_of_settings
from reference.writing import field_notes


def test_generated_files_are_up_to_date():
    stale = [path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text]

    assert stale == [], "run `make generate`"


def test_every_setting_is_described():
    bare = [
        f"{section.__name__}.{field.name}"
        for section in (Settings, *sections_of_settings())
        for field in msgspec.structs.fields(section)
        if field.name not in field_notes(section)
    ]

    assert bare == [], "give each a docstring, which is its row in docs/settings.md"


@pytest.mark.parametrize(
    "text", ["tresholds: {}", "notify: [{slack: {}}]", "thresholds: {queued_for: 300}", "alerts: {Nonsense: info}"]
)
def test_the_schema_marks_a_mistake(text):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(text), json.loads(settings_schema()))
