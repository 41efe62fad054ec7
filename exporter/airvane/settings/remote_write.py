"""The `remote_write` list: stores to which Prometheus also writes its samples."""

from pathlib import Path
from urllib.parse import urlsplit

from airvane.settings.values import Name, Secret, Section, Url, check_login


class RemoteWrite(Section, frozen=True):
    url: Url
    username: Name | None = None
    password: Secret | None = None
    token: Secret | None = None
    """Sent as a bearer token."""
    tenant: Name | None = None
    """For Mimir, Cortex and Thanos."""
    ca_file: Path | None = None
    """The certificates of a private authority, trusted in place of the system's."""
    default_name: Name | None = None
    """What the deployment `default` is called in this store. Left out, it is a name that no other stack has."""

    def __post_init__(self) -> None:
        check_login(self.username, self.password, token=self.token)
        if not urlsplit(self.url).path:
            raise ValueError(
                "`url` needs the path that takes writes: /api/v1/write for VictoriaMetrics, /api/v1/push for Mimir, "
                "/api/v1/receive for Thanos"
            )
