"""A case's labels as they were read, before the data set has numbered them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from scanloom.data.annotations.contacts import count_contacts
from scanloom.data.settings import name_key
from scanloom.errors import InputError
from scanloom.imaging.background import Border
from scanloom.imaging.geometry import to_standard_axes
from scanloom.imaging.io.masks import IGNORED_CODE, WHITE, recode
from scanloom.imaging.palette import Palette
from scanloom.imaging.segmentation import IGNORED

MAX_LABELS = IGNORED - 1
# Agreement runs from 0 to 255. From this value on, more than half of the raters agree.
MAJORITY = 129


class Named(BaseModel):
    """A named structure in one mask."""

    number: int  # from the file or the settings
    voxels: int = 0  # how many voxels most raters marked
    is_soft: bool = False
    parts: list[str] = []  # the structures that were merged into it
    value: int | None = None  # of a region of nnU-Net: what it is painted with in a predicted label map


class Legend(BaseModel):
    """What a mask holds: a label map's codes, or structures."""

    codes: dict[int, int] = {}  # each code's number of voxels, without the background
    structures: dict[str, Named] | None = None
    not_picked: list[str] = []  # structures that the settings leave out
    unlabelled: list[str] = []
    needs_regions: bool = False
    is_of_lines: bool = False  # read from boundary lines: each structure's `parts` are the lines that bound it
    ignored_voxels: int = 0
    ignored_value: int | None = None  # of a label map
    rated: list[tuple[str, str]] = []  # the structure and the rater of each of the mask's `ratings`
    # Two codes, or the name keys of two structures, and the voxel faces between them. The background is 0.
    contacts: list[tuple[int | str, int | str, int]] = []
    unmarked_voxels: int = 0  # of a label map: those with the code 0
    palette: Palette | None = None  # of an indexed mask
    recoding: dict[int, int] = {}  # the code of each stored value, where the two differ
    border: Border | None = None  # of a label map, or of the regions' 2D files together
    size: int = 0  # of each region's 2D file, in pixels
    background: int = 0  # the code that has changed places with 0
    has_black_ink: bool = False  # on a transparent layer. It is read as white
    has_colour_on_white: bool = False  # in a region's file
    has_white_file: bool = False  # a region's file is wholly white
    was_smoothed: bool = False  # and has been cut
    thin_codes: list[int] = []  # those that form no area
    edge_codes: list[int] = []  # the thin codes that look like blends of two others
    lists_only_present: bool = False  # as polygons do: a structure that is not listed is absent, not unknown

    def recoded(self, recoding: Mapping[int, int]) -> Legend:
        """The legend with each key of `recoding` replaced by its value. `Mask.of_arrays` does so for the array."""
        changes = {old: new for old, new in recoding.items() if old != new}
        if not changes:
            return self
        voxels: Counter[int] = Counter()
        for code, count in {0: self.unmarked_voxels, **self.codes}.items():
            voxels[changes.get(code, code)] += count
        unmarked = voxels.pop(0, 0)
        contacts = [(changes.get(int(a), a), changes.get(int(b), b), count) for a, b, count in self.contacts]
        stored = changes | {value: changes.get(code, code) for value, code in self.recoding.items()}
        update = {
            "codes": dict(+voxels),
            "unmarked_voxels": unmarked,
            "contacts": contacts,
            "recoding": {value: code for value, code in stored.items() if value != code},
            "border": self.border and self.border.recoded(changes),
        }
        return self.model_copy(update=update)

    def swapped(self, background: int) -> Legend:
        """The legend in which `background` and 0 have changed places. Doing so twice gives the first legend."""
        assert self.border
        swap = {background: 0, 0: background}
        update: dict[str, object] = {"background": 0 if self.background else background}
        if self.structures is None:
            return self.recoded(swap).model_copy(update=update)
        if background != WHITE:  # a region in colour is put on black as it is read
            return self
        if any(len(each.parts) > 1 for each in self.structures.values()) or self.ignored_voxels:
            raise InputError(
                "The regions' masks are black on white, and such masks cannot be merged or ignored.",
                fix="Save them as white on black.",
            )
        update["border"] = self.border.recoded(swap)
        update["structures"] = {
            name: each.model_copy(update={"voxels": self.size - each.voxels}) for name, each in self.structures.items()
        }
        return self.model_copy(update=update)

    def named(self, name: str) -> list[Named]:
        return [each for own, each in (self.structures or {}).items() if name_key(own) == name_key(name)]

    @property
    def looks_unlike_its_file(self) -> bool:
        """Whether settling has changed which pixels are marked, beyond reading indices as colours."""
        return bool(self.background or (self.recoding and not self.palette))

    @property
    def is_empty(self) -> bool:
        return not self.codes and not any(each.voxels for each in (self.structures or {}).values())


