"""Generated scans for the demo: a body with an organ, a lesion in the organ, and a look-alike outside it."""

from pathlib import Path

import numpy as np
from scipy import ndimage

from scanloom.imaging.image import Image
from scanloom.imaging.io.files import encode_image
from scanloom.storage.files import write_whole

DESCRIPTION = '{"labels": {"background": 0, "organ": 1, "lesion": 2}}'


def make_phantom(shape: tuple[int, ...], random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A scan and its labels."""
    axes = len(shape)
    grid = np.stack(np.meshgrid(*(np.linspace(-1, 1, size) for size in shape), indexing="ij"), axis=-1)

    def ellipsoid(centre: np.ndarray, low: float, high: float) -> np.ndarray:
        return np.linalg.norm((grid - centre) / random.uniform(low, high, axes), axis=-1) < 1

    direction = random.normal(size=axes)
    direction /= np.linalg.norm(direction)
    body = ellipsoid(np.zeros(axes), 0.9, 1)
    organ = ellipsoid(0.22 * direction, 0.48, 0.62)
    lesion = organ & ellipsoid(0.22 * direction + random.uniform(-0.18, 0.18, axes), 0.2, 0.3)
    look_alike = ellipsoid(-0.68 * direction, 0.1, 0.16) & ~organ
    tissue = np.select([lesion | look_alike, organ, body], [200.0, 130.0, 70.0], 15.0)
    scan = ndimage.gaussian_filter(tissue, 0.7) * random.uniform(0.9, 1.1) + random.normal(0, 8, shape)
    return scan.clip(0, 255).astype(np.uint8), np.select([lesion, organ], [2, 1]).astype(np.uint8)


def write_phantoms(folder: Path, *, count: int, shape: tuple[int, ...]) -> None:
    """Write 2D images or volumes in images/ and labels/. The same call gives the same files."""
    affine = np.diag([1.0, 1.0, 1.5, 1.0]) if len(shape) == 3 else None
    for number in range(count):
        for part, array in zip(("images", "labels"), make_phantom(shape, np.random.default_rng(number)), strict=True):
            suffix, content = encode_image(Image(array[None], affine))
            write_whole(folder / part / f"phantom{number:02}{suffix}", content)
    write_whole(folder / "dataset.json", DESCRIPTION)
