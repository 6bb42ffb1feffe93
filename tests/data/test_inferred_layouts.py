"""Seeded property tests: one data set, with random names, is written in each layout."""

import random
import string

import pytest
from layout_samples import find_cleanly, listing, write_file

from scanloom.data.layouts.find import find_cases
from scanloom.data.settings import DataSettings

# {X} and {Y} are random words, so that only the content tells the scans from the masks.
LAYOUTS = [
    ("images/{case}.png", "labels/{case}.png"),
    ("images/{case}.jpg", "masks/{case}_segmentation.png"),
    ("images/{case}.png", "images/{case}_mask.png"),
    ("{case}.png", "{case}-gt.png"),
    ("{case}.jpg", "{case}.png"),
    ("{case}.png", "{case}_{X}.png"),
    ("{case}_{Y}.png", "{case}.png"),
    ("{case}_{Y}.nii", "{case}_{X}.nii"),
    ("{Y}/{case}.png", "{X}/{case}.png"),
    ("{Y}/img_{case}.png", "{X}/mask_{case}.png"),
    ("{Y}/{case}/imaging.nii.gz", "{Y}/{case}/segmentation.nii.gz"),
    ("{case}/{Y}.nii", "{case}/{X}.nii"),
    ("{case}/{case}.nii", "{case}/{case}_seg.nrrd"),
    ("{case}/images/{case}.png", "{case}/masks/{case}.png"),
    ("scans/{case}/{Y}.nii", "labels/{case}.nii"),
    ("{case}.nii.gz", "labels/final/{case}.nii.gz"),
    ("{case}/{case}_{channel}.nii.gz", "{case}/{case}_seg.nii.gz"),
    ("{case}/{case}-{channel}.nii", "{case}/{case}-{X}.nii"),
    ("{case}/{channel}.nii", "{case}/{X}.nii"),
    ("{channel}/{case}.nii", "gt/{case}.nii"),
    ("images/{case}_{channel}.nii", "labels/{case}.nii"),
    ("{case}/ct.nii", "{case}/segmentations/{label}.nii"),
    ("{case}/{Y}.nii", "{case}/{label}.nii"),
    ("images/{case}.png", "masks/{label}/{case}.png"),
    ("images/{case}.png", "masks/{case}_{label}.png"),
    ("{case}/{channel}.nii", "{case}/mask_{label}.nii"),
    ("{split}/images/{case}.png", "{split}/masks/{case}.png"),
    ("images/{split}/{case}.png", "labels/{split}/{case}.png"),
    ("{split}/{case}.png", "{split}_masks/{case}.png"),
    ("images/{split}/{case}.png", "masks/{case}.png"),
    ("{split}/{case}/{case}_{channel}.nii", "{split}/{case}/{label}.nii"),
    ("{patient}/{case}.nii", "{patient}/{case}_gt.nii"),
    ("{split}/{patient}/{Y}/{case}.png", "{split}/{patient}/{X}/{case}.png"),
]
SPLITS = {"train": "train", "val": "validation", "test": "test"}
CHANNELS = ["t1", "t1ce", "t2", "flair", "adc"]
LABELS = ["liver", "spleen", "kidney_left", "kidney_right", "portal vein", "rib_1", "rib_12"]


def random_word(generator):
    return "".join(generator.choices(string.ascii_lowercase, k=generator.randint(5, 8)))


def random_names(generator, count):
    stem = random_word(generator)
    styles = [
        lambda: str(generator.randrange(1, 14)),
        lambda: f"{stem}_{generator.randrange(999):03}",
        lambda: f"{stem.title()}{generator.randrange(30)}",
        lambda: random_word(generator),
        lambda: "_".join(random_word(generator) for _ in range(generator.randint(1, 3))),
        lambda: f"{generator.getrandbits(48):012x}",
        lambda: f"{stem} ({generator.randrange(1, 20)})",
        lambda: f"1.2.840.{generator.randrange(9)}.{generator.randrange(10**7)}",
        lambda: f"{generator.randrange(1, 5)}-{generator.randrange(1, 5)}",
        lambda: f"Schädel 患者 {generator.randrange(99)}",
    ]
    style = generator.choice(styles)
    names = set()
    while len(names) < count:
        names.add(style())
    return generator.sample(sorted(names), count)


def write_data_set(root, scan_path, mask_path, seed):
    """Write the files, and return the listing that they should give."""
    generator = random.Random(f"{seed} {scan_path} {mask_path}")
    words = {"X": random_word(generator), "Y": random_word(generator)}
    channels = generator.sample(CHANNELS, generator.randint(2, 4)) if "{channel}" in scan_path else ["image"]
    labels = generator.sample(LABELS, generator.randint(3, 5)) if "{label}" in mask_path else []
    expected = {}
    for number, case in enumerate(random_names(generator, generator.randint(4, 9))):
        split = list(SPLITS)[number // 2 % 3 - 1]
        patient = f"patient{number // 2 + 101}"
        parts = words | {"case": case, "split": split, "patient": patient}
        scans = {channel: scan_path.format(**parts, channel=channel) for channel in channels}
        structures = {label: mask_path.format(**parts, label=label) for label in labels}
        masks = [] if labels else [mask_path.format(**parts)]
        for path in scans.values():
            write_file(root, path, is_mask=False)
        for path in *masks, *structures.values():
            write_file(root, path, is_mask=True)
        has_patient = "{patient}" in scan_path
        expected[f"{patient}_{case}" if has_patient else case] = (
            SPLITS[split] if "{split}" in scan_path else None,
            patient if has_patient else "",
            scans,
            masks,
            structures,
        )
    return expected


@pytest.mark.parametrize(("scan_path", "mask_path"), LAYOUTS)
def test_every_layout_gives_the_same_cases_patients_splits_and_masks(tmp_path, scan_path, mask_path):
    for seed in range(4):
        root = tmp_path / str(seed)
        expected = write_data_set(root, scan_path, mask_path, seed)
        assert listing(find_cleanly(root)) == expected
        # No mask is predicted either.
        channels = list(next(iter(expected.values()))[2])
        to_predict = listing(find_cases(root, DataSettings(), with_labels=False, channels=channels))
        assert {name: case[2] for name, case in to_predict.items()} == {
            name: case[2] for name, case in expected.items()
        }