@dataclass
class Mask:
    """A label map, or a set of structures that may overlap.

    With structures, each code stands for one combination of structures, so one array can hold any number of them.
    Row `code` of `agreements` then gives each structure's agreement in the voxels that have that code.
    """

    codes: np.ndarray
    legend: Legend
    agreements: np.ndarray = field(default_factory=lambda: np.zeros((1, 0), np.uint8))  # (code, structure), of 255
    ignored: np.ndarray | None = None
    ratings: np.ndarray | None = None  # (structure and rater, *axes), of 255
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_label_map(cls, codes: np.ndarray, ignore: int | None, palette: Palette | None = None) -> Mask:
        stored = codes
        ignored = None
        if ignore is not None and codes.dtype != np.uint8:  # 8 bits cannot hold `IGNORED_CODE`
            ignored = codes == IGNORED_CODE
            codes = codes * ~ignored
        flat = codes.ravel("K")
        values, counts = np.unique(flat[flat > 0], return_counts=True)
        if len(values) > MAX_LABELS:
            raise InputError(
                f"the mask has {len(values)} values; the limit is {MAX_LABELS}.", fix="Give each label one value."
            )
        mask = cls(codes, Legend(codes=dict(zip(values.tolist(), counts.tolist(), strict=True))))
        if ignored is not None:
            mask.ignore(ignored)
        mask.legend.unmarked_voxels = codes.size - int(counts.sum()) - mask.legend.ignored_voxels
        mask.legend.ignored_value = ignore
        mask.legend.palette = palette
        mask.legend.border = Border.of(stored, {0: mask.legend.unmarked_voxels, **mask.legend.codes})
        return mask

    @classmethod
    def without_structures(cls, shape: tuple[int, ...]) -> Mask:
        return cls(np.zeros(shape, np.uint8), Legend(structures={}))

    @classmethod
    def of_arrays(cls, arrays: Mapping[str, np.ndarray], legend: Legend) -> Mask:
        codes = arrays["codes"]
        if legend.recoding:
            codes = recode(codes, legend.recoding)
        mask = cls(codes, legend, arrays["agreements"], arrays.get("ignored"), arrays.get("ratings"))
        if legend.structures and legend.background:
            mask.agreements = WHITE - mask.agreements
            mask.ratings = None if mask.ratings is None else WHITE - mask.ratings
        return mask

    def arrays(self) -> dict:
        arrays = {"codes": self.codes, "agreements": self.agreements, "ignored": self.ignored, "ratings": self.ratings}
        return {name: array for name, array in arrays.items() if array is not None}

    def in_standard_axes(self, affine: np.ndarray | None) -> Mask:
        def reoriented(array: np.ndarray) -> np.ndarray:
            return np.ascontiguousarray(to_standard_axes(array, affine))

        ignored, ratings = (None if each is None else reoriented(each) for each in (self.ignored, self.ratings))
        return replace(self, codes=reoriented(self.codes), ignored=ignored, ratings=ratings)

    def ignore(self, where: np.ndarray) -> None:
        self.ignored = where if self.ignored is None else where | self.ignored
        self.legend.ignored_voxels = int(np.count_nonzero(self.ignored))

    def add(self, name: str, number: int, agreement: np.ndarray, parts: Iterable[str]) -> None:
        """Add a structure. `parts` names the structures that were merged into it."""
        assert self.legend.structures is not None
        inside = agreement > 0
        earlier = self.codes[inside]
        values = agreement[inside]
        # Each distinct pair of an earlier code and this structure's agreement gets a new code.
        pairs, codes = np.unique(earlier.astype(np.int64) << 8 | values, return_inverse=True)
        rows = np.column_stack([self.agreements[pairs >> 8], pairs & 255]).astype(np.uint8)
        self.codes = self.codes.astype(np.min_scalar_type(len(self.agreements) + len(rows)), copy=False)
        self.codes[inside] = len(self.agreements) + codes
        self.agreements = np.vstack([np.pad(self.agreements, ((0, 0), (0, 1))), rows])
        if earlier.any():
            self.legend.needs_regions = True
        voxels = int(np.count_nonzero(values >= MAJORITY))
        is_soft = bool((values < WHITE).any())
        self.legend.structures[name] = Named(
            number=number, voxels=voxels, is_soft=is_soft, parts=sorted(set(map(name_key, parts)))
        )

    def record_contacts(self) -> None:
        """Note in the legend which labels touch, if there are several. Where structures overlap, the smaller counts."""
        structures = self.legend.structures
        if len(structures or self.legend.codes) < 2:
            return
        contacts = count_contacts(self.codes)
        if not structures:
            self.legend.contacts = list(contacts)
            return
        owners: dict[int, str] = {}
        for column, (name, _) in sorted(enumerate(structures.items()), key=lambda each: -each[1][1].voxels):
            owners |= dict.fromkeys(np.flatnonzero(self.agreements[:, column] >= MAJORITY).tolist(), name_key(name))
        faces: Counter[tuple[int | str, int | str]] = Counter()
        for one, other, count in contacts:
            faces[owners.get(one, 0), owners.get(other, 0)] += count
        self.legend.contacts = [(one, other, count) for (one, other), count in faces.items() if one != other]

    def add_rating(self, name: str, rater: str, marked: np.ndarray) -> None:
        self.legend.rated.append((name, rater))
        self.ratings = marked[None] if self.ratings is None else np.concatenate([self.ratings, marked[None]])

    def ratings_of(self, name: str) -> dict[str, np.ndarray]:
        """Each rater's mask of the structure."""
        if self.ratings is None:
            return {}
        pairs = zip(self.legend.rated, self.ratings, strict=True)
        return {rater: marked for (own, rater), marked in pairs if name_key(own) == name_key(name)}

    def by_rater(self, rater: str) -> Mask:
        """A mask of only what this rater drew."""
        mask = replace(Mask.without_structures(self.codes.shape), ignored=self.ignored)
        for name, structure in (self.legend.structures or {}).items():
            marked = self.ratings_of(name).get(rater)
            if marked is not None:
                mask.add(name, structure.number, marked, structure.parts)
        return mask

    def agreement(self, name: str) -> np.ndarray | None:
        """The structure's agreement in each voxel, or None if the mask does not list it."""
        keys = [name_key(each) for each in self.legend.structures or ()]
        if name_key(name) not in keys:
            return None
        return self.agreements[:, keys.index(name_key(name))][self.codes]

    def parts(self) -> Iterator[tuple[int | str, np.ndarray]]:
        """Each code or structure, with its binary mask."""
        for code in self.legend.codes:
            yield code, self.codes == code
        for column, name in enumerate(self.legend.structures or ()):
            yield name, (self.agreements[:, column] >= MAJORITY)[self.codes]


@dataclass(frozen=True)
class WaitingMask:
    """A mask that is kept on disk until all masks are read, because labels are numbered over the whole data set."""

    file: Path
    legend: Legend

    @classmethod
    def of(cls, mask: Mask, file: Path) -> WaitingMask:
        np.savez_compressed(file, **mask.arrays())
        return cls(file, mask.legend)

    def read(self) -> Mask:
        with np.load(self.file) as arrays:
            return Mask.of_arrays(arrays, self.legend)
