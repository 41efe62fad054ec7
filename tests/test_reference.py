"""The generated reference is current, and the settings' schema marks mistakes."""

import json

import jsonschema
import pytest
import yaml

from reference.files import generated
from reference.schema import settings_schema


def test_generated_files_are_up_to_date():
    stale = [path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text]

    assert stale == [], "run `make generate`"


@pytest.mark.parametrize(
    "text", ["tresholds: {}", "notify: [{slack: {}}]", "thresholds: {queued_for: 300}", "alerts: {Nonsense: info}"]
)
def test_the_schema_marks_a_mistake(text):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(text), json.loads(settings_schema()))
