"""Scoring masks that any program predicted."""

from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from scanloom.data.annotations.mask import Legend, Mask, WaitingMask
from scanloom.data.annotations.palettes import match_masks, settle_masks
from scanloom.data.annotations.reader import read_mask, structure_headers
from scanloom.data.audit.findings import raise_errors
from scanloom.data.audit.masks import require_names_found
from scanloom.data.audit.nesting import require_nested
from scanloom.data.labels import Label, find_labels, task_for, to_segmentation, unknown_labels
from scanloom.data.loading import LoadedCase, load_case, take_each
from scanloom.data.palettes import settle_truths
from scanloom.data.settings import RATED_BY, DataSettings, name_key
from scanloom.data.sources import DataSet, Source
from scanloom.domains.domain import Comparison
from scanloom.domains.find import find_domains
from scanloom.errors import InputError, collecting
from scanloom.evaluation.predictions import FileScorer
from scanloom.imaging.geometry import standard_spacing
from scanloom.imaging.palette import COLOUR
from scanloom.progress import track
from scanloom.tasks.masks.scores import MaskScores, score_masks


@dataclass(frozen=True)
class _Pair:
    name: str
    patient: str
    spacing: tuple[float, ...] | None
    axes: int
    truth: WaitingMask
    prediction: WaitingMask


class MaskScorer(FileScorer[_Pair]):
    def read_case(self, source: Source, scratch: Path) -> _Pair | None:
        loaded, mask = load_labelled(self.data, source, self.settings)
        scan = loaded.images[0]
        with collecting(self.problems):
            files = _as_source(source, self.files[source.name], self.path, mask.legend)
            prediction = read_mask(files, structure_headers(files), [scan], self.settings, self.data.label_names)
            return _Pair(
                name=source.name,
                patient=loaded.patient or source.name,
                spacing=None if scan.is_spacing_assumed else standard_spacing(scan),
                axes=len(scan.shape),
                truth=WaitingMask.of(mask.in_standard_axes(scan.affine), scratch / "truth.npz"),
                prediction=WaitingMask.of(prediction.in_standard_axes(scan.affine), scratch / "prediction.npz"),
            )
        return None

    def score(self, pairs: list[_Pair]) -> MaskScores:
        pairs = self._with_settled_masks(pairs)
        labels = self._labels(pairs)
        task = task_for([mask.legend for pair in pairs for mask in (pair.truth, pair.prediction)], self.settings)

        def compare(pair: _Pair) -> Comparison:
            unknown = unknown_labels(pair.truth.legend, labels, self.settings)
            truth = to_segmentation(pair.truth.read(), labels, task, unknown)
            return Comparison(truth, to_segmentation(pair.prediction.read(), labels, task), pair.spacing)

        comparisons = ((pair.name, pair.patient, compare(pair)) for pair in track(pairs, "Scoring"))
        domains = find_domains(labels, axes=min(pair.axes for pair in pairs))
        return score_masks(comparisons, labels, domains, in_millimetres=all(pair.spacing for pair in pairs))

    def _with_settled_masks(self, pairs: list[_Pair]) -> list[_Pair]:
        truths = settle_truths({pair.name: pair.truth.legend for pair in pairs}, self.data, self.settings)
        predictions = match_masks([pair.prediction.legend for pair in pairs], truths)
        return [
            replace(
                pair, truth=replace(pair.truth, legend=truth), prediction=replace(pair.prediction, legend=predicted)
            )
            for pair, truth, predicted in zip(pairs, truths, predictions, strict=True)
        ]

    def _labels(self, pairs: list[_Pair]) -> list[Label]:
        """The true labels, and any others that were predicted."""
        truths = [pair.truth.legend for pair in pairs]
        predictions = [pair.prediction.legend for pair in pairs]
        known = true_labels(truths, self.data, self.settings, is_by_number=any(each.codes for each in predictions))
        labels = find_labels(predictions, names=self.data.label_names, known=known)
        if not labels:
            raise InputError(
                f"{self.data.root}: all labels and predictions are empty, so there is nothing to score. Check both."
            )
        return labels


def load_labelled(data: DataSet, source: Source, settings: DataSettings) -> tuple[LoadedCase, Mask]:
    if not source.has_mask:
        raise InputError(f"{source.first_image}: it has no label. Add one, or remove the case.")
    loaded = load_case(data, source, settings)
    assert loaded.mask
    return loaded, loaded.mask


def _as_source(source: Source, files: list[Path], folder: Path, truth: Legend) -> Source:
    """The case, with its predicted files in place of its labels: one file, or one in each region's folder."""
    own = [file for file in files if file.parent == folder]
    regions = {unquote(file.parent.name): file for file in files if file.parent != folder}
    if regions and len(regions) == len(files):
        absent = {name_key(name) for name in truth.structures or ()} - set(map(name_key, regions))
        if absent:
            raise InputError(f"{folder} has no prediction of {', '.join(absent)} for {source.name}. Give one.")
        unrated = {name + RATED_BY: file for name, file in regions.items()}
        return Source(name=source.name, images=source.images, regions=unrated)
    if len(own) != 1:
        raise InputError(
            f"{folder} has {len(own or files)} predictions for {source.name}. Give one, named after the case."
        )
    return Source(name=source.name, images=source.images, labels=own, label_regions=source.label_regions)


def true_labels(legends: list[Legend], data: DataSet, settings: DataSettings, *, is_by_number: bool) -> list[Label]:
    """The labels of the true masks. `is_by_number` says that the predictions may use the labels' numbers.

    Colours and named structures are numbered across the whole data set. To find their numbers, the masks of the
    unscored cases are read too.
    """
    is_numbered = any(legend.structures or max(legend.codes, default=0) >= COLOUR for legend in legends)
    if is_by_number and is_numbered and len(legends) < len(data.sources):
        masks, findings = take_each(data, lambda n: _legend_of(data, data.sources[n], settings), settings)
        raise_errors(findings)
        legends = settle_masks(list(filter(None, masks)), data.label_names, background=settings.background_code)
    labels = find_labels(legends, names=data.label_names)
    if settings.structures and all(legend.structures is None for legend in legends):
        require_names_found(labels, legends, settings)
    require_nested(labels, legends, settings)
    return labels


def _legend_of(data: DataSet, source: Source, settings: DataSettings) -> Legend | None:
    mask = load_case(data, source, settings).mask
    return mask.legend if mask else None
