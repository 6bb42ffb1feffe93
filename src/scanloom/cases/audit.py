"""Reading every case once, and reporting all that is wrong with them together."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from scanloom.cases.data import on_disk
from scanloom.cases.patients import patient_from
from scanloom.cases.sheet import relative_name
from scanloom.cases.sources import DataSet, DataSettings, Side, Source
from scanloom.errors import InputError, raise_problems
from scanloom.imaging.geometry import standard_spacing, to_standard_axes
from scanloom.imaging.image import Image
from scanloom.imaging.masks import read_mask
from scanloom.imaging.scans import join_channels, read_channels
from scanloom.progress import track


class Case(BaseModel):
    """What is known of a case once it has been read."""

    index: int
    name: str
    patient: str  # "" if the data names none
    side: Side | None
    shape: tuple[int, ...]  # along the standard axes, like the spacing
    spacing: tuple[float, ...] | None
    inputs: dict[str, int]  # the channels in each of its files
    codes: list[int]
    pixel_digest: str
    notes: list[str]
    cache_key: str = ""  # once it has been converted

    @property
    def is_one_slice(self) -> bool:
        return sum(size > 1 for size in self.shape) <= 2


@dataclass(frozen=True)
class LoadedCase:
    case: Case
    images: list[Image]
    mask: np.ndarray | None


def audit(data: DataSet, take: Callable[[int], Case], *, need_labels: bool) -> list[Case]:
    """Call `take` with each case's index. If it refuses any, raise every problem at the end."""
    if need_labels and not data.problems and not any(source.label for source in data.sources):
        raise InputError(
            f"{data.root}: no scan has a label. Give a case sheet with a label column, images/ and labels/ with "
            "matching names, or a Decathlon or nnU-Net data set. Classes, SEG and RTSTRUCT are not supported."
        )
    cases, problems = [], [*data.problems, *(f"{stray} Rename or remove it." for stray in data.stray_labels)]
    for index, source in enumerate(track(data.sources, "Reading cases")):
        try:
            if need_labels and source.label is None:
                raise InputError(f"{source.first_image}: it has no label. Add one, or remove the case.")
            cases.append(take(index))
        except InputError as error:
            problems.append(str(error))
    raise_problems(problems + _unlike_cases(cases, data.sources))
    return cases


def widest_inputs(cases: Sequence[Case]) -> dict[str, int]:
    return {name: max(case.inputs[name] for case in cases) for name in cases[0].inputs}


def load_case(data: DataSet, index: int, settings: DataSettings) -> LoadedCase:
    source = data.sources[index]
    with on_disk(data, source) as local:
        images = read_channels(
            list(local.images.values()), pixel_spacing=source.pixel_spacing, fill_nan=settings.fill_nan
        )
        scan = join_channels(images)
        mask = read_mask(local.label, scan) if local.label else None
    patient = source.patient
    if settings.patient_pattern and not patient:
        patient = patient_from(source.volume or relative_name(source.first_image, data.root), settings.patient_pattern)
    pixels = np.ascontiguousarray(to_standard_axes(scan.array, scan.affine), np.float32)
    case = Case(
        index=index,
        name=source.name,
        patient=patient or scan.patient_id or source.volume,
        side=source.side,
        shape=pixels.shape[1:],
        spacing=standard_spacing(scan),
        inputs={name: image.channels for name, image in zip(source.images, images, strict=True)},
        codes=[] if mask is None else np.unique(mask).tolist(),
        # Blank pictures are alike without being one person's.
        pixel_digest=hashlib.sha256(pixels.data).hexdigest() if np.ptp(pixels) else "",
        notes=[note for image in images for note in image.notes],
    )
    return LoadedCase(case, images, mask)


def _unlike_cases(cases: list[Case], sources: Sequence[Source]) -> list[str]:
    def kind(case: Case) -> str:
        if len(case.shape) == 2:  # grey and colour pictures mix
            return f"a picture with the inputs {', '.join(case.inputs)}"
        return "a volume with the channels " + ", ".join(f"{name} ({count})" for name, count in case.inputs.items())

    kinds = Counter(map(kind, cases))
    usual = max(kinds, key=kinds.__getitem__, default="")
    return [
        f"{sources[case.index].first_image}: it is {kind(case)}, but the usual case is {usual}. Mend or remove it."
        for case in cases
        if kind(case) != usual
    ]
