"""`scanloom convert`: any data set to NIfTI or 2D images, with a case sheet."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from scanloom.data.annotations.mask import Legend, Mask, WaitingMask
from scanloom.data.annotations.merging import IGNORE
from scanloom.data.annotations.reader import ignored_value
from scanloom.data.audit.findings import Finding, raise_errors, reading_notes
from scanloom.data.audit.masks import require_names_found
from scanloom.data.labels import Label, agreement_of, as_folder, find_labels, task_for, to_segmentation, unknown_labels
from scanloom.data.loading import load_case, take_each
from scanloom.data.open_data import open_data
from scanloom.data.palettes import settle_by_case
from scanloom.data.settings import ONLY_CHANNEL, RATED_BY, DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.data.splitting.patients import find_hidden_patients
from scanloom.data.tables import format_table
from scanloom.errors import InputError, about, raise_problems
from scanloom.imaging.image import Image
from scanloom.imaging.io.files import encode_image, files_of
from scanloom.imaging.io.masks import WHITE, mask_image
from scanloom.imaging.segmentation import IGNORED
from scanloom.storage.files import file_digest, scratch_folder, write_whole
from scanloom.storage.permissions import make_folder
from scanloom.task_kinds import TASK_KINDS


@dataclass(frozen=True)
class _Staged:
    """A case whose scans have been written. Its mask waits until the labels of all cases are known."""

    source: Source
    row: dict[str, str]
    notes: list[str]
    grid: Image
    mask: WaitingMask | None
    modality: str  # from the header or dataset.json. Empty if the case has several channels


def export(path: str, out: Path, settings: DataSettings, *, overwrite: bool = False) -> tuple[int, list[Finding]]:
    """Convert the data set into `out`. Return the number of cases, and the warnings and notes.

    If there is an error, nothing is written to `out`.
    """
    data = open_data(path, settings)
    for folder in out, out / "images", out / "labels":
        data.refuse_output_inside(folder, path)
    with scratch_folder(out) as scratch:
        staged = scratch / "staged"
        cases, findings = take_each(data, lambda index: _stage(data, index, settings, staged), settings)
        raise_errors(findings)
        if not cases:
            raise_problems([str(finding) for finding in findings])
        _refuse_to_hide_patients(cases, settings, data.root)
        read = {case.source.name: case.mask.legend for case in cases if case.mask}
        legends, notes = settle_by_case(read, data.label_names, settings)
        findings += notes
        _write_masks(
            cases, list(legends.values()), data, settings, staged, replaces_names=(out / "dataset.json").exists()
        )
        sheet = format_table([case.row for case in cases], _columns(cases))
        write_whole(staged / "cases.csv", sheet.encode("ascii" if sheet.isascii() else "utf-8-sig"))  # for Excel
        _move_into(out, staged, overwrite)
    return len(cases), findings + reading_notes((case.row["case"], case.notes) for case in cases)


def _stage(data: DataSet, index: int, settings: DataSettings, staged: Path) -> _Staged:
    source = data.sources[index]
    loaded = load_case(data, source, settings)
    scan = loaded.images[0]
    row = {"case": source.name}
    for channel, image in zip(source.images, loaded.images, strict=True):
        if len(source.images) == 1:
            row[ONLY_CHANNEL] = _write(staged, f"images/{source.name}", image)
        else:
            row[f"image_{channel}"] = _write(staged, f"images/{source.name}_{channel}", image)
    row["patient"] = loaded.patient
    row["site"] = source.site
    row["split"] = source.side or ""
    row["class"] = source.class_name
    row["volume"] = source.volume
    if scan.pixel_spacing:
        row["spacing_row"], row["spacing_column"] = map(str, scan.pixel_spacing)
    mask = WaitingMask.of(loaded.mask, staged.parent / f"{index}.npz") if loaded.mask else None
    modality = ""
    if len(loaded.images) == scan.channels == 1:
        modality = scan.modality or next(iter(source.described_channels), "")
    return _Staged(
        source=source, row=row, notes=loaded.notes, grid=scan.like(np.empty(0)), mask=mask, modality=modality
    )


def _refuse_to_hide_patients(cases: Sequence[_Staged], settings: DataSettings, root: Path) -> None:
    """The output has no subfolders and no unknown columns. Refuse if only those show which scans share a patient."""

    def grouping_problems(sources: list[Source]) -> list[str]:
        are_slices = any(case.grid.affine is None for case in cases)
        findings = find_hidden_patients(root, sources, [case.row["patient"] for case in cases], are_slices=are_slices)
        return [str(finding) for finding in findings if finding.severity == "error"]

    flat = [
        case.source.model_copy(update={"images": {"": root / case.source.name}, "possible_patients": {}})
        for case in cases
    ]
    if any(case.mask for case in cases) and not settings.patient_pattern and not grouping_problems(flat):
        raise_problems(grouping_problems([case.source for case in cases]))


def _write(staged: Path, stem: str, image: Image) -> str:
    with about(stem):
        suffix, content = encode_image(image)
    write_whole(staged / (stem + suffix), content)
    return stem + suffix


def _write_masks(
    cases: Sequence[_Staged],
    legends: Sequence[Legend],
    data: DataSet,
    settings: DataSettings,
    staged: Path,
    *,
    replaces_names: bool,
) -> None:
    """Write each case's masks, and the label names and the modality in dataset.json.

    `legends` are the settled ones of the cases that have a mask.
    With `replaces_names`, dataset.json is written even for unnamed labels, since an older file would misname them.
    """
    masked = [(case, case.mask) for case in cases if case.mask]
    labels = find_labels(legends, names=data.label_names)
    task = TASK_KINDS[task_for(legends, settings)]
    # Nested labels stay a label map. If they were read as regions, they stay regions, to keep raters and soft values.
    as_regions = task.for_regions and (not task.is_nested or any(legend.needs_regions for legend in legends))
    require_names_found(labels, legends, settings)
    unclear = [label.name for label in labels if RATED_BY in label.name]
    if as_regions and unclear:
        raise InputError(
            f"In a case sheet, the @ in {unclear[0]!r} would name a rater.", fix="Rename it with data.structures."
        )
    names = {label.number: label.name for label in labels}
    ignore = ignored_value(settings, data.label_names) or 0
    if ignore <= 0 or ignore in names:
        ignore = max(names, default=0) + 1
    for (case, waiting), legend in zip(masked, legends, strict=True):
        mask = replace(waiting, legend=legend).read()
        unknown = unknown_labels(mask.legend, labels, settings)
        if as_regions:
            _write_regions(case, mask, labels, unknown, staged)
            continue
        # The value to write for each class, up to `IGNORED`.
        codes = [0, *names] + [0] * (IGNORED - len(names))
        if mask.legend.ignored_voxels:
            codes[IGNORED] = ignore
        image = mask_image(to_segmentation(mask, labels, "labels").values[0], codes, case.grid)
        case.row["label"] = _write(staged, f"labels/{case.row['case']}", image)
        case.row["unlabelled"] = "|".join(str(labels[position - 1].number) for position in unknown)
    described = dict(names)
    if any(legend.ignored_voxels for legend in legends):
        described[ignore] = IGNORE
    description = {"labels": described}
    modalities = {case.modality for case in cases}
    if masked and len(modalities) == 1 and "" not in modalities:  # NIfTI has no field for it
        description["modality"] = {0: modalities.pop()}
    has_names = any(name != str(number) for number, name in described.items())
    if replaces_names or has_names or "modality" in description:
        write_whole(staged / "dataset.json", json.dumps(description))


def _write_regions(case: _Staged, mask: Mask, labels: Sequence[Label], unknown: Sequence[int], staged: Path) -> None:
    """Write a mask file for each region. A region that was not annotated in this case gets an empty cell."""
    is_soft = any(each.is_soft for each in (mask.legend.structures or {}).values())
    for position, label in enumerate(labels, 1):
        case.row[f"label_{label.name}"] = ""
        ratings = mask.ratings_of(label.name)
        for rater, marked in ratings.items():
            stem = f"labels/{label.folder}{RATED_BY}{as_folder(rater)}/{case.row['case']}"
            case.row[f"label_{label.name}{RATED_BY}{rater}"] = _write(staged, stem, case.grid.like(marked[None]))
        if position not in unknown and not ratings:
            values = agreement_of(mask, label)
            if case.grid.affine is not None and not is_soft:  # a binary volume holds 0 and 1, not 0 and 255
                values = values // WHITE
            stem = f"labels/{label.folder}/{case.row['case']}"
            case.row[f"label_{label.name}"] = _write(staged, stem, case.grid.like(values[None]))
    if mask.ignored is not None:
        image = case.grid.like(mask.ignored[None].astype(np.uint8))
        case.row[f"label_{IGNORE}"] = _write(staged, f"labels/{IGNORE}/{case.row['case']}", image)


def _columns(cases: Sequence[_Staged]) -> list[str]:
    filled = {column for case in cases for column, cell in case.row.items() if cell}
    return [column for column in dict.fromkeys(column for case in cases for column in case.row) if column in filled]


def _move_into(out: Path, staged: Path, overwrite: bool) -> None:
    # The sheet is moved last, so that it never names a missing file.
    files = sorted(files_of(staged), key=lambda file: file.name == "cases.csv")
    targets = {file: out / file.relative_to(staged) for file in files}
    for file, target in targets.items():
        if not overwrite and target.exists() and file_digest(target) != file_digest(file):
            raise InputError(
                f"{target} exists and differs.", fix="Choose another --out, or replace it with --overwrite."
            )
    for file, target in targets.items():
        make_folder(target.parent)
        file.replace(target)
