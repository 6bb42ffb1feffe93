"""`scanloom check`: the audit by itself, and its page of thumbnails."""

import io
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from scanloom.data.audit.audit import audit
from scanloom.data.audit.findings import Finding
from scanloom.data.case import Case, describe_case
from scanloom.data.layouts.patterns import Patterns
from scanloom.data.layouts.registry import where_labels_go
from scanloom.data.loading import LoadedCase, load_case
from scanloom.data.open_data import open_data
from scanloom.data.palettes import load_settled
from scanloom.data.settings import DataSettings, name_key
from scanloom.data.sources import DataSet, FileGroup
from scanloom.errors import InputError
from scanloom.imaging.geometry import find_slice_axis, standard_spacing, to_standard_axes
from scanloom.imaging.image import describe_shape
from scanloom.imaging.io.masks import WHITE, as_shown
from scanloom.imaging.io.raster import stretch_greys
from scanloom.rendering.pages import render_page
from scanloom.rendering.palette import with_labels
from scanloom.storage.files import write_whole
from scanloom.wording import count

THUMBNAIL_PIXELS = 128
MAX_IN_THE_GALLERY = 1000
PAGE_MARK = b'<meta name="generator" content="scanloom check">'


class Checked(BaseModel):
    """The result of `scanloom check`, as `--json` prints it."""

    format: int = 1
    cases: int
    usable_cases: int
    patients: int
    errors: int
    warnings: int
    findings: list[Finding]
    patterns: Patterns = Patterns()
    files: list[FileGroup] = []

    def describe(self) -> str:
        usable = f"{count(self.cases, 'case')}, of which {self.usable_cases:,} can be used"
        findings = f"{count(self.errors, 'error')}, {count(self.warnings, 'warning')}"
        return f"{usable}, from {count(self.patients, 'patient')}: {findings}."


@dataclass(frozen=True)
class _Thumbnail:
    png: bytes
    caption: str


def check(path: str, settings: DataSettings, page: Path | None = None) -> Checked:
    """Audit the data. With `page`, also write an HTML page with a thumbnail of each case."""
    if page and page.exists() and (page.is_dir() or PAGE_MARK not in page.read_bytes()):
        raise InputError(f"{page} exists, and is not a page of `scanloom check`.", fix="Choose another file.")
    thumbnails: dict[str, _Thumbnail] = {}
    try:
        data = open_data(path, settings, with_files=True)
    except InputError as error:
        data = DataSet(root=Path(path), sources=[])
        cases = []
        findings = [Finding.error("unusable data", problem) for problem in error.problems]
    else:
        if page:
            data.refuse_output_inside(page, path)

        def take(index: int) -> Case:
            loaded = load_case(data, data.sources[index], settings)
            case = describe_case(loaded, index)
            if page:
                caption = ", ".join(filter(None, (describe_shape(case.shape), case.class_name, case.side)))
                thumbnails[case.name] = _Thumbnail(_draw_thumbnail(loaded), caption)
            return case

        result = audit(data, take, settings)
        cases = result.cases
        findings = result.findings
        for case in cases:
            if page and case.legend and case.legend.looks_unlike_its_file:
                loaded = load_settled(data, case, settings)
                thumbnails[case.name] = _Thumbnail(_draw_thumbnail(loaded), thumbnails[case.name].caption)
        if not any(data.labelled()):
            problem = "No scan has a label, so these can be converted or predicted, but not trained on."
            findings.append(Finding(severity="note", kind="no labels", problem=problem, fix=where_labels_go()))
    checked = Checked(
        cases=len(data.sources),
        usable_cases=len(cases),
        patients=len({case.patient or case.name for case in cases}),
        errors=sum(finding.severity == "error" for finding in findings),
        warnings=sum(finding.severity == "warning" for finding in findings),
        findings=findings,
        patterns=data.patterns,
        files=data.files,
    )
    if page:
        gallery = list(thumbnails)[:MAX_IN_THE_GALLERY]
        write_whole(page, render_page("check.html", data=path, checked=checked, thumbnails=thumbnails, gallery=gallery))
    return checked


def _draw_thumbnail(loaded: LoadedCase) -> bytes:
    """A PNG in the scan's true proportions. For a volume, it is the slice with the most labelled voxels."""
    scan = loaded.images[0]
    mask = loaded.mask
    pixels = to_standard_axes(scan.array, scan.affine)
    spacing = np.array(standard_spacing(scan) or (1, 1))
    codes = to_standard_axes(mask.codes, scan.affine) if mask else np.broadcast_to(0, pixels.shape[1:])
    if mask and mask.legend.palette and not mask.legend.looks_unlike_its_file:
        codes = as_shown(codes, mask.legend.palette)
    axis = find_slice_axis(codes.shape, spacing.tolist())
    if axis is not None:
        marked = np.count_nonzero(np.moveaxis(codes, axis, 0), axis=(1, 2))
        index = int(marked.argmax()) if marked.any() else len(marked) // 2
        pixels = np.rot90(pixels[0].take(index, axis))[None]
        codes = np.rot90(codes.take(index, axis))
        spacing = np.delete(spacing, axis)[::-1]
    extent = spacing * codes.shape
    size = np.maximum(np.rint(extent / extent.max() * THUMBNAIL_PIXELS), 1).astype(int)
    centres = [(np.arange(want) + 0.5) * have // want for want, have in zip(size, codes.shape, strict=True)]
    picks = np.ix_(*(along.astype(int) for along in centres))
    small = np.stack([channel[picks] for channel in pixels], axis=-1).astype(float)
    thumbnail = with_labels(stretch_greys(small), _colour_numbers(loaded, codes[picks]))
    file = io.BytesIO()
    thumbnail.quantize(64).save(file, "PNG")
    return file.getvalue()


def _colour_numbers(loaded: LoadedCase, codes: np.ndarray) -> np.ndarray:
    """A structure's colour follows from its name, so that it is the same in every case."""
    mask = loaded.mask
    if not mask or not mask.legend.structures:
        return np.where(codes == WHITE, 1, codes)
    numbers = np.zeros(len(mask.agreements), int)
    structures = mask.legend.structures
    columns = {name: column for column, name in enumerate(structures)}
    for name in sorted(structures, key=lambda name: -structures[name].voxels):  # the smallest is painted last
        numbers[mask.agreements[:, columns[name]] > 0] = 1 + zlib.crc32(name_key(name).encode()) % 20
    return numbers[codes]
