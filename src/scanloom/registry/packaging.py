"""A model folder as an MLflow model, with the code and requirements that it needs."""

import shutil
import warnings
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import mlflow.pyfunc
import yaml
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema

from scanloom.inference.spec import ModelSpec
from scanloom.registry.pyfunc import SPACING_COLUMNS, image_columns, output_columns

PACKAGE = Path(__file__).parents[1]
# MLflow stores this script as text and runs it to load the model, so nothing is pickled. The script may run against any
# later release of scanloom, so it imports only the entry point that every release keeps.
SCRIPT = """\
import sys
from pathlib import Path

from mlflow.models import set_model

if "scanloom" not in sys.modules:
    sys.path.insert(0, str(Path(__file__).with_name("code") / "scanloom.zip"))

from scanloom import mlflow_model

set_model(mlflow_model())
"""
# The packages that prediction imports. pandas comes with MLflow.
REQUIREMENTS = (
    *("mlflow", "torch", "monai", "safetensors", "numpy", "scipy", "pydantic"),
    *("nibabel", "pydicom", "imagecodecs", "simpleitk", "pillow", "tifffile", "eyepy"),
    *("isal", "pyjpegls", "pylibjpeg", "pylibjpeg-openjpeg"),
)


def package_model(folder: Path, spec: ModelSpec, out: Path) -> None:
    inputs: list = [*(ColSpec("binary", column) for column in image_columns(spec)), ColSpec("string", "filename")]
    inputs += [ColSpec("double", column, required=False) for column in SPACING_COLUMNS]
    outputs: list = [ColSpec(kind, column) for column, kind in output_columns(spec).items()]
    needed = (*REQUIREMENTS, "timm", "torchvision") if spec.architecture.encoder else REQUIREMENTS
    # MLflow asks for an example input, which here would be someone's scan.
    with warnings.catch_warnings(action="ignore", category=UserWarning), TemporaryDirectory() as scratch:
        script = Path(scratch, "pyfunc.py")
        script.write_text(SCRIPT, encoding="utf-8")
        mlflow.pyfunc.save_model(
            out,
            python_model=str(script),
            artifacts={"model": folder.absolute().as_uri()},
            signature=ModelSignature(Schema(inputs), Schema(outputs)),
            code_paths=[str(_zip_package(Path(scratch, "scanloom.zip")))],
            # Drop local version labels such as +cpu, which PyPI does not have.
            pip_requirements=[f"{name}=={version(name).partition('+')[0]}" for name in needed],
        )
    _remove_local_paths(out)


def _zip_package(archive: Path) -> Path:
    """MLflow moves each file with a request of its own, and a server with sign-in hashes the password for each."""
    with ZipFile(archive, "w", ZIP_DEFLATED, strict_timestamps=False) as zipped:
        for path in sorted(PACKAGE.rglob("*")):
            if "__pycache__" not in path.parts:
                zipped.write(path, path.relative_to(PACKAGE.parent))
    return archive


def _remove_local_paths(out: Path) -> None:
    """Remove the source paths that MLflow records. A run folder's path may name a person or a study."""
    for cache in list(out.rglob("__pycache__")):
        shutil.rmtree(cache)
    file = out / "MLmodel"  # MLflow's own reader would take `%20` in its path for a space
    description = yaml.safe_load(file.read_text(encoding="utf-8"))
    flavor = description["flavors"]["python_function"]
    flavor["artifacts"]["model"]["uri"] = flavor["artifacts"]["model"]["path"]
    flavor["model_code_path"] = Path(flavor["model_code_path"]).name
    file.write_text(yaml.safe_dump(description), encoding="utf-8")
