"""A series that holds several volumes: phases, echoes or time points."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from scanloom.errors import InputError
from scanloom.imaging.io.dicom.frames import Frame
from scanloom.imaging.io.dicom.headers import text_of

# The attributes that can tell the volumes apart. Each entry gives a functional group, and then the DICOM keywords.
PHASE_ATTRIBUTES = {
    "time point": ("FrameContentSequence", "TemporalPositionIndex", "TemporalPositionIdentifier"),
    "echo time": ("MREchoSequence", "EffectiveEchoTime", "EchoTime"),
    "b-value": ("MRDiffusionSequence", "DiffusionBValue"),
    "type": ("MRImageFrameTypeSequence", "FrameType", "ImageType"),
    "acquisition": ("FrameContentSequence", "AcquisitionNumber"),
    "trigger time": ("CardiacSynchronizationSequence", "NominalCardiacTriggerDelayTime", "TriggerTime"),
    "frame time": ("FrameContentSequence", "FrameReferenceTime"),
}

Phases = dict[str, list[Frame]]


def phase_attribute(frame: Frame, title: str) -> str:
    sequence, *keywords = PHASE_ATTRIBUTES[title]
    holders = frame.holder(sequence), frame.dataset
    texts = (text_of(holder, keyword) for holder in holders for keyword in keywords)
    return next(filter(None, texts), "")


def pick_phase(frames: list[Frame], phase: int | None, referred: Collection[str]) -> tuple[list[Frame], list[str]]:
    """One volume of the series, and a note if there was a choice."""
    phases = _split_phases(frames)
    if not phases:
        return frames, []
    titles = list(phases)
    drawn = [title for title in titles if any(frame.source.instance in referred for frame in phases[title])]
    if phase and phase <= len(titles):
        chosen = titles[phase - 1]
    elif len(drawn) == 1 and not phase:
        (chosen,) = drawn
    else:
        listed = "; ".join(f"{number}: {title}" for number, title in enumerate(titles[:20], 1))
        raise InputError(
            f"it holds {len(titles)} volumes at the same position, as phases, echoes or time points ({listed}).",
            fix="Pick one with --set data.phase=NUMBER.",
        )
    return phases[chosen], [f"volume {titles.index(chosen) + 1} of the series' {len(titles)} is used"]


def _split_phases(frames: list[Frame]) -> Phases:
    """The frames of each volume, by a title for it. Empty if the series is one volume."""
    by_position = defaultdict(list)
    for frame in frames:
        by_position[frame.position_key].append(frame)
    if None in by_position:
        return {}
    repeats = max(map(len, by_position.values()))
    if repeats == 1:
        phases = _grouped(frames, ["acquisition"])
        return phases if _interleave(list(phases.values())) else {}
    varying = [title for title in PHASE_ATTRIBUTES if 1 < len(_grouped(frames, [title])) <= repeats]
    # Try each attribute by itself, and then all of them together.
    for titles in (*([title] for title in varying), varying):
        phases = _grouped(frames, titles)
        if len(phases) == repeats and all(map(_has_distinct_positions, phases.values())):
            return phases
    # In a cardiac cine, trigger times differ from slice to slice, so phases are matched by rank.
    beats = [list(_grouped(here, ["trigger time"]).values()) for here in by_position.values()]
    if all(len(beat) == repeats for beat in beats):
        return {f"cardiac phase {n + 1}": [beat[n][0] for beat in beats] for n in range(repeats)}
    raise InputError(
        "several slices share a position, so it holds more than one phase or echo, but no header tells them apart.",
        fix="Export just one.",
    )


def _has_distinct_positions(frames: Sequence[Frame]) -> bool:
    return len({frame.position_key for frame in frames}) == len(frames)


def _grouped(frames: Sequence[Frame], titles: Sequence[str]) -> Phases:
    groups = defaultdict(list)
    for frame in frames:
        groups[tuple(phase_attribute(frame, title) for title in titles)].append(frame)
    return {
        ", ".join(f"{title} {value}" for title, value in zip(titles, key, strict=True)): groups[key]
        for key in sorted(groups, key=_in_order)
    }


def _in_order(values: Sequence[str]) -> list[tuple[float, str]]:
    return [(float(value) if value.replace(".", "", 1).isdecimal() else 0, value) for value in values]


def _interleave(groups: list[list[Frame]]) -> bool:
    """Whether the groups overlap in space, and each is a stack without gaps.

    Interleaved MR packages have gaps between their slices, so they are not taken for separate volumes.
    """
    if len(groups) < 2 or min(map(len, groups)) < 3:
        return False
    normal = np.cross(*groups[0][0].steps)
    stacks = [
        np.sort(np.array([frame.position for frame in group]) @ normal) / np.linalg.norm(normal) for group in groups
    ]
    is_whole = all(
        np.median(np.diff(each)) <= 1.2 * group[0].thickness for each, group in zip(stacks, groups, strict=True)
    )
    return is_whole and max(each[1] for each in stacks) < min(each[-2] for each in stacks)
