"""The model that `mlflow.pyfunc.load_model` and `mlflow models serve` run."""

import io
import json
import zipfile
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryDirectory

import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.pyfunc import PythonModel, PythonModelContext

from scanloom.errors import InputError
from scanloom.imaging.io.detached import is_header
from scanloom.imaging.io.files import is_clutter, suffix_of, without_suffix
from scanloom.imaging.io.limits import MAX_FILES_IN_A_SCAN, MAX_UNPACKED_BYTES
from scanloom.imaging.io.tiff import TIFF
from scanloom.inference.model import Model
from scanloom.inference.spec import ModelSpec

SPACING_COLUMNS = ("spacing_row", "spacing_column")


def image_columns(spec: ModelSpec) -> list[str]:
    """The request's columns that hold files, one per input of the model."""
    return ["image"] if len(spec.inputs) == 1 else [f"image_{name}" for name in spec.inputs]


def output_columns(spec: ModelSpec) -> dict[str, str]:
    """The response's columns, each with its MLflow type."""
    return spec.task.served_columns | {"version": "string", "warnings": "string"}


class ServedModel(PythonModel):
    """The served model. Requests hold file contents, never paths, so that a caller cannot read the host's files."""

    def load_context(self, context: PythonModelContext) -> None:
        self.model = Model.load(Path(context.artifacts["model"]))

    def predict(
        self, context: PythonModelContext, model_input: pd.DataFrame, params: dict | None = None
    ) -> pd.DataFrame:
        try:
            return pd.DataFrame([self._predict_row(row) for _, row in model_input.iterrows()], index=model_input.index)
        except InputError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from error  # served as status 400

    def _predict_row(self, row: pd.Series) -> dict[str, bytes | str]:
        name = PurePosixPath(row["filename"]).name
        spacing = row.reindex(SPACING_COLUMNS).dropna()
        if len(spacing) == 1 or (spacing <= 0).any():
            raise InputError("Give both spacing_row and spacing_column, in millimetres above 0, or neither.")
        with TemporaryDirectory() as scratch:
            paths = [_unpack(row[column], name, Path(scratch, column)) for column in image_columns(self.model.spec)]
            prediction = self.model.predict_case(*paths, pixel_spacing=tuple(spacing) or None)
        stem = without_suffix(name).removesuffix(".zip")
        return prediction.served(stem) | {"version": self.model.version, "warnings": json.dumps(prediction.warnings)}


def _unpack(content: bytes, name: str, stem: Path) -> Path:
    """Write a request's file to disk, or unpack its ZIP into a folder. No path in a name is used."""
    if not name.lower().endswith(".zip"):
        path = stem.with_name(stem.name + suffix_of(name))
        path.write_bytes(content)
        return path
    stem.mkdir()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [each for each in archive.infolist() if not each.is_dir() and not is_clutter(Path(each.filename))]
            if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
                raise InputError(f"{name} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB. Send one series.")
            if len(members) > MAX_FILES_IN_A_SCAN:
                raise InputError(f"{name} holds over {MAX_FILES_IN_A_SCAN:,} files. Send one series.")
            scan = _first_of_a_pair(members)
            if scan:  # it finds the other file by name
                for member in members:
                    (stem / _plain_name(member)).write_bytes(archive.read(member))
                return stem / _plain_name(scan)
            for number, member in enumerate(members):
                (stem / f"{number}{suffix_of(member.filename)}").write_bytes(archive.read(member))
    except zipfile.BadZipFile as error:
        raise InputError(f"{name} cannot be unpacked ({error}). Zip the series again.") from error
    return stem


def _first_of_a_pair(members: list[zipfile.ZipInfo]) -> zipfile.ZipInfo | None:
    """A header beside its data file, or a TIFF stack beside its spacing. None for any other ZIP."""
    scans = [member for member in members if suffix_of(member.filename)]
    if len(scans) == 1 and (is_header(Path(scans[0].filename)) or suffix_of(scans[0].filename) in TIFF):
        return scans[0]
    return None


def _plain_name(member: zipfile.ZipInfo) -> str:
    name = PureWindowsPath(member.filename).name  # either kind of slash ends a folder's name
    if name in ("", "..") or len(name.encode()) > 255:
        raise InputError("A name in the ZIP cannot be a file's name. Rename the files, and zip them again.")
    return name
