"""A trained model: from a raw scan to a mask on that scan's own grid."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from scanloom.data.scan_stats import ScanStats
from scanloom.data.scans import read_scans, with_channels
from scanloom.data.settings import DataSettings
from scanloom.data.sources import Source
from scanloom.errors import InputError, about, is_out_of_memory
from scanloom.imaging.geometry import from_standard_axes
from scanloom.imaging.image import Image, describe_shape
from scanloom.imaging.io.limits import require_regions_fit, require_size
from scanloom.imaging.io.masks import WHITE
from scanloom.imaging.oct import b_scans, stack_b_scans
from scanloom.imaging.scans import join_inputs
from scanloom.imaging.segmentation import Segmentation
from scanloom.inference.classification import Classification, classify_with_evidence
from scanloom.inference.ensemble import Ensemble
from scanloom.inference.prediction import Prediction
from scanloom.inference.spec import ModelSpec
from scanloom.inference.tiling import predict_by_tiles
from scanloom.inference.weights import load_weights, save_weights
from scanloom.migrations.formats import upgrade_model
from scanloom.networks.device import Device
from scanloom.networks.super_resolution import Generator
from scanloom.storage.files import file_digest
from scanloom.tasks.criterion import mask_criterion_of
from scanloom.tasks.layers import decode_in_order
from scanloom.transforms.enhance import Scan, SuperResolution, finish_enhancing, super_resolve
from scanloom.transforms.plan import resampled_shape
from scanloom.transforms.postprocess import keep_enclosed, keep_largest_components

SPEC_FILE, CARD_FILE = "model.json", "model_card.md"
VERSION_FILE = "version.txt"  # added once the registry has given a number
GENERATOR_FILE = "super_resolution.safetensors"
NOTHING_MARKED = "nothing was marked"
MOST_WARNINGS = 5  # of a volume, whose B-scans may each word theirs with other figures


@dataclass(frozen=True)
class Model:
    """Its networks are placed on `device`, in evaluation mode."""

    spec: ModelSpec
    networks: Sequence[nn.Module]
    generator: Generator | None
    device: Device
    card: str = ""  # in Markdown, once it has been evaluated
    version: str = ""  # in its registry

    @classmethod
    def load(cls, folder: Path, *, device: str = "auto") -> "Model":
        if not (folder / SPEC_FILE).is_file():
            raise InputError(f"{folder} holds no model. Give a finished run's folder, or models:/NAME@champion.")
        processor = Device.to_predict(device)
        try:
            stored = json.loads((folder / SPEC_FILE).read_bytes())
            stored = upgrade_model(stored, folder)
            with about(folder):
                spec = ModelSpec.model_validate(stored)
            for file in _weight_files(spec):
                if file_digest(folder / file) != spec.checksums[file]:
                    raise ValueError(f"{file} has changed since it was saved.")
            networks = [load_weights(spec.architecture.build(), folder / f, processor) for f in spec.network_files]
            generator = load_generator(spec.super_resolution, folder / GENERATOR_FILE, processor)
        except (ValueError, KeyError, TypeError, OSError, RuntimeError, SafetensorError) as error:
            if is_out_of_memory(error):
                raise
            raise InputError(f"{folder}: the model is damaged or incomplete. Copy it again. {error}") from error
        if spec.task != "classes" and spec.inference.in_windows:
            import_module("monai.inferers")  # or its seconds would count towards the first scan's prediction time
        card, version = (_text_if_any(folder / name) for name in (CARD_FILE, VERSION_FILE))
        return cls(spec, networks, generator, processor, card, version)

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for file, network in zip(self.spec.network_files, self.networks, strict=True):
            save_weights(network, folder / file)
        if self.generator:
            save_weights(self.generator, folder / GENERATOR_FILE)
        checksums = {file: file_digest(folder / file) for file in _weight_files(self.spec)}
        stored = self.spec.model_copy(update={"checksums": checksums})
        (folder / SPEC_FILE).write_text(stored.model_dump_json(indent=1), encoding="utf-8")

    def of_fold(self, fold: int) -> "Model":
        members = self.spec.plan.members
        return replace(self, networks=self.networks[fold * members : (fold + 1) * members])

    def predict(self, *paths: str | Path, pixel_spacing: tuple[float, ...] | None = None) -> Image:
        """The mask of one case, from a file or DICOM folder for each of `spec.inputs`, in that order."""
        return self.predict_case(*paths, pixel_spacing=pixel_spacing).image()

    def predict_case(self, *paths: str | Path, pixel_spacing: tuple[float, ...] | None = None) -> Prediction:
        images = self._read(paths, pixel_spacing)
        with about(paths[0]):
            return self.predict_images(images)

    def classify(self, *paths: str | Path) -> Classification:
        """As `predict`, for a model of classes."""
        images = self._read(paths, None)
        with about(paths[0]):
            return self.classify_images(images)

    def _read(self, paths: Sequence[str | Path], pixel_spacing: tuple[float, ...] | None) -> list[Image]:
        spec = self.spec
        settings = DataSettings(series=spec.series, phase=spec.phase, fill_nan=spec.fill_nan)
        names = spec.inputs if len(paths) == len(spec.inputs) else ["image", *map(str, range(1, len(paths)))]
        source = Source(name="", images=dict(zip(names, map(Path, paths), strict=True)), pixel_spacing=pixel_spacing)
        return read_scans(with_channels(source, settings), settings).require_all()

    def classify_images(self, images: Sequence[Image]) -> Classification:
        if self.spec.task != "classes":
            raise InputError("the model gives masks, not classes. Call predict.")
        classification = self.classify_scan(Scan.of(self._join(images)))
        return replace(classification, warnings=tuple(self._warnings(images)))

    def classify_scan(self, scan: Scan) -> Classification:
        weighed = classify_with_evidence(self.networks, self._prepare(scan), self.spec.class_shares, self.device)
        return Classification(self.spec.labels, *weighed, scan.array)

    def _join(self, images: Sequence[Image]) -> Image:
        if len(images[0].shape) != (axes := len(self.spec.plan.patch)):
            raise InputError(f"it is {len(images[0].shape)}D, but the model takes {axes}D scans. Use another model.")
        return join_inputs(images, self.spec.inputs)

    def _warnings(self, images: Sequence[Image]) -> list[str]:
        return [note for image in images for note in image.notes] + self.spec.familiar.warnings(ScanStats.of(images))

    def predict_images(self, images: Sequence[Image], *, with_maps: bool = False) -> Prediction:
        if self.spec.task == "classes":
            raise InputError("the model gives classes, not masks. Call classify.")
        if len(self.spec.plan.patch) == 2 and all(stacks := [b_scans(image) for image in images]):
            return self._predict_b_scans(images[0], stacks, with_maps)
        scan = self._join(images)
        standard = Scan.of(scan)
        with about(f"at the model's spacing, where its own is {describe_shape(standard.spacing or ())} mm"):
            require_size(
                resampled_shape(standard.array.shape[1:], standard.spacing, self.spec.plan.spacing),
                4 * scan.channels,
            )
        if self.spec.architecture.for_regions or with_maps:
            require_regions_fit(len(self.spec.labels), standard.array[0].size)
        prediction, maps = self.segment_and_map(standard) if with_maps else (self.segment(standard), None)
        warnings = self._warnings(images)
        if not prediction.values.any():
            warnings.append(NOTHING_MARKED)
        prediction = replace(prediction, values=from_standard_axes(prediction.values, scan.affine))
        layers = self.spec.plan.layers
        axis = _own_axis(layers.axis, scan) if layers else None
        maps = None if maps is None else from_standard_axes(maps, scan.affine)
        return Prediction(prediction, scan, self.spec.labels, tuple(warnings), axis, maps, self.spec.is_nested)

    def _predict_b_scans(self, volume: Image, stacks: Sequence[Sequence[Image]], with_maps: bool) -> Prediction:
        """A model of pictures takes an OCT volume one B-scan at a time."""
        parts = [self.predict_images(pictures, with_maps=with_maps) for pictures in zip(*stacks, strict=True)]
        values = stack_b_scans([part.segmentation.values for part in parts])
        maps = stack_b_scans([part.maps for part in parts if part.maps is not None]) if with_maps else None
        warnings = [warning for part in parts for warning in part.warnings]
        kept = [warning for warning in dict.fromkeys(warnings) if warning != NOTHING_MARKED or not values.any()]
        axis = None if parts[0].layer_axis is None else 1 - parts[0].layer_axis
        prediction = replace(parts[0].segmentation, values=values)
        return Prediction(
            prediction, volume, self.spec.labels, tuple(kept[:MOST_WARNINGS]), axis, maps, self.spec.is_nested
        )

    def segment(self, scan: Scan, prepared: np.ndarray | None = None) -> Segmentation:
        """The labels on the scan's own grid. `prepared` is the scan as the networks take it, if that is at hand."""
        return self._clean(self._run(scan, self._prepare(scan) if prepared is None else prepared, self._decode))

    def segment_and_map(self, scan: Scan) -> tuple[Segmentation, np.ndarray]:
        """Also each label's probability, from 0 to 255, which post-processing leaves as it is."""
        count = len(self.spec.labels)

        def decode_and_keep(probabilities: Tensor) -> Tensor:
            return torch.cat([self._decode(probabilities), (WHITE * probabilities[-count:]).round().byte()])

        values = self._run(scan, self._prepare(scan), decode_and_keep)
        return self._clean(values[:-count]), values[-count:]

    def _prepare(self, scan: Scan) -> np.ndarray:
        spec, straight = self.spec, scan.straight()
        if self.generator:
            straight = super_resolve(straight, self.generator, spec.slice_axis, self.device)
        enhanced = finish_enhancing(straight, spec.morphology, spec.super_resolution, spec.slice_axis)
        return spec.plan.apply(enhanced.array, enhanced.spacing)

    def _run(self, scan: Scan, prepared: np.ndarray, decode: Callable[[Tensor], Tensor]) -> np.ndarray:
        spec, shape = self.spec, scan.shear.straight_shape if scan.shear else scan.array.shape[1:]
        ensemble = Ensemble(self.networks, spec.architecture, spec.plan, spec.inference, self.device)
        layers, outputs = spec.plan.layers, spec.architecture.classes
        uncut_axis = layers.axis if layers and layers.is_enforced else None
        values = predict_by_tiles(prepared, shape, spec.plan.patch, outputs, ensemble.probabilities, decode, uncut_axis)
        return scan.shear.restore(values, order=0) if scan.shear else values

    def _decode(self, probabilities: Tensor) -> Tensor:
        if (layers := self.spec.plan.layers) and layers.is_enforced:
            return decode_in_order(probabilities, layers)
        return mask_criterion_of(self.spec.architecture).decode(probabilities, self.spec.thresholds)

    def _clean(self, values: np.ndarray) -> Segmentation:
        prediction = Segmentation(values, self.spec.architecture.for_regions)
        keep_largest_components(prediction, self.spec.largest_component)
        keep_enclosed(prediction, self.spec.enclosures)
        return prediction


def _text_if_any(file: Path) -> str:
    return file.read_text(encoding="utf-8") if file.exists() else ""


def _weight_files(spec: ModelSpec) -> list[str]:
    return spec.network_files + [GENERATOR_FILE] * bool(spec.super_resolution)


def _own_axis(standard_axis: int, scan: Image) -> int:
    probe = np.empty([1, *(2 if axis == standard_axis else 1 for axis in range(len(scan.shape)))])
    return from_standard_axes(probe, scan.affine).shape[1:].index(2)


def load_generator(spec: SuperResolution | None, path: Path, device: Device) -> Generator | None:
    return load_weights(spec.build(), path, device) if spec else None
