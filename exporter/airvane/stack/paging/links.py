"""The addresses by which people reach the stack, for the links in pages."""

from dataclasses import dataclass

from airvane.settings import Settings
from airvane.settings.network import address_to_reach


@dataclass(frozen=True)
class PublicLinks:
    viewer: str
    prometheus: str
    alertmanager: str
    dashboards: str


def public_links(settings: Settings, *, grafana: bool) -> PublicLinks:
    """`grafana` says whether the stack runs one. One that `links` names is used either way."""
    given, listen = settings.links, settings.listen
    viewer = given.viewer or _listening_url(settings, listen.viewer)
    return PublicLinks(
        viewer=viewer,
        prometheus=given.prometheus or _listening_url(settings, listen.prometheus),
        alertmanager=given.alertmanager or _listening_url(settings, listen.alertmanager),
        dashboards=given.grafana or (_listening_url(settings, listen.grafana) if grafana else viewer),
    )


def _listening_url(settings: Settings, port: int) -> str:
    return f"http://{address_to_reach(settings.listen.host, port)}".replace("//127.0.0.1:", "//localhost:")
