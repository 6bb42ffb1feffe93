"""`scanloom predict`: results for many cases, as files."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from scanloom.data.annotations.reader import structure_headers
from scanloom.data.audit.findings import Finding
from scanloom.data.open_data import on_disk, open_data
from scanloom.data.scans import read_scans
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.data.tables import format_table, plain_text
from scanloom.errors import InputError, about, collecting, raise_problems
from scanloom.imaging.image import Image
from scanloom.inference.batch_progress import BatchProgress, Predicted
from scanloom.inference.model import Model
from scanloom.progress import track
from scanloom.storage.root import StorageRoot, is_remote, open_root

WAY_OUT = "Choose another --out, or replace it with --overwrite."

Rows = list[dict[str, str]]  # of one case in one table


@dataclass
class _Done:
    """One case's outcome. It holds only text, since an exception would keep its case's arrays in memory."""

    case: str
    warnings: str = ""
    problems: list[str] = field(default_factory=list)


@dataclass
class Outcome:
    findings: list[Finding]
    written: int = 0
    problems: list[str] = field(default_factory=list)

    def add(self, done: _Done) -> None:
        self.problems += done.problems
        if not done.problems:
            self.written += 1
        if done.warnings:
            problem = f"{done.case}: {done.warnings}."
            self.findings.append(Finding(severity="warning", kind="flagged", problem=problem, cases=[done.case]))


def predict_cases(
    model: Model,
    scans: str,
    destination: str,
    settings: DataSettings,
    *,
    file_format: str = "mask",
    overwrite: bool = False,
) -> Outcome:
    """Predict every case and write the results. A bad scan does not stop the others.

    `settings` override the data settings that the model was trained with.
    """
    task = model.spec.task
    task.check_format(file_format)
    fill_nan = model.spec.fill_nan if settings.fill_nan is None else settings.fill_nan
    settings = replace(settings, fill_nan=fill_nan, series=settings.series or model.spec.series)
    settings = replace(settings, phase=settings.phase or model.spec.phase)
    data = open_data(scans, settings, with_labels=False, channels=list(model.spec.inputs))
    out = _open_destination(data, scans, destination)
    columns = task.table_columns(model.spec)
    tables = {name: _earlier_rows(out, name, columns[name], overwrite) for name in columns}
    outcome = Outcome(data.passed_over, problems=list(data.problems))
    progress = None
    if data.bucket and is_remote(destination):
        progress = BatchProgress(out, model.spec, settings, file_format)
    # While one worker waits for the network, the other writes its last result and reads its next case.
    workers, network = ThreadPoolExecutor(2), ThreadPoolExecutor(1)

    def keep_corrections(case: str, rows: dict[str, Rows]) -> None:
        """Refuse to change a value that a user may have corrected by hand."""
        if overwrite:
            return
        for name, column in task.protected_columns.items():
            earlier = tables[name].get(case)
            if earlier and earlier[0][column] != rows[name][0][column]:
                raise InputError(
                    f"{out.uri}/{name} has another {column} for {case}, which may be a correction, "
                    f"so it was kept. {WAY_OUT}"
                )

    def predict_and_write(source: Source) -> Predicted:
        with on_disk(data, source) as local:
            images = _read_case(local, list(model.spec.inputs), settings)
            with about(local.first_image):
                prediction = network.submit(model.predict_images, images, file_format).result()
                files, rows = prediction.files(source.name, file_format), prediction.tables()
        keep_corrections(source.name, rows)
        _write(out, files, overwrite)
        predicted = Predicted(warnings="; ".join(prediction.warnings), rows=rows)
        if progress:
            progress.add(source, predicted, files)
        return predicted

    def take(source: Source) -> _Done:
        done = _Done(source.name)
        with collecting(done.problems):
            predicted = progress.find(source) if progress else None
            if predicted is None:
                predicted = predict_and_write(source)
            else:
                keep_corrections(source.name, predicted.rows)
            done.warnings, rows = predicted.warnings, predicted.rows
            for name in tables.keys() & rows.keys():
                tables[name][source.name] = rows[name]
        return done

    try:
        for future in track([workers.submit(take, source) for source in data.sources], "Predicting"):
            outcome.add(future.result())
    finally:
        workers.shutdown(wait=False, cancel_futures=True)
        network.shutdown(cancel_futures=True)
        workers.shutdown()
        for name, by_case in tables.items():
            rows = [row | {"case": case} for case in sorted(by_case) for row in by_case[case]]
            if rows:
                out.write(name, format_table(rows, columns[name]).encode("utf-8-sig"))
    if progress:
        progress.end()
    return outcome


def _open_destination(data: DataSet, scans: str, destination: str) -> StorageRoot:
    out = open_root(destination)
    if not is_remote(destination):
        data.refuse_output_inside(Path(destination), scans)
    elif data.bucket and f"{out.uri}/".startswith(f"{data.bucket}/"):
        raise InputError(f"{destination} lies in your data, where scanloom writes nothing. Choose another --out.")
    return out


def _earlier_rows(out: StorageRoot, file: str, columns: list[str], overwrite: bool) -> dict[str, Rows]:
    """The rows that the table already has, by case. Several calls may fill one folder, so their rows are kept."""
    stored = out.read(file)
    rows: dict[str, Rows] = {}
    table = csv.DictReader(io.StringIO((stored or b"").decode("utf-8-sig", errors="replace")), restval="")
    if table.fieldnames == columns:
        for row in table:
            rows.setdefault(plain_text(row["case"]), []).append({name: plain_text(row[name]) for name in columns})
    elif stored and not overwrite:
        raise InputError(f"{out.uri}/{file} has been edited, or is not scanloom's. {WAY_OUT}")
    return rows


def _read_case(source: Source, inputs: list[str], settings: DataSettings) -> list[Image]:
    raise_problems(source.problems)
    structures = []
    with suppress(InputError):  # an RTSTRUCT or SEG only helps to pick the series
        structures = structure_headers(source)
    return read_scans(_in_model_order(source, inputs), settings, structures).require_all()


def _in_model_order(source: Source, inputs: list[str]) -> Source:
    """Several inputs are matched by name, so that the order of a sheet's columns does not matter."""
    if len(inputs) == len(source.images) == 1:
        return source
    if set(inputs) != set(source.images):
        raise InputError(
            f"{source.first_image}: the model's inputs are {', '.join(inputs)}, but this case has "
            f"{', '.join(source.images)}. Give each as an image_<channel> column, or as a file <case>_<channel>."
        )
    return source.model_copy(update={"images": {name: source.images[name] for name in inputs}})


def _write(out: StorageRoot, files: dict[str, bytes], overwrite: bool) -> None:
    """Write all of a case's files, or none if an existing file differs and `overwrite` is off."""
    new = dict(files)
    if not overwrite:
        for name, content in files.items():
            stored = out.read(name)
            if stored is None:
                continue
            if not _is_same(name, stored, content):
                raise InputError(
                    f"{out.uri}/{name} differs from this prediction and may hold corrections, so it was kept. {WAY_OUT}"
                )
            del new[name]
    for name, content in new.items():
        out.write(name, content)


def _is_same(name: str, earlier: bytes, content: bytes) -> bool:
    if not name.endswith(".dcm"):
        return earlier == content
    from scanloom.imaging.io.dicom.results import is_same_result

    return is_same_result(earlier, content)
