"""Runs the model in this folder, as README.md describes. It needs NumPy 2, SciPy and onnxruntime.

The code is in the folder `portable`, beside this file. It is the code that scanloom itself predicts with.
"""

import hashlib
import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path


def _import_portable() -> str:
    """Import the folder under a name of its own, so that one program can use exports of different releases."""
    folder = Path(__file__).resolve().with_name("portable")
    name = f"portable_{hashlib.sha256(bytes(folder)).hexdigest()[:12]}"
    spec = spec_from_file_location(name, folder / "__init__.py")
    assert spec and spec.loader
    sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return name


ExportedModel = import_module(f"{_import_portable()}.exported_model").ExportedModel
