import subprocess

import pytest

from airvane.base.locations import SHIPPED
from tests.support.conda_forge import from_conda_forge


@pytest.mark.slow
def test_actionlint_finds_no_fault_in_the_workflows():
    actionlint = from_conda_forge("actionlint", "1.7.12") / "bin/actionlint"
    workflows = sorted((SHIPPED / ".github/workflows").glob("*.yml"))

    checked = subprocess.run([actionlint, *workflows], capture_output=True, text=True, check=False)

    assert workflows
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")
