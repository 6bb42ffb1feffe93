"""An exported model, run by onnxruntime. Only an export imports this module."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .layer_order import decode_in_order
from .postprocess import Erased, Postprocessing, StrayLimit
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
        self.postprocessing = _load_postprocessing(self.processing)

    def predict(self, scan: np.ndarray, spacing: Sequence[float] | None = None) -> np.ndarray:
        """Predict a scan (channel, *axes). Return a label map, a mask for each region, or each class's probability.

        `spacing` is the scan's spacing in millimetres. For a 2D image, it defaults to the training scans' spacing.
        """
        return self.predict_with_removed(scan, spacing)[0]

    def predict_with_removed(
        self, scan: np.ndarray, spacing: Sequence[float] | None = None
    ) -> tuple[np.ndarray, list[Erased]]:
        """The result of `predict`, and the components that post-processing removed from it."""
        channels = sum(self.processing["inputs"].values())
        axes = len(self.processing["patch"])
        if scan.ndim != 1 + axes or len(scan) != channels or not np.isfinite(scan).all():
            raise ValueError(f"The model takes finite values in the shape ({channels}, ...), with {axes} further axes.")
        if axes == 3 and spacing is None:
            raise ValueError("The model resamples volumes, so it needs their spacing.")
        given = ScanArray(np.ascontiguousarray(scan, np.float32), None if spacing is None else tuple(spacing))
        preprocessed = apply_transforms(self.transforms, given).array
        if self.processing["task"] == "classes":
            return self.network(preprocessed[None])[0], []
        return self._segment(preprocessed, scan.shape[1:], spacing)

    def _segment(
        self, preprocessed: np.ndarray, shape: tuple[int, ...], spacing: Sequence[float] | None
    ) -> tuple[np.ndarray, list[Erased]]:
        processing = self.processing
        network = TileNetwork(self.network, processing["patch"], processing["in_windows"], processing["multiples"])
        uncut_axis = processing["layers"]["axis"] if processing["layers"] else None
        decoded = predict_by_tiles(
            preprocessed, shape, network, self._decode, tile_voxels=processing["tile_voxels"], uncut_axis=uncut_axis
        )
        rules = self.postprocessing
        values, evidence = np.split(decoded, [len(processing["labels"]) if rules.are_regions else 1])
        erased = rules.apply(values, evidence, spacing)
        return values if rules.are_regions else values[0], erased

    def _decode(self, probabilities: np.ndarray) -> np.ndarray:
        labels = self._labels(probabilities)
        if not self.postprocessing.can_erase:
            return labels
        return np.concatenate([labels, self.postprocessing.evidence(probabilities)])

    def _labels(self, probabilities: np.ndarray) -> np.ndarray:
        if self.postprocessing.are_regions:
            return probabilities > np.reshape(self.processing["thresholds"], (-1, *[1] * (probabilities.ndim - 1)))
        if self.processing["layers"]:
            return decode_in_order(probabilities, **self.processing["layers"])
        return probabilities.argmax(axis=0)[None]


def _load_postprocessing(processing: dict) -> Postprocessing:
    names = "enclosures", "lesion_sizes", "usual_voxel_size", "resize", "largest_component", "erases_unenclosed"
    return Postprocessing(
        are_regions=processing["task"] != "labels",
        stray_limits=[StrayLimit(**limit) for limit in processing["stray_limits"]],
        stack=processing["layers"]["stack"] if processing["layers"] else (),
        **{name: processing[name] for name in names},
    )


def _load_network(file: Path) -> Network:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # onnxruntime reads it as it loads
    from onnxruntime import InferenceSession

    session = InferenceSession(file)
    name = session.get_inputs()[0].name
    return lambda batch: session.run(None, {name: np.ascontiguousarray(batch, np.float32)})[0]
