"""How the data is read and split."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from scanloom.data.layouts.patterns import MASK_PARTS, SCAN_PARTS, Pattern, Patterns
from scanloom.imaging.palette import parse_code
from scanloom.setting import setting
from scanloom.task_kinds import TASK_KINDS, TaskName

ONLY_CHANNEL = "image"
NO_COLUMN = "none"
RATED_BY = "@"  # in a column such as label_disc@first

_TASKS = "; ".join(f"{kind.name}: {kind.description}" for kind in TASK_KINDS.values())


@dataclass(frozen=True)
class DataSettings:
    task: TaskName | None = setting(
        None,
        f"{_TASKS}. Auto: regions where structures overlap or come in `label_<name>` columns.",
        public=True,
    )
    images: tuple[str, ...] = setting(
        (), "Patterns for the scans' paths, such as `{patient}/{case}_{channel}.nii.gz`. Empty: inferred."
    )
    masks: tuple[str, ...] = setting(
        (), "Patterns for the masks' paths, such as `{patient}/segmentations/{label}.nii.gz`. Needs `data.images`."
    )
    ignore_files: tuple[str, ...] = setting(
        (), "Patterns for files that are neither scans nor masks, such as `**/*_4d.nii.gz`. Needs `data.images`."
    )
    series: tuple[str, ...] = setting(
        (),
        "The DICOM series to read, by modality, number or a part of its description; `CHANNEL=TEXT` for several.",
        public=True,
    )
    phase: int | None = setting(
        None,
        "The volume of a series, or the frame of a cine, to read if there are several, counted from 1.",
        ge=1,
        public=True,
    )
    structures: tuple[str, ...] = setting(
        (),
        "The structures to use, in order: `NAME`, or `NAME=OLD+OTHER*` to rename and merge. Empty: all.",
        public=True,
    )
    empty_if_missing: tuple[str, ...] = setting(
        (),
        "Structures that count as empty if a case's file does not list them; `'*'` for all. "
        "Any other unlisted structure counts as unlabelled.",
        public=True,
    )
    ignore_label: str | None = setting(
        None, "The value or name of the label that marks unlabelled voxels.", public=True
    )
    background: str | None = setting(
        None,
        "The masks' background: a value such as `255`, or a colour such as `#440154`. Auto: what fills their borders.",
        public=True,
    )
    exclude: tuple[str, ...] = setting((), "Cases to leave out, by name.")
    skip_bad_cases: bool = setting(
        False, "Leave out cases that cannot be used, and list them, rather than stop.", public=True
    )
    patient_column: str | None = setting(
        None, "The column of a case sheet that holds the patients' ids, or `none`. Auto: found by its heading."
    )
    new_patients: bool = setting(
        False,
        "Confirm that the patients whom the ledger does not know are new people, and not earlier ones who were "
        "exported again. It is needed for one run only.",
        public=True,
    )
    patient_pattern: str | None = setting(
        None,
        "A regular expression whose groups pick the patient from an image's path within the data, without its suffix.",
    )
    relabelled: tuple[str, ...] = setting(
        (),
        "Cases whose labels were corrected, so that they may now mark other things than in earlier runs; `'*'` for "
        "all. It is needed for one run only.",
    )
    test_share: float = setting(
        0.2, "The share of patients to test on, where the data gives no split.", gt=0, lt=1, public=True
    )
    validation_share: float = setting(
        0.1, "The share of the non-test patients to validate on. At least one patient is used.", gt=0, lt=1, public=True
    )
    fill_nan: float | None = setting(
        None, "The value for NaN and infinite voxels. If it is unset, such scans are refused.", public=True
    )
    settle_minutes: float = setting(
        5.0, "In S3, a DICOM series is read only once it has not changed for this long.", ge=0, public=True
    )

    def __post_init__(self) -> None:
        try:
            if self.patient_pattern and not re.compile(self.patient_pattern).groups:
                raise ValueError("patient_pattern needs a (group) around the patient's id")
        except re.error as error:
            raise ValueError(f"patient_pattern is not a regular expression: {error}") from error
        if self.background and not re.fullmatch(r"[0-9]{1,4}|#?[0-9a-fA-F]{6}", self.background):
            raise ValueError("background is a value such as 255, or a colour such as #440154")
        if len(self.channels) < len(self.series) or not all(re.fullmatch(r"[\w.+-]+", name) for name in self.channels):
            raise ValueError("each series needs a plain name of its own, as in t1=MPRAGE,flair=FLAIR")
        names = {name_key(entry.partition("=")[0]) for entry in self.structures}
        if len(names - {""}) < len(self.structures):
            raise ValueError("each of structures needs a name of its own; merge with NAME=OLD+OTHER")
        if (self.masks or self.ignore_files) and not self.images:
            raise ValueError("masks and ignore_files need images, the pattern for the scans")
        for texts, parts in (
            (self.images, SCAN_PARTS),
            (self.masks, MASK_PARTS),
            (self.ignore_files, SCAN_PARTS + MASK_PARTS),
        ):
            for text in texts:
                Pattern(text).check(parts)

    @property
    def patterns(self) -> Patterns:
        return Patterns(self.images, self.masks, self.ignore_files)

    @property
    def asks_for_classes(self) -> bool:
        return self.task is not None and not TASK_KINDS[self.task].has_masks

    @property
    def channels(self) -> dict[str, str]:
        """The pattern that picks each channel's DICOM series. Empty if `series` is not set."""
        if len(self.series) == 1:
            return {ONLY_CHANNEL: self.series[0].rpartition("=")[2].strip()}
        return {entry.partition("=")[0].strip().lower(): entry.rpartition("=")[2].strip() for entry in self.series}

    @property
    def ignored_number(self) -> int | None:
        """`ignore_label` as a mask value. None if it is a name, or is not set."""
        return int(self.ignore_label) if self.ignore_label and re.fullmatch(r"-?\d+", self.ignore_label) else None

    @property
    def background_code(self) -> int | None:
        return parse_code(self.background) if self.background else None

    def picks(self, structure: str) -> list[tuple[str, int]]:
        """The name and number of each entry of `structures` that matches this structure."""
        picked = []
        for number, entry in enumerate(self.structures, 1):
            name, _, others = entry.partition("=")
            if any(is_named(structure, pattern) for pattern in (name, others, *others.split("+"))):
                picked.append((name.strip(), number))
        return picked


def name_key(name: str) -> str:
    """A key for comparing names. It ignores letter case, and treats spaces and underscores alike."""
    return "_".join(name.replace("_", " ").casefold().split())


def is_named(name: str, pattern: str) -> bool:
    """Whether the name matches the pattern, in which `*` and `?` are wildcards."""
    return fnmatchcase(name_key(name), name_key(pattern).replace("[", "[[]"))
