"""Generated abdominal CT in LiTS's layout: a liver with up to five tumours, beside a spleen that looks like it."""

from pathlib import Path

import nibabel
import numpy as np
from scipy import ndimage

SHAPE, SPACING = (192, 192, 48), (1.8, 1.8, 4.0)


def make_phantom(random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    grid = np.stack(np.meshgrid(*(np.linspace(-1, 1, size) for size in SHAPE), indexing="ij"), axis=-1)
    bumps = ndimage.zoom(random.normal(0, 0.12, (6, 6, 4)), np.divide(SHAPE, (6, 6, 4)), order=2)

    def blob(centre: object, radii: object) -> np.ndarray:
        moved = grid - centre + random.uniform(-0.05, 0.05, 3)
        return np.linalg.norm(moved / radii / random.uniform(0.85, 1.15, 3), axis=-1) < 1 + bumps

    body, fat = (np.linalg.norm(grid[..., :2] / (0.95, 0.72), axis=-1) < reach for reach in (1, 0.9))
    spine = np.linalg.norm(grid[..., :2] - (0, -0.45), axis=-1) < 0.11
    liver = blob((0.36, 0.08, 0.1), (0.42, 0.42, 0.65)) & fat & ~spine
    spleen = blob((-0.52, -0.18, 0.3), (0.18, 0.22, 0.35)) & fat
    stomach = blob((-0.25, 0.28, 0.2), (0.24, 0.18, 0.4)) & fat
    tumours = np.zeros(SHAPE, bool)
    for centre in random.choice(grid[liver], random.integers(6)):
        tumours |= blob(centre, random.uniform(0.04, 0.13) * np.array([1, 1, 1.8])) & liver
    tissue = random.uniform(70, 130)
    values = [tissue - random.uniform(25, 55), tissue, tissue + random.uniform(-10, 15), 450, 40, -90, 45]
    scan = np.select([tumours, liver, spleen, spine, stomach, fat, body], values, -1000.0)
    scan = ndimage.gaussian_filter(scan, (0.7, 0.7, 0.4)) + random.normal(0, random.uniform(8, 20), SHAPE)
    return scan.astype(np.int16), liver.astype(np.uint8) + tumours


def write_phantoms(folder: Path, count: int = 40) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        for name, array in zip(("volume", "segmentation"), make_phantom(np.random.default_rng(number)), strict=True):
            nibabel.save(nibabel.Nifti1Image(array, np.diag([*SPACING, 1])), folder / f"{name}-{number}.nii")
    return folder
