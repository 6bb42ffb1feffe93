"""tests/test_stored.py loads a model with each of the scripts in this folder."""

import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import pytest

import scanloom.imaging
from scanloom.migrations.mlflow_script import MOVED_MODULES, MOVED_PACKAGE, SCRIPT_DOCSTRING
from scanloom.registry.packaging import SCRIPT
from scanloom.registry.pyfunc import ServedModel


def test_the_script_of_new_versions_has_a_sample():
    assert SCRIPT in [file.read_text() for file in Path(__file__).parent.glob("script-*.txt")]


def test_only_the_stored_script_can_import_the_old_names():
    with pytest.raises(ImportError):
        exec("from scanloom.model.model import Model", {})
    assert find_spec("scanloom.model") is None
    assert find_spec("scanloom.imaging.files") is None


def test_another_thread_does_not_find_the_old_names_while_the_script_runs():
    with ThreadPoolExecutor(1) as pool:
        script = {"__doc__": SCRIPT_DOCSTRING, "set_model": None, "pool": pool, "find_spec": find_spec}
        assert eval("find_spec('scanloom.model')", script)
        assert eval("pool.submit(find_spec, 'scanloom.model').result()", script) is None


def test_the_script_leaves_no_placeholder_behind(monkeypatch):
    models = []
    monkeypatch.setattr("mlflow.models.set_model", models.append)
    exec(Path(__file__).with_name("script-0.1.txt").read_text(), {"__name__": "script"})
    assert [type(model) for model in models] == [ServedModel]
    assert sys.modules.keys().isdisjoint([MOVED_PACKAGE, *MOVED_MODULES])
    assert not hasattr(scanloom, "model")
    assert not hasattr(scanloom.imaging, "files")
