"""The thickness of each layer in a prediction."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scanloom.data.labels import Label
from scanloom.imaging.image import Image
from scanloom.imaging.io.raster import encode_raster
from scanloom.imaging.layers import axial_micrometres

FOLDER = "thickness"
THICKNESS_FILE = "thickness.csv"
THICKNESS_COLUMNS = ["case", "label", "mean", "sd", "least", "most", "unit", "columns"]


@dataclass(frozen=True)
class Thickness:
    maps: np.ndarray  # (label, *other axes), with NaN in the columns where nothing was found
    unit: str
    labels: Sequence[Label]
    spacing: tuple[float, ...]  # of the other axes

    @classmethod
    def of(cls, classes: np.ndarray, axis: int, scan: Image, labels: Sequence[Label]) -> Thickness:
        """Measure along `axis` of the scan's own layout. Fluid, for example, does not count towards its layer."""
        counts = np.stack([(classes == index).sum(axis) for index in range(1, len(labels) + 1)])
        step = axial_micrometres(scan.spacing, axis)
        spacing = np.delete(scan.spacing or (1, 1), axis)
        maps = np.where(counts.any(axis=0), counts * (step or 1), np.nan).astype(np.float32)
        return cls(maps, "micrometres" if step else "pixels", labels, tuple(spacing))

    def tables(self) -> dict[str, list[dict[str, str]]]:
        rows = []
        for label, values in zip(self.labels, self.maps, strict=True):
            found = values[~np.isnan(values)].astype(float)
            rows.append({"label": label.name, "unit": self.unit, "columns": str(found.size)})
            if found.size:
                figures = {"mean": found.mean(), "sd": found.std(), "least": found.min(), "most": found.max()}
                rows[-1] |= {name: f"{value:.6g}" for name, value in figures.items()}
        return {THICKNESS_FILE: rows}

    def files(self, case: str) -> dict[str, bytes]:
        """For a volume: a float TIFF for each label, with a row for each B-scan, and a figure of them all."""
        if self.maps.ndim < 3 or 1 in self.maps.shape[1:]:
            return {}
        files = {
            f"{label.folder}.tif": encode_raster(Image(values.T[None]))[1]
            for label, values in zip(self.labels, self.maps, strict=True)
        }
        files["maps.png"] = self._draw()
        return {f"{FOLDER}/{case}/{name}": content for name, content in files.items()}

    def _draw(self) -> bytes:
        from matplotlib.figure import Figure  # slow to import

        across = min(len(self.labels), 3)
        down = math.ceil(len(self.labels) / across)
        figure = Figure((4 * across, 3.2 * down), layout="constrained")
        for index, (label, values) in enumerate(zip(self.labels, self.maps, strict=True), 1):
            panel = figure.add_subplot(down, across, index)
            figure.colorbar(panel.imshow(values.T, vmin=0, aspect=self.spacing[1] / self.spacing[0]), label=self.unit)
            panel.set_title(label.name, parse_math=False)
            panel.axis("off")
        file = io.BytesIO()
        figure.savefig(file, format="png", dpi=80, metadata={"Software": None})
        return file.getvalue()
