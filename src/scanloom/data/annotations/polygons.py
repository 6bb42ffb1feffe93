"""Objects that labelme and COCO files outline. Points are (x, y), and pixel n spans from n to n + 1.

An image that such a file names, or holds a copy of, is never opened here.
"""

import base64
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from scanloom.errors import InputError
from scanloom.imaging.contours import fill_polygon
from scanloom.imaging.io.limits import MAX_UNPACKED_BYTES
from scanloom.imaging.io.patches import read_patch

# Parsed JSON takes several times the file's size.
MAX_JSON_BYTES = MAX_UNPACKED_BYTES // 8
# The two names that labelme reserves.
ERASER = "_background_"
IGNORE = "__ignore__"
WITHOUT_AREA = ("point", "points", "line", "linestrip")

Size = tuple[int, int]  # rows and columns


@dataclass(frozen=True)
class Shape:
    category: str
    number: int  # 0 if the file has no numbers
    fill: Callable[[Size], np.ndarray]


@dataclass(frozen=True)
class Drawing:
    """The objects in one image, in the order in which they were drawn."""

    shapes: list[Shape]
    shape: Size | None  # the image's size, if the file states it
    notes: tuple[str, ...] = ()

    @property
    def categories(self) -> dict[str, int]:
        return dict(sorted((each.category, each.number) for each in self.shapes if each.category != ERASER))

    def fill(self, categories: Collection[str], size: Size) -> np.ndarray:
        marked = np.zeros(size, bool)
        for shape in self.shapes:
            if shape.category in categories:
                marked |= shape.fill(size)
            elif shape.category == ERASER:
                marked &= ~shape.fill(size)
        return marked


def read_json[Model: BaseModel](path: Path, model: type[Model], kind: str) -> Model:
    if path.stat().st_size > MAX_JSON_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_JSON_BYTES >> 30} GiB for JSON.", fix="Split it.")
    try:
        return model.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise InputError(f"it is not a {kind} file ({place}: {first['msg']}).", fix="Export it again.") from error


class _LabelmeShape(BaseModel):
    label: str
    points: list[tuple[FiniteFloat, FiniteFloat]]
    shape_type: str | None = None  # old files have only polygons
    mask: str | None = None  # a PNG of the box that `points` spans, in base64


class _LabelmeFile(BaseModel):
    shapes: list[_LabelmeShape]
    height: int | None = Field(default=None, alias="imageHeight")
    width: int | None = Field(default=None, alias="imageWidth")


def is_labelme_file(path: Path) -> bool:
    """Whether the file, given as a label, is read as labelme's."""
    return path.suffix.lower() == ".json" and path.is_file()


def read_labelme(path: Path) -> Drawing:
    file = read_json(path, _LabelmeFile, "labelme")
    shapes = [
        Shape("ignore" if shape.label == IGNORE else shape.label, 0, _labelme_filler(shape))
        for shape in file.shapes
        if shape.shape_type not in WITHOUT_AREA
    ]
    notes: tuple[str, ...] = ()
    if len(shapes) < len(file.shapes):
        notes = ("its points and lines enclose no area, and are left out",)
    return Drawing(shapes, (file.height, file.width) if file.height and file.width else None, notes)


def _labelme_filler(shape: _LabelmeShape) -> Callable[[Size], np.ndarray]:
    points = np.array(shape.points).reshape(-1, 2)
    match shape.shape_type or "polygon", len(points):
        case "rectangle", 2:
            (left, top), (right, bottom) = points
            return partial(fill_polygon, np.array([(left, top), (right, top), (right, bottom), (left, bottom)]))
        case ("polygon", _) | ("rectangle" | "oriented_rectangle" | "rotation", 4):
            return partial(fill_polygon, points)
        case "circle", 2:
            return partial(_fill_circle, points[0], float(np.linalg.norm(points[1] - points[0])))
        case "mask", 2 if shape.mask:
            return partial(_paste, shape.mask, points.min(axis=0))
    raise InputError(
        f"{shape.label} is a {shape.shape_type} of {len(points)} points, which cannot be filled.",
        fix="Draw it as a polygon.",
    )


def _fill_circle(centre: np.ndarray, radius: float, size: Size) -> np.ndarray:
    rows, columns = np.ogrid[: size[0], : size[1]]
    return (columns + 0.5 - centre[0]) ** 2 <= radius**2 - (rows + 0.5 - centre[1]) ** 2


def _paste(encoded: str, corner: np.ndarray, size: Size) -> np.ndarray:
    places = np.argwhere(read_patch(base64.b64decode(encoded))) + corner[::-1].astype(int)
    marked = np.zeros(size, bool)
    marked[tuple(places[((places >= 0) & (places < size)).all(axis=1)].T)] = True
    return marked


class RunLengths(BaseModel):
    """COCO's mask: runs of background and of object in turn, down each column."""

    size: Size
    counts: list[int] | str


class CocoObject(BaseModel):
    category: str
    number: int
    segmentation: list[list[FiniteFloat]] | RunLengths | None


class CocoImage(BaseModel):
    """One image's part of a COCO file."""

    shape: Size | None
    objects: list[CocoObject]


def read_coco_image(text: str) -> Drawing:
    image = CocoImage.model_validate_json(text)
    shapes = []
    for each in image.objects:
        if isinstance(each.segmentation, RunLengths):
            shapes.append(Shape(each.category, each.number, partial(_decode_runs, each.segmentation)))
        elif each.segmentation and any(each.segmentation):
            for polygon in each.segmentation:
                shapes.append(Shape(each.category, each.number, partial(fill_polygon, np.reshape(polygon, (-1, 2)))))
        else:
            raise InputError(
                f"an object of {each.category} has only a box, and no outline.", fix="Export polygons or masks."
            )
    return Drawing(shapes, image.shape)


def _decode_runs(mask: RunLengths, size: Size) -> np.ndarray:
    counts = _unpack_counts(mask.counts) if isinstance(mask.counts, str) else mask.counts
    if mask.size != size or min(counts, default=0) < 0 or sum(counts) != size[0] * size[1]:
        raise InputError("a run-length mask does not have the image's size.", fix="Export the annotations again.")
    return np.repeat(np.arange(len(counts)) % 2 == 1, counts).reshape(size, order="F")


def _unpack_counts(text: str) -> Sequence[int]:
    """Each character holds five bits of a signed number. From the fourth run on, that is a change from two runs ago."""
    counts: list[int] = []
    value = bits = 0
    for character in text:
        chunk = ord(character) - ord("0")
        value |= (chunk & 0b11111) << bits
        bits += 5
        if bits > 64:
            raise InputError("a run-length mask is damaged.", fix="Export the annotations again.")
        if not chunk & 0b100000:
            if chunk & 0b10000:
                value -= 1 << bits
            counts.append(value + counts[-2] if len(counts) > 2 else value)
            value = bits = 0
    return counts
