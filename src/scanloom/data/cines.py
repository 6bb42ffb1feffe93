"""Cines: scans with several frames in time. Each frame is a case, and all are of one patient."""

import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import numpy as np

from scanloom.data.audit.findings import LEFT_OUT, Finding
from scanloom.data.paths import relative_name
from scanloom.data.settings import DataSettings
from scanloom.data.sources import DataSet, Source
from scanloom.errors import InputError, Problem
from scanloom.imaging.background import FAINTEST_GREY
from scanloom.imaging.image import CineFrame
from scanloom.imaging.io.files import ITK, NIFTI, count_frames, is_2d_cine, read_image, suffix_of
from scanloom.imaging.io.tiff import TIFF

OnDisk = Callable[[DataSet, Source], AbstractContextManager[Source]]

# A fourth axis up to this length usually holds colours or MRI sequences.
MOST_CHANNELS = 4
# Only so many cases are opened to see whether a data set has cines, so that listing stays quick.
SAMPLED_HEADERS = 50
SAMPLED_DOWNLOADS = 2
WITH_FRAMES = (*NIFTI, *ITK, *TIFF, ".gif")


def cine_name(case: str) -> str:
    """The name of the cine that a case of this name would be a frame of."""
    return re.sub(r"_frame\d{2,}$", "", case)


def split_labelled_cines(data: DataSet, on_disk: OnDisk, settings: DataSettings) -> None:
    """Replace each cine whose masks have as many frames by a case for each labelled frame.

    A 4D scan with the mask of one volume becomes the frame that `data.phase` names, if it is set.
    """
    if not _has_cines(data, on_disk, settings.phase):
        return

    def labelled_frames(source: Source) -> list[CineFrame]:
        if not _mask_files(source):
            return []
        with on_disk(data, source) as local:
            return _labelled_frames(local, settings.phase)

    _split(data, labelled_frames)
    exclude = settings.exclude
    for name in [source.name for source in data.sources if source.name in exclude]:
        problem = f"data.exclude leaves out {name}."
        data.passed_over.append(Finding(severity="warning", kind=LEFT_OUT, problem=problem, cases=[name]))
    data.sources = [source for source in data.sources if source.name not in exclude]


def split_cines(data: DataSet, on_disk: OnDisk, *, phase: int | None, expects_frames: bool) -> None:
    """For a model that takes no fourth axis: replace each cine by a case for each frame, or for the frame `phase`.

    `expects_frames` says that the model was trained on frames, so that a short fourth axis is time as well.
    """

    def frames(source: Source) -> list[CineFrame]:
        if data.bucket and not expects_frames and suffix_of(source.first_image.name) != ".gif":
            return []  # too unlikely to be worth a second download of every scan
        with on_disk(data, source) as local:
            count = _frames_of(local)
            if count > 1 and (expects_frames or count > MOST_CHANNELS or is_2d_cine(local.first_image)):
                return [CineFrame(index, count) for index in range(count) if phase in (None, index + 1)]
        return []

    _split(data, frames)


def _mask_files(source: Source) -> list[Path]:
    """The case's masks, if they are of a kind that can have frames."""
    return source.labels if len(source.labels) == 1 else list(source.regions.values())


def _has_cines(data: DataSet, on_disk: OnDisk, phase: int | None) -> bool:
    labelled = [source for source in data.sources if _mask_files(source)]
    if not data.bucket:
        return any(_frames_of(source) > 1 for source in labelled[:: 1 + len(labelled) // SAMPLED_HEADERS])
    if phase and any(suffix_of(source.first_image.name) in (*NIFTI, *ITK) for source in labelled):
        return True
    # In S3 only masks are downloaded for this, since they are small.
    candidates = [source for source in labelled if suffix_of(_mask_files(source)[0].name) in WITH_FRAMES]
    for source in candidates[:SAMPLED_DOWNLOADS]:
        stem = _mask_files(source)[0].with_suffix("")
        objects = [entry for entry in source.objects if (data.root / entry.name).with_suffix("") == stem]
        with suppress(InputError), on_disk(data, source.model_copy(update={"objects": objects})) as local:
            if count_frames(_mask_files(local)[0]) > 1:
                return True
    return False


def _frames_of(source: Source) -> int:
    """The frames that each of the case's files has. A file that cannot be read is reported when its case is read."""
    if len(source.described_channels) > len(source.images):  # dataset.json says that the fourth axis holds channels
        return 1
    with suppress(InputError):
        counts = {count_frames(path) for path in source.images.values()}
        if len(counts) == 1:
            return counts.pop()
    return 1


def _labelled_frames(source: Source, phase: int | None) -> list[CineFrame]:
    count = _frames_of(source)
    if count == 1:
        return []
    is_2d = is_2d_cine(source.first_image)
    files = _mask_files(source)
    if is_2d and any(is_2d_cine(file) and count_frames(file) != count for file in files):
        return [CineFrame(0, count)]  # reading this frame reports the two counts
    marked = [_marked_frames(file, count, is_2d=is_2d) for file in files]
    if all(marked):
        return [CineFrame(index, count) for index in np.flatnonzero(np.any(marked, axis=0)).tolist()]
    if phase and phase <= count and not is_2d:  # the reader itself picks a 2D cine's frame
        return [CineFrame(phase - 1, count)]
    return []


def _marked_frames(path: Path, count: int, *, is_2d: bool) -> list[bool]:
    """Whether each frame of the mask marks anything. Empty if the mask does not have `count` frames."""
    if is_2d_cine(path):
        frames = (read_image(path, is_mask=True, frame=CineFrame(index, count)) for index in range(count))
        return [bool(np.ptp(frame.array, axis=(1, 2)).any()) for frame in frames]
    masks = read_image(path, is_mask=True).array
    if masks.ndim < 4:  # a 2D mask's channels are colours
        return []
    if is_2d and len(masks) == 1:  # the frames were saved as slices
        masks = np.moveaxis(masks[0], -1, 0)
    # A frame that is wholly white, or wholly of a value to ignore, marks nothing.
    marked = [bool(np.ptp(mask) or 0 < mask.max() < FAINTEST_GREY) for mask in masks]
    # A few binary masks beside as many channels may as well be one for each region.
    may_be_regions = not is_2d and count <= MOST_CHANNELS and sum(marked) > count / 2 and masks.max() <= 1
    return marked if len(masks) == count and not may_be_regions else []


def _split(data: DataSet, frames_of: Callable[[Source], Iterable[CineFrame]]) -> None:
    taken = {source.name.casefold() for source in data.sources}
    sources = []
    for source in data.sources:
        frames = []
        with suppress(InputError):  # a failed download is reported when the case is read
            frames = [_as_frame(source, frame, data.root) for frame in frames_of(source)]
        for each in frames:
            if each.name.casefold() in taken:
                cause = f"{source.first_image}: a frame of it and another scan would both be case {each.name}."
                each.problems.append(Problem(cause, fix="Rename or remove one."))
        sources += frames or [source]
    data.sources = sources


def _as_frame(source: Source, frame: CineFrame, root: Path) -> Source:
    # Cases of one `volume` stay in one split, even if nothing names their patient.
    volume = source.volume or relative_name(source.first_image, root)
    name = f"{source.name}_frame{frame.number:02}"
    return source.model_copy(update={"name": name, "frame": frame, "volume": volume, "problems": [*source.problems]})
