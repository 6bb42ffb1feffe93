"""`scanloom check`: the audit by itself, and its page of thumbnails."""

import io
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from scanloom.data.audit.audit import audit
from scanloom.data.audit.findings import WHERE_LABELS_GO, Finding
from scanloom.data.case import Case, describe_case
from scanloom.data.loading import LoadedCase, load_case
from scanloom.data.open_data import open_data
from scanloom.data.settings import DataSettings, name_key
from scanloom.errors import InputError
from scanloom.imaging.geometry import standard_spacing, to_standard_axes
from scanloom.imaging.image import describe_shape
from scanloom.imaging.io.masks import WHITE
from scanloom.imaging.io.raster import stretch_greys
from scanloom.rendering.pages import render_page
from scanloom.rendering.palette import with_labels
from scanloom.storage.files import write_whole

THUMBNAIL_SIDE = 128
MOST_IN_THE_GALLERY = 1000
PAGE_MARK = b'<meta name="generator" content="scanloom check">'


class Checked(BaseModel):
    format: int = 1
    cases: int
    usable_cases: int
    patients: int
    errors: int
    warnings: int
    findings: list[Finding]

    def describe(self) -> str:
        counts = f"{self.errors} error(s), {self.warnings} warning(s)"
        return (
            f"{self.cases} case(s), of which {self.usable_cases} can be used, of {self.patients} patient(s): {counts}."
        )


@dataclass(frozen=True)
class _Thumbnail:
    png: bytes
    caption: str


def check(path: str, settings: DataSettings, page: Path | None = None) -> Checked:
    if page and page.exists() and (page.is_dir() or PAGE_MARK not in page.read_bytes()):
        raise InputError(f"{page} exists, and is not a page of `scanloom check`. Choose another file.")
    thumbnails: dict[str, _Thumbnail] = {}
    try:
        data = open_data(path, settings)
    except InputError as error:
        listed, cases, findings = 0, [], [Finding.of_message("unusable data", problem) for problem in error.problems]
    else:
        if page:
            data.refuse_output_inside(page, path)

        def take(index: int) -> Case:
            case = describe_case(loaded := load_case(data, data.sources[index], settings), index)
            if page:
                caption = ", ".join(filter(None, (describe_shape(case.shape), case.class_name, case.side)))
                thumbnails[case.name] = _Thumbnail(_draw_thumbnail(loaded), caption)
            return case

        result = audit(data, take, settings)
        listed, cases, findings = len(data.sources), result.cases, result.findings
        if not any(data.labelled()):
            problem = "No scan has a label, so these can be converted or predicted, but not trained on."
            findings.append(Finding(severity="note", kind="no labels", problem=problem, fix=WHERE_LABELS_GO))
    checked = Checked(
        cases=listed,
        usable_cases=len(cases),
        patients=len({case.patient or case.name for case in cases}),
        errors=sum(finding.severity == "error" for finding in findings),
        warnings=sum(finding.severity == "warning" for finding in findings),
        findings=findings,
    )
    if page:
        gallery = list(thumbnails)[:MOST_IN_THE_GALLERY]
        write_whole(page, render_page("check.html", data=path, checked=checked, thumbnails=thumbnails, gallery=gallery))
    return checked


def _draw_thumbnail(loaded: LoadedCase) -> bytes:
    """Of a volume, the axial or thickest slice with the most marked. It has its true proportions."""
    scan, mask = loaded.images[0], loaded.mask
    pixels, spacing = to_standard_axes(scan.array, scan.affine), np.array(standard_spacing(scan) or (1, 1))
    codes = to_standard_axes(mask.codes, scan.affine) if mask else np.broadcast_to(0, pixels.shape[1:])
    if scan.affine is not None:
        axis = int(np.argmin(codes.shape)) if 1 in codes.shape else 2 - int(np.argmax(spacing[::-1].round(2)))
        marked = np.count_nonzero(np.moveaxis(codes, axis, 0), axis=(1, 2))
        place = int(marked.argmax()) if marked.any() else len(marked) // 2
        pixels, codes = np.rot90(pixels[0].take(place, axis))[None], np.rot90(codes.take(place, axis))
        spacing = np.delete(spacing, axis)[::-1]
    extent = spacing * codes.shape
    size = np.maximum(np.rint(extent / extent.max() * THUMBNAIL_SIDE), 1).astype(int)
    picks = np.ix_(*((np.arange(want) + 0.5) * have // want for want, have in zip(size, codes.shape, strict=True)))
    picks = tuple(each.astype(int) for each in picks)
    small = np.stack([channel[picks] for channel in pixels], axis=-1).astype(float)
    picture = with_labels(stretch_greys(small), _colour_numbers(loaded, codes[picks]))
    picture.quantize(64).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _colour_numbers(loaded: LoadedCase, codes: np.ndarray) -> np.ndarray:
    """A structure's colour follows from its name, so that it is the same in every case."""
    mask = loaded.mask
    if not mask or not mask.legend.structures:
        return np.where(codes == WHITE, 1, codes)
    numbers = np.zeros(len(mask.agreements), int)
    by_size = sorted(enumerate(mask.legend.structures.items()), key=lambda each: -each[1][1].voxels)
    for place, (name, _) in by_size:
        numbers[mask.agreements[:, place] > 0] = 1 + zlib.crc32(name_key(name).encode()) % 20
    return numbers[codes]
