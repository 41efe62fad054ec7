import pytest

from airvane.base.errors import UserError
from airvane.tools.demo import installation
from airvane.tools.demo.installation import NEWEST, install_airflow


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(installation, "cache_dir", lambda: tmp_path / "cache")


def test_a_machine_that_neither_has_nor_can_download_airflows_python_is_told_so(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("UV_PYTHON_PREFERENCE", "only-managed")
    monkeypatch.setenv("UV_PYTHON_INSTALL_DIR", str(tmp_path / "pythons"))
    monkeypatch.setenv("UV_PYTHON_INSTALL_MIRROR", (tmp_path / "empty-mirror").as_uri())

    with pytest.raises(UserError, match=r"needs Python 3\.11 to 3\.14.*UV_PYTHON_INSTALL_MIRROR"):
        install_airflow(NEWEST)

    assert "empty-mirror" in capfd.readouterr().err


def test_an_environment_is_made_again_once_its_python_is_gone(tmp_path, monkeypatch):
    pythons = []

    def uv(argv, folder):
        if "venv" in argv:
            pythons.append(tmp_path / f"python-{len(pythons)}")
            pythons[-1].touch()
            (folder / "bin").mkdir()
            (folder / "bin/python").symlink_to(pythons[-1])

    monkeypatch.setattr(installation, "run_showing_output", uv)
    install_airflow(NEWEST)
    assert (install_airflow(NEWEST).programs / "python").readlink() == pythons[0]

    pythons[0].unlink()

    assert (install_airflow(NEWEST).programs / "python").readlink() == pythons[1]
