import re
from importlib.metadata import version
from pathlib import Path

import click
from click.core import ParameterSource

from airvane.commands import config_option

_DNS_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_LABEL_PART = r"[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?"
_LABEL = re.compile(rf"((?:{_DNS_LABEL}(?:\.{_DNS_LABEL})*/)?{_LABEL_PART})=({_LABEL_PART}|)", re.ASCII)


def _namespace(_context: click.Context, _option: click.Parameter, text: str) -> str:
    if not re.fullmatch(_DNS_LABEL, text):
        raise click.BadParameter(f"{text!r} is not a namespace: use up to 63 lower-case letters, digits and dashes")
    return text


def _labels(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    labels = {}
    for text in texts:
        if not (label := _LABEL.fullmatch(text)):
            raise click.BadParameter(f"{text!r} is not a Kubernetes label, such as release=kube-prometheus-stack")
        labels[label[1]] = label[2]
    return labels


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@config_option
@click.option("--no-grafana", is_flag=True, help="Write nothing for Grafana, and link pages to the built-in viewer.")
@click.option("--kubernetes", is_flag=True, help="Write manifests, and values for Airflow's Helm chart.")
@click.option("--namespace", default="monitoring", show_default=True, callback=_namespace, help="For the manifests.")
@click.option("--image", metavar="IMAGE", help="Where you pushed Airvane's image.  [default: airvane:VERSION]")
@click.option(
    "--label",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_labels,
    help="For every object, if Prometheus selects by it.",
)
@click.option("--compose", is_flag=True, hidden=True)
def command(  # noqa: PLR0913 - one for each option
    *,
    folder: Path,
    config_path: Path | None,
    no_grafana: bool,
    kubernetes: bool,
    namespace: str,
    image: str | None,
    label: dict[str, str],
    compose: bool,
) -> None:
    """Write the files of Prometheus, Alertmanager and Grafana into DIR.

    They run a stack as they are, and their parts drop into one that you have. Only files that an earlier render wrote
    are replaced or removed.
    """
    from airvane.settings import load_settings
    from airvane.stack.compose import render_for_compose
    from airvane.stack.folders import write_folders
    from airvane.stack.kubernetes import KubernetesTarget, kubernetes_folders
    from airvane.stack.render import ProgramAddresses, render

    _refuse_unused_options(kubernetes=kubernetes)
    if compose:
        render_for_compose(config_path, folder)
        return
    if kubernetes:
        cluster = KubernetesTarget(namespace, image or f"airvane:{version('airvane')}", label)
        folders = kubernetes_folders(config_path, folder, cluster)
    else:
        settings = load_settings(config_path)
        addresses = ProgramAddresses.on_one_machine(settings.listen, proxied=False)
        folders = render(settings, folder, addresses, grafana=not no_grafana)
    write_folders(folder, folders)
    for name, written in folders.items():
        count, privacy = len(written.files), ", readable by you alone" * written.has_secrets
        click.echo(f"{folder / name}: {count} file{'s' * (count != 1)}{privacy}")


def _refuse_unused_options(*, kubernetes: bool) -> None:
    context = click.get_current_context()
    for name in ("no_grafana",) if kubernetes else ("namespace", "image", "label"):
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            flag = f"--{name.replace('_', '-')}"
            raise click.UsageError(f"{flag} has no effect {'with' if kubernetes else 'without'} --kubernetes")
