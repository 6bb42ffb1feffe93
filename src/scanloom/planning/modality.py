"""Which channels are CT in Hounsfield units, and so are clipped and scaled alike in all scans."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from scanloom.planning.case_stats import CaseStats

# Each pattern matches one word of a DICOM Modality or of a channel's name. Cone-beam CT is in neither, because only
# some of its scanners are calibrated.
CT_WORD = re.compile(r"(ce|nc|ne|ld|hr|de|kv|4d|[cps])?ct(a|pa|res)?|hu|hounsfield")
OTHER_WORD = re.compile(
    r"mr[ai]?|c?t[12](w|c|n|f|ce|gd)?|flair|adc|dwi|dce|swi|tof|pt|pet|suv|nm|spect|us|ivus|ultrasound"
    r"|cr|dx|mg|xa|rf|xray|op|opt|octa?|es|xc|sm|rtdose|rgb|zscore|nonorm|rescale"
)
EIGHT_BIT_WHITE = 255
MIN_RANGE = 30  # in Hounsfield units. A narrower scan has been normalised already
MAX_UNLIKE_SHARE = 0.1


def says_ct(text: str) -> bool | None:
    """Whether a modality or a channel's name means CT. None if it does not tell, like "venous" or "PET/CT"."""
    words = re.findall(r"[a-z0-9]+", text.lower())
    is_ct = any(CT_WORD.fullmatch(word) for word in words)
    is_other = any(OTHER_WORD.fullmatch(word) for word in words)
    return None if is_ct == is_other else is_ct


def stated_ct(inputs: Mapping[str, int], modalities: Sequence[str], described: Sequence[str]) -> list[bool | None]:
    """For each channel of a case, whether it is stated to be CT. None if nothing says.

    `inputs` gives each input's number of channels, and `modalities` its DICOM Modality. `described` holds the
    channel names of dataset.json. The file's own header counts first, then the input's name, then dataset.json.
    """
    texts = [
        [modality, name]
        for (name, channels), modality in zip(inputs.items(), modalities, strict=True)
        for _ in range(channels)
    ]
    # Inputs that are named after dataset.json's channels may come in another order.
    if len(described) == len(texts) and not set(inputs) & set(described):
        for own, name in zip(texts, described, strict=True):
            own.append(name)
    return [next((answer for answer in map(says_ct, own) if answer is not None), None) for own in texts]


def is_in_hounsfield_units(cases: Sequence[CaseStats], channel: int) -> bool:
    """Whether the channel is CT in all cases. A z-score is the safe choice for a mix of modalities."""
    stated = [case.is_stated_ct[channel] for case in cases]
    if False in stated:
        return False
    is_ct = [bool(is_stated or case.shows_air[channel]) for case, is_stated in zip(cases, stated, strict=True)]
    if not any(stated) and np.mean(is_ct) < 0.5:
        return False
    known = [case for case, answer in zip(cases, is_ct, strict=True) if answer]
    others = [case for case, answer in zip(cases, is_ct, strict=True) if not answer]
    if _has_lost_its_units(known, channel):
        return False
    return _count_unlike(others, known, channel) <= MAX_UNLIKE_SHARE * len(cases)


def _has_lost_its_units(cases: Sequence[CaseStats], channel: int) -> bool:
    """Whether the CT was windowed to 8 bits, or was normalised."""
    lowest = min(case.lowest[channel] for case in cases)
    highest = max(case.highest[channel] for case in cases)
    return bool((lowest >= 0 and highest == EIGHT_BIT_WHITE) or highest - lowest < MIN_RANGE)


def _count_unlike(cases: Sequence[CaseStats], known: Sequence[CaseStats], channel: int) -> int:
    """The number of `cases` whose labelled voxels lie outside the range that they have in the `known` CT scans."""
    values = np.concatenate([case.foreground[channel] for case in known])
    if not len(values):
        return 0
    low, high = np.percentile(values, [0.5, 99.5])
    medians = [np.median(case.foreground[channel]) for case in cases if case.foreground.size]
    return sum(not low - MIN_RANGE <= median <= high + MIN_RANGE for median in medians)
