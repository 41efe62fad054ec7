import pytest

from checks.layout import faults, import_cycle

SOUND = {
    "exporter/airvane/storage/store.py": "class Store:\n    class _Row: ...\nstore.cells",
    "exporter/airvane/ingest/samples.py": "class _Row: ...\nstore.cells",
    "tests/storage/test_store.py": "class Store: ...",
    "tests/end_to_end/test_pages.py": "",
}


def faults_of(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return faults(root)


def test_a_sound_layout_has_no_fault(tmp_path):
    assert faults_of(tmp_path, SOUND) == []


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("drill/shop.py", "class Store: ...", "drill/shop.py:1, exporter/airvane/storage/store.py:1: each has a"),
        ("exporter/airvane/detectors/queues.py", "\nstore.cells.view", "detectors/queues.py:2: only storage"),
        ("tests/gone/test_it.py", "", "tests/gone: no folder"),
    ],
)
def test_each_fault_is_named_with_its_place(tmp_path, name, text, said):
    (fault,) = faults_of(tmp_path, SOUND | {name: text})
    assert said in fault


@pytest.mark.parametrize(("text", "cycles"), [("", 0), ("if TYPE_CHECKING:\n    from shop import Till", 1)])
def test_a_cycle_through_a_packages_own_file_is_found(tmp_path, monkeypatch, text, cycles):
    faults_of(tmp_path, {"shop/__init__.py": "from shop.orders import Order", "shop/orders.py": text})
    monkeypatch.syspath_prepend(tmp_path)
    assert ["shop.orders" in said for said in import_cycle("shop")] == [True] * cycles
