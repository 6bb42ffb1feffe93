"""`scanloom evaluate`: scoring anyone's predictions."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from scanloom.data.annotations.mask import Legend, Mask, WaitingMask
from scanloom.data.annotations.reader import read_mask, structure_headers
from scanloom.data.audit.findings import Finding, raise_errors
from scanloom.data.audit.masks import require_names_found
from scanloom.data.labels import Label, find_labels, task_for, to_segmentation, unknown_labels
from scanloom.data.loading import LoadedCase, load_case, take_each
from scanloom.data.settings import RATED_BY, DataSettings, name_key
from scanloom.data.sources import DataSet, Source
from scanloom.errors import InputError, collecting, raise_problems
from scanloom.evaluation.extra_metrics import score_extra_metrics
from scanloom.evaluation.scores import CaseScore, Scores, score_masks, summarise
from scanloom.imaging.geometry import standard_spacing
from scanloom.imaging.io.files import files_of, suffix_of, without_suffix
from scanloom.imaging.io.masks import COLOUR
from scanloom.progress import track


@dataclass(frozen=True)
class _Pair:
    name: str
    patient: str
    spacing: tuple[float, ...] | None
    truth: WaitingMask
    guess: WaitingMask


def score_predictions(data: DataSet, folder: Path, settings: DataSettings) -> tuple[Scores, list[Finding]]:
    tested, files = rows_to_score(data), files_by_case(folder)
    unanswered: list[str] = []
    with TemporaryDirectory() as scratch:

        def take(index: int) -> _Pair | None:
            source = tested.sources[index]
            loaded, mask = load_labelled(data, source, settings)
            scan = loaded.images[0]
            with collecting(unanswered):  # leaving bad cases out must not forgive a missing prediction
                predicted = _as_source(source, files[source.name], folder, mask.legend)
                prediction = read_mask(predicted, structure_headers(predicted), [scan], settings, data.label_names)
                truth = WaitingMask.of(mask.in_standard_axes(scan.affine), Path(scratch, f"{index}-truth.npz"))
                waiting = WaitingMask.of(prediction.in_standard_axes(scan.affine), Path(scratch, f"{index}-guess.npz"))
                return _Pair(source.name, loaded.patient or source.name, standard_spacing(scan), truth, waiting)
            return None

        taken, findings = take_each(tested, take, settings)
        raise_problems([str(finding) for finding in findings if finding.severity == "error"] + unanswered)
        pairs = list(filter(None, taken))
        labels = _labels(pairs, data, settings)
        task = task_for([each.legend for pair in pairs for each in (pair.truth, pair.guess)], settings)
        in_millimetres = all(pair.spacing for pair in pairs)
        scores = []
        for pair in track(pairs, "Scoring"):
            unknown = unknown_labels(pair.truth.legend, labels, settings)
            truth = to_segmentation(pair.truth.read(), labels, task, unknown)
            prediction = to_segmentation(pair.guess.read(), labels, task)
            figures = score_masks(truth, prediction, labels, pair.spacing if in_millimetres else None)
            extra_metrics = score_extra_metrics(truth, prediction, prediction, labels)
            scores.append(CaseScore(case=pair.name, patient=pair.patient, labels=figures, further=extra_metrics))
    return summarise(scores, labels, in_millimetres=in_millimetres), findings


def rows_to_score(data: DataSet) -> DataSet:
    """The test rows, or all cases where there is no split."""
    has_split = any(source.side for source in data.sources)
    tested = data.model_copy(update={"sources": [s for s in data.sources if s.side == "test" or not has_split]})
    if not tested.sources:
        raise InputError(f"{data.root}: no row is marked test. Mark some, or remove the split column.")
    return tested


def files_by_case(folder: Path) -> dict[str, list[Path]]:
    """Those in the folder, and in the folders that it holds."""
    files = defaultdict(list)
    for path in files_of(folder):
        if suffix_of(path.name) and folder in path.parents[:2]:
            files[without_suffix(path.name)].append(path)
    return files


def load_labelled(data: DataSet, source: Source, settings: DataSettings) -> tuple[LoadedCase, Mask]:
    if not source.has_mask:
        raise InputError(f"{source.first_image}: it has no label. Add one, or remove the case.")
    loaded = load_case(data, source, settings)
    assert loaded.mask
    return loaded, loaded.mask


def _as_source(source: Source, files: list[Path], folder: Path, truth: Legend) -> Source:
    """The case with its predictions for labels: one file, or one in a folder for each region."""
    own = [file for file in files if file.parent == folder]
    regions = {unquote(file.parent.name): file for file in files if file.parent != folder}
    if not own and len(regions) == len(files) and regions:
        if absent := {name_key(name) for name in truth.structures or ()} - set(map(name_key, regions)):
            raise InputError(f"{folder} has no prediction of {', '.join(absent)} for {source.name}. Give one.")
        unrated = {name + RATED_BY: file for name, file in regions.items()}
        return Source(name=source.name, images=source.images, regions=unrated)
    if len(own) != 1:
        raise InputError(
            f"{folder} has {len(own or files)} predictions for {source.name}. Give one, named after the case."
        )
    return Source(name=source.name, images=source.images, labels=own)


def _labels(pairs: list[_Pair], data: DataSet, settings: DataSettings) -> list[Label]:
    legends, predictions = [pair.truth.legend for pair in pairs], [pair.guess.legend for pair in pairs]
    labels = true_labels(legends, data, settings, is_by_number=any(prediction.codes for prediction in predictions))
    if not (labels := find_labels(predictions, names=data.label_names, known=labels)):
        raise InputError(
            f"{data.root}: all labels and predictions are empty, so there is nothing to score. Check both."
        )
    return labels


def true_labels(legends: list[Legend], data: DataSet, settings: DataSettings, *, is_by_number: bool) -> list[Label]:
    """`is_by_number` says that predictions may go by a label's number, which for a colour depends on all cases."""
    is_numbered = any(legend.structures or max(legend.codes, default=0) >= COLOUR for legend in legends)
    if is_by_number and is_numbered and len(legends) < len(data.sources):
        masks, findings = take_each(data, lambda n: _legend_of(data, data.sources[n], settings), settings)
        raise_errors(findings)
        legends = list(filter(None, masks))
    labels = find_labels(legends, names=data.label_names)
    if settings.structures and all(legend.structures is None for legend in legends):
        require_names_found(labels, legends, settings)
    return labels


def _legend_of(data: DataSet, source: Source, settings: DataSettings) -> Legend | None:
    mask = load_case(data, source, settings).mask
    return mask.legend if mask else None
