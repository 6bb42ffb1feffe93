"""`scanloom predict`: results for many cases, as files."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from scanloom.data.annotations.reader import structure_headers
from scanloom.data.audit.findings import Finding
from scanloom.data.cines import split_cines
from scanloom.data.open_data import on_disk, open_data
from scanloom.data.scans import read_scans
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.errors import InputError, about, collecting, is_out_of_memory, raise_problems
from scanloom.imaging.image import Image
from scanloom.inference.batch_output import BatchOutput
from scanloom.inference.batch_progress import BatchProgress, Predicted
from scanloom.inference.model import Model
from scanloom.progress import track
from scanloom.storage.root import StorageRoot, is_remote, open_root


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
    if model.spec.takes_frames:
        split_cines(data, on_disk, phase=settings.phase, expects_frames=model.spec.expects_frames)
    out = _open_destination(data, scans, destination)
    output = BatchOutput(out, task.table_columns(model.spec), task.protected_columns, overwrite=overwrite)
    outcome = Outcome(data.passed_over, problems=list(data.problems))
    progress = None
    if data.bucket and is_remote(destination):
        progress = BatchProgress(out, model.spec, settings, file_format)
    # While one worker waits for the network, the other writes its last result and reads its next case.
    workers, network = ThreadPoolExecutor(2), ThreadPoolExecutor(1)

    def predict_and_write(source: Source) -> Predicted:
        with on_disk(data, source) as local, _naming_lack_of_memory(local):
            images = _read_case(local, list(model.spec.inputs), settings, model.spec.real_units)
            with about(local.first_image):
                prediction = network.submit(model.predict_images, images, file_format).result()
                files, rows = prediction.files(source.name, file_format), prediction.tables()
        output.add(source.name, rows, files)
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
                output.add(source.name, predicted.rows, {})
            done.warnings = predicted.warnings
        return done

    try:
        for future in track([workers.submit(take, source) for source in data.sources], "Predicting"):
            outcome.add(future.result())
    finally:
        workers.shutdown(wait=False, cancel_futures=True)
        network.shutdown(cancel_futures=True)
        workers.shutdown()
        with collecting(outcome.problems):
            output.write_tables()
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


@contextmanager
def _naming_lack_of_memory(source: Source) -> Iterator[None]:
    """A scan that is too large for this machine is one bad scan, so the batch goes on."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        raise InputError(
            f"{source.first_image}: memory ran out on this scan.",
            fix="Check its spacing, and crop it or predict it with more memory.",
        ) from None


def _read_case(source: Source, inputs: list[str], settings: DataSettings, real_units: bool) -> list[Image]:
    raise_problems(source.problems)
    structures = []
    with suppress(InputError):  # an RTSTRUCT or SEG only helps to pick the series
        structures = structure_headers(source)
    return read_scans(_in_model_order(source, inputs), settings, structures, real_units=real_units).require_all()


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
