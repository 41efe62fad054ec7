from pathlib import Path

from reference.commands import commands_page
from reference.http_api import http_api_page
from reference.metrics import metrics_page
from reference.schema import settings_schema
from reference.settings import settings_page

_ROOT = Path(__file__).parents[1]


def generated() -> dict[Path, str]:
    return {
        _ROOT / "docs/commands.md": commands_page(),
        _ROOT / "docs/http-api.md": http_api_page(),
        _ROOT / "docs/metrics.md": metrics_page(),
        _ROOT / "docs/settings.md": settings_page(),
        _ROOT / "config/airvane.schema.json": settings_schema(),
    }
