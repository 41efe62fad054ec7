"""The `alerts` mapping: which alerts are off, or have another severity."""

from typing import Literal, Self

from airvane.base.locations import SHIPPED
from airvane.settings.suggestions import suggestion

Override = Literal["critical", "warning", "info", "off"]


def shipped_alerts() -> list[str]:
    # Every alert has a runbook, and listing those is far cheaper than reading the rules.
    return sorted(runbook.stem for runbook in (SHIPPED / "alert_rules" / "runbooks").glob("*.md"))


class AlertName(str):
    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        names = shipped_alerts()
        if text not in names:
            raise ValueError(f"unknown alert {text!r}. {suggestion(text, names)}")
        return cls(text)
