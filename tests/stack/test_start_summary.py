"""What `airvane up` prints once the stack runs."""

from pathlib import Path

from airvane.base.locations import default_state_dir
from airvane.settings import parse_settings
from airvane.stack.local import _summary


def test_the_reload_command_names_a_state_folder_that_is_not_the_default():
    def summary(state_dir):
        return _summary(parse_settings(""), None, state_dir, grafana=False)

    assert "`airvane reload`" in summary(default_state_dir())
    assert "`airvane reload --state-dir '/srv/last run'`" in summary(Path("/srv/last run"))
