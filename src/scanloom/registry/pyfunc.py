"""The model that `mlflow.pyfunc.load_model` and `mlflow models serve` run."""

import io
import json
import zipfile
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.pyfunc import PythonModel, PythonModelContext

from scanloom.errors import InputError
from scanloom.imaging.io.files import is_clutter, suffix_of, without_suffix
from scanloom.imaging.io.limits import MOST_FILES_IN_A_SCAN, MOST_UNPACKED_BYTES
from scanloom.imaging.io.masks import describe_code
from scanloom.inference.model import Model
from scanloom.inference.spec import ModelSpec

SPACING_COLUMNS = ("spacing_row", "spacing_column")
CLASS_OUTPUTS = ("class", "probabilities", "version", "warnings")
TEXT_OUTPUTS = ("filename", "geometry", "labels", "version", "warnings")


def image_columns(spec: ModelSpec) -> list[str]:
    return ["image"] if len(spec.inputs) == 1 else [f"image_{name}" for name in spec.inputs]


class ServedModel(PythonModel):
    """Takes the files' contents, never paths: a served model must not read its host's files for a caller."""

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
            if self.model.spec.task == "classes":
                classification = self.model.classify(*paths)
                cells = (
                    classification.name,
                    json.dumps(classification.by_name()),
                    self.model.version,
                    json.dumps(classification.warnings),
                )
                return dict(zip(CLASS_OUTPUTS, cells, strict=True))
            prediction = self.model.predict_case(*paths, pixel_spacing=tuple(spacing) or None)
        stem, scan = without_suffix(name).removesuffix(".zip"), prediction.scan
        files = prediction.mask_files(stem)
        ((filename, content),) = [(f"{stem}.zip", _zipped(files))] if prediction.is_by_region else files.items()
        affine = None if scan.affine is None else scan.affine.tolist()
        return {
            "mask": content,
            "filename": filename,
            "geometry": json.dumps({"shape": scan.shape, "spacing": scan.spacing, "affine": affine}),
            "labels": json.dumps({describe_code(label.codes[0]): label.name for label in self.model.spec.labels}),
            "version": self.model.version,
            "warnings": json.dumps(prediction.warnings),
        }


def _zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in files.items():
            archive.writestr(zipfile.ZipInfo(name), file)
    return content.getvalue()


def _unpack(content: bytes, name: str, stem: Path) -> Path:
    if not name.lower().endswith(".zip"):
        path = stem.with_name(stem.name + suffix_of(name))
        path.write_bytes(content)
        return path
    stem.mkdir()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [each for each in archive.infolist() if not each.is_dir() and not is_clutter(Path(each.filename))]
            if sum(member.file_size for member in members) > MOST_UNPACKED_BYTES:
                raise InputError(f"{name} unpacks to over {MOST_UNPACKED_BYTES >> 30} GiB. Send one series.")
            if len(members) > MOST_FILES_IN_A_SCAN:
                raise InputError(f"{name} holds over {MOST_FILES_IN_A_SCAN:,} files. Send one series.")
            for number, member in enumerate(members):
                (stem / f"{number}{suffix_of(member.filename)}").write_bytes(archive.read(member))
    except zipfile.BadZipFile as error:
        raise InputError(f"{name} cannot be unpacked ({error}). Zip the series again.") from error
    return stem
