"""The `remote_write` list: stores to which Prometheus also writes its samples."""

from pathlib import Path
from urllib.parse import urlsplit

from airvane.settings.values import Name, Secret, Section, Url, check_login


class RemoteWrite(Section, frozen=True):
    url: Url
    """The address that takes writes. It ends in `/api/v1/write` for VictoriaMetrics, `/api/v1/push` for Mimir and
    `/api/v1/receive` for Thanos."""
    username: Name | None = None
    """The name to log in with."""
    password: Secret | None = None
    """The password of `username`."""
    token: Secret | None = None
    """A bearer token, in place of a password."""
    tenant: Name | None = None
    """The tenant in Mimir, Cortex or Thanos. Debian 12's Prometheus drops it, so `airvane up` then asks for another
    build."""
    ca_file: Path | None = None
    """The certificates of a private authority, which are trusted in place of the system's."""
    default_name: Name | None = None
    """What the deployment `default` is called in this store. By default it gets a name that no other stack has."""

    def __post_init__(self) -> None:
        check_login(self.username, self.password, token=self.token)
        if not urlsplit(self.url).path:
            raise ValueError(
                "`url` needs the path that takes writes: /api/v1/write for VictoriaMetrics, /api/v1/push for Mimir, "
                "/api/v1/receive for Thanos"
            )
