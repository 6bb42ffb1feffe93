"""The words by which people name their folders and files."""

import re
from collections.abc import Iterable
from typing import Literal

SplitName = Literal["train", "validation", "test"]

SPLIT_NAMES: dict[str, SplitName] = {
    "train": "train",
    "training": "train",
    "validation": "validation",
    "val": "validation",
    "valid": "validation",
    "test": "test",
    "testing": "test",
}
# Further words for a split in a folder's name.
SPLIT_FOLDERS: dict[str, SplitName] = {
    **{word + ending: split for word, split in SPLIT_NAMES.items() for ending in ("", "set", "data")},
    "trainval": "train",
    "eval": "validation",
    "evaluation": "validation",
    "holdout": "test",
    "heldout": "test",
}
# Decathlon's abbreviations, as in imagesTr, mean nothing by themselves.
SPLIT_ENDINGS: dict[str, SplitName] = {"tr": "train", "va": "validation", "ts": "test"}

# A word in camel case or in any script, or a number.
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|\d+")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


MASK_WORDS = word_set(
    "mask masks msk seg segs segm segmentation segmentations dseg label labels lbl labelmap gt gts groundtruth truth "
    "ground annotation annotations anno manual roi rois contour contours structures"
)
MODALITY_WORDS = word_set("ct cta cbct mr mri pet pt suv flair adc dwi swi pd hbv red green blue nir")
SCAN_WORDS = MODALITY_WORDS | word_set("image images img imgs imaging scan scans volume volumes vol input inputs dicom")
RATER_WORDS = word_set("rater raters reader observer annotator expert grader radiologist doctor ophthalmologist ho")
# A number after one of these is a label's.
LABEL_WORDS = word_set("label class organ structure region")
# Masks that differ in one of these are versions of the same mask, and not different structures.
VERSION_WORDS = word_set(
    "final original orig draft old new auto corrected revised edited v version copy "
    "backup raw binary color colour rgb combined merged all"
)
# A picture with one of these in its name is for people to look at.
PREVIEW_WORDS = word_set(
    "overlay overlays preview previews thumb thumbnail thumbnails snapshot screenshot superpixels vis viz "
    "visualization visualisation"
)
# A scan with one of these is a processed copy of the scan that lacks it.
COPY_WORDS = VERSION_WORDS | word_set(
    "resampled resized crop cropped norm normalized normalised preproc preprocessed processed desc reg registered "
    "aligned stripped brain bet denoised smoothed"
)
# An image with one of these is no input, or is from another visit, at least as often as it is a channel.
DOUBTFUL_CHANNEL_WORDS = word_set("dose rtdose bold fmap fieldmap localizer scout baseline followup visit")
# Contrast phases, sequences and maps.
CHANNEL_WORDS = word_set(
    "arterial venous portal delayed native pre post dce mprage stir tof lge fat water phase fa md ktrans "
    "ncct cbf cbv mtt tmax"
)
PREDICTION_WORDS = word_set("pred preds predicted prediction predictions")
UNLABELLED_WORDS = word_set("unlabeled unlabelled unsupervised")
# These say what a file is, and so are no part of a case's name.
COMMON_WORDS = MASK_WORDS | SCAN_WORDS | VERSION_WORDS | SPLIT_FOLDERS.keys() | SPLIT_ENDINGS.keys()


def words_in(text: str) -> list[str]:
    return [word.lower() for word in WORD.findall(text)]


def names_a_mask(words: Iterable[str]) -> bool:
    """Whether the last word that says what a file is says that it is a mask, as in `images/a_mask`."""
    telling = [word for word in words if word in MASK_WORDS or word in SCAN_WORDS]
    # A modality after the word only says what the mask was drawn on, as in `labels/a_ct`.
    is_mask = [word in MASK_WORDS for word in telling if word not in MODALITY_WORDS]
    return bool(is_mask) and is_mask[-1]


def split_words(name: str) -> list[re.Match[str]]:
    """The words of a folder's name that name a split. A name with two splits, such as `train_val`, has none."""
    found = []
    before = ""
    for match in WORD.finditer(name):
        word = match[0].lower()
        if word in SPLIT_FOLDERS or (word in SPLIT_ENDINGS and before in ("images", "labels")):
            found.append(match)
        before = word
    return found if len({split_named(match[0]) for match in found}) == 1 else []


def split_named(word: str) -> SplitName:
    return SPLIT_FOLDERS.get(word.lower()) or SPLIT_ENDINGS[word.lower()]


def split_of_folder(name: str) -> SplitName | None:
    found = split_words(name)
    return split_named(found[0][0]) if found else None
