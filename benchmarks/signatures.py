"""How many bits of a scan's signature change in a re-export, and how near the scans of two patients come.

From the repository's root: uv run python -m benchmarks.signatures
"""

import io
from dataclasses import replace

import numpy as np
import PIL.Image
from scipy import ndimage

from benchmarks.common import SHARED
from scanloom.data.case import describe_case
from scanloom.data.loading import LoadedCase, load_case
from scanloom.data.open_data import open_data
from scanloom.data.settings import DataSettings
from scanloom.data.splitting.signatures import SAME_SCAN, as_bits

DATA_SETS = ("acdc", "chest_xray", "covid_ct", "fundus", "glioma", "head_neck", "hippocampus", "oct_layers")


def as_jpeg(array: np.ndarray) -> np.ndarray:
    """In 8 bits, and then slice by slice at quality 75."""
    greys = np.interp(array, (array.min(), array.max()), (0, 255)).round().astype(np.uint8)
    slices = greys.reshape(*greys.shape[:3], -1)
    for channel, index in np.ndindex(len(slices), slices.shape[-1]):
        PIL.Image.fromarray(slices[channel, ..., index]).save(file := io.BytesIO(), "JPEG", quality=75)
        slices[channel, ..., index] = PIL.Image.open(file)
    return slices.reshape(array.shape)


def resized(array: np.ndarray, factor: float) -> np.ndarray:
    factors = (1, factor, factor, 1)[: array.ndim]
    return ndimage.zoom(array.astype(np.float32), factors, order=1, grid_mode=True, mode="nearest")


EXPORTS = {
    "JPEG": as_jpeg,
    "0.75 times the size": lambda array: resized(array, 0.75),
    "1.5 times the size": lambda array: resized(array, 1.5),
    "intensities rescaled": lambda array: 3.0 * array - 100,
}


def bits_of(loaded: LoadedCase, array: np.ndarray) -> np.ndarray:
    image = replace(loaded.images[0], array=array)
    source = loaded.source.model_copy(update={"images": {"image": loaded.source.first_image}})
    signature = describe_case(replace(loaded, source=source, images=[image], mask=None), 0).signature
    return as_bits(signature)


def main() -> None:
    print(f"Signatures within {SAME_SCAN} bits count as one scan.\n")
    print("| data set | " + " | ".join(f"{each}, at most" for each in EXPORTS) + " | nearest other patients |")
    for name in DATA_SETS:
        data = open_data(str(SHARED / "data" / name), DataSettings())
        originals, changes, patients = [], [], []
        for source in data.sources:
            loaded = load_case(data, source, DataSettings())
            array = loaded.images[0].array
            originals.append(bits_of(loaded, array))
            changes.append([np.sum(bits_of(loaded, export(array)) != originals[-1]) for export in EXPORTS.values()])
            patients.append(loaded.patient or source.name)
        pairs = sorted(
            (int(np.sum(originals[one] != originals[other])), patients[one], patients[other])
            for one in range(len(patients))
            for other in range(one)
            if patients[one] != patients[other]
        )
        print(f"| {name} | {' | '.join(map(str, np.max(changes, axis=0)))} | {pairs[:2]} |", flush=True)


if __name__ == "__main__":
    main()
