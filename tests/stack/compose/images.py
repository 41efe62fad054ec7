"""The images on which Compose is tested: stand-ins, or with AIRVANE_TEST_IMAGES=real the upstream ones."""

import os

from tests.stack.compose import stand_ins
from tests.stack.compose.engine import run
from tests.stack.compose.stand_ins import AIRFLOW_IMAGE, PYTHON_IMAGE, SERVICES
from tests.support.browser import chromium_path

ARE_REAL = os.environ.get("AIRVANE_TEST_IMAGES") == "real"


class StandInImages:
    def __init__(self, folder):
        self._folder, self._parts = folder, stand_ins.gather(folder)

    def add_stack(self, engine):
        stand_ins.build_stack_images(engine, self._parts, self._folder)

    def add_airflow(self, engine):
        stand_ins.build_airflow_image(engine, self._parts)


class RealImages:
    """The machine's own engine pulls them, since that of the tests has no network."""

    def __init__(self, folder):
        self._context, self._archive = folder / "context", folder / "images.tar"
        names = [PYTHON_IMAGE, AIRFLOW_IMAGE, *(each["image"] for each in SERVICES.values() if "image" in each)]
        for name in names:
            run("docker", "pull", name)
        run("docker", "save", "--output", self._archive, *names)
        stand_ins.download_wheels(self._context)
        chromium_path()

    def add_stack(self, engine):
        engine.docker("load", "--input", self._archive)
        self._archive.unlink()
        # All that is added is a folder from which pip installs, in place of an index.
        for name in (PYTHON_IMAGE, AIRFLOW_IMAGE):
            stand_ins.build(engine, name, self._context, f"FROM {name}", stand_ins.WITH_WHEELS)

    def add_airflow(self, engine):
        """It came with the others."""


def gather_images(folder):
    """Does all that needs the network."""
    return (RealImages if ARE_REAL else StandInImages)(folder)
