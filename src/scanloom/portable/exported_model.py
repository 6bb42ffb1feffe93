"""An exported model, run by onnxruntime. Only an export imports this module."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .layer_order import decode_in_order
from .postprocess import keep_enclosed, keep_largest_components
from .tiling import TileNetwork, predict_by_tiles
from .transforms.transform import Network, ScanArray, apply_transforms, from_json


class ExportedModel:
    def __init__(self, folder: str | Path = Path(__file__).parents[1]) -> None:
        self.processing = json.loads(Path(folder, "processing.json").read_bytes())
        self.network = _load_network(Path(folder, "model.onnx"))
        self.transforms = [
            from_json(stored, lambda name: _load_network(Path(folder, f"{name}.onnx")))
            for stored in self.processing["transforms"]
        ]

    def predict(self, scan: np.ndarray, spacing: Sequence[float] | None = None) -> np.ndarray:
        """Predict a scan (channel, *axes). Return a label map, a mask for each region, or each class's probability.

        `spacing` is the scan's spacing in millimetres. For a 2D image, it defaults to the training scans' spacing.
        """
        channels = sum(self.processing["inputs"].values())
        axes = len(self.processing["patch"])
        if scan.ndim != 1 + axes or len(scan) != channels or not np.isfinite(scan).all():
            raise ValueError(f"The model takes finite values in the shape ({channels}, ...), with {axes} further axes.")
        if axes == 3 and spacing is None:
            raise ValueError("The model resamples volumes, so it needs their spacing.")
        given = ScanArray(np.ascontiguousarray(scan, np.float32), None if spacing is None else tuple(spacing))
        preprocessed = apply_transforms(self.transforms, given).array
        if self.processing["task"] == "classes":
            return self.network(preprocessed[None])[0]
        return self._segment(preprocessed, scan.shape[1:])

    def _segment(self, preprocessed: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        processing = self.processing
        network = TileNetwork(self.network, processing["patch"], processing["in_windows"], processing["multiples"])
        uncut_axis = processing["layers"]["axis"] if processing["layers"] else None
        values = predict_by_tiles(
            preprocessed, shape, network, self._decode, tile_voxels=processing["tile_voxels"], uncut_axis=uncut_axis
        )
        keep_largest_components(values, processing["largest_component"], are_regions=self._has_regions)
        keep_enclosed(values, processing["enclosures"])
        return values if self._has_regions else values[0]

    @property
    def _has_regions(self) -> bool:
        return self.processing["task"] != "labels"

    def _decode(self, probabilities: np.ndarray) -> np.ndarray:
        if self._has_regions:
            return probabilities > np.reshape(self.processing["thresholds"], (-1, *[1] * (probabilities.ndim - 1)))
        if self.processing["layers"]:
            return decode_in_order(probabilities, **self.processing["layers"])
        return probabilities.argmax(axis=0)[None]


def _load_network(file: Path) -> Network:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # onnxruntime reads it as it loads
    from onnxruntime import InferenceSession

    session = InferenceSession(file)
    name = session.get_inputs()[0].name
    return lambda batch: session.run(None, {name: np.ascontiguousarray(batch, np.float32)})[0]
