"""A trained model: from a raw scan to its task's prediction."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from scanloom.data.scan_stats import ScanStats
from scanloom.data.scans import read_scans, with_channels
from scanloom.data.settings import DataSettings
from scanloom.data.sources import Source
from scanloom.data.training_range import Preprocessing
from scanloom.errors import InputError, about, is_out_of_memory
from scanloom.imaging.image import Image
from scanloom.imaging.scans import at_usual_spacing, join_inputs
from scanloom.inference.ensemble import Ensemble
from scanloom.inference.spec import ModelSpec
from scanloom.inference.weights import load_weights, save_weights
from scanloom.migrations.formats import upgrade_model
from scanloom.networks.device import Device
from scanloom.networks.super_resolution import Generator
from scanloom.planning import chain
from scanloom.planning.scan import Scan, require_resampling_fits
from scanloom.planning.super_resolution import SuperResolution
from scanloom.portable.transforms.transform import Transform, apply_transforms
from scanloom.storage.files import file_digest
from scanloom.tasks.calibration import Calibration
from scanloom.tasks.masks.prediction import PredictedMask
from scanloom.tasks.task import CaseOutput

SPEC_FILE, CARD_FILE = "model.json", "model_card.md"
VERSION_FILE = "version.txt"  # added once the registry has given a number
GENERATOR_FILE = "super_resolution.safetensors"


@dataclass(frozen=True)
class Model:
    """A trained model with its preprocessing. Its networks are on `device`, in evaluation mode."""

    spec: ModelSpec
    networks: Sequence[nn.Module]
    generator: Generator | None
    device: Device
    card: str = ""  # in Markdown, once the model has been evaluated
    version: str = ""  # the model's version number in the registry

    @classmethod
    def load(cls, folder: Path, *, device: str = "auto") -> Model:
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
        card, version = _text_if_any(folder / CARD_FILE), _text_if_any(folder / VERSION_FILE)
        return cls(spec, networks, generator, processor, card=card, version=version)

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for file, network in zip(self.spec.network_files, self.networks, strict=True):
            save_weights(network, folder / file)
        if self.generator:
            save_weights(self.generator, folder / GENERATOR_FILE)
        checksums = {file: file_digest(folder / file) for file in _weight_files(self.spec)}
        stored = self.spec.model_copy(update={"checksums": checksums})
        (folder / SPEC_FILE).write_text(stored.model_dump_json(indent=1), encoding="utf-8")

    def predict(self, *paths: str | Path, pixel_spacing: tuple[float, ...] | None = None) -> PredictedMask:
        """The mask of one case, from a file or DICOM folder for each of `spec.inputs`, in that order."""
        self._require_method("predict")
        return self.predict_case(*paths, pixel_spacing=pixel_spacing).image()

    def classify(self, *paths: str | Path) -> Any:  # noqa: ANN401
        """Like `predict`, but for a classifier. The result has `name` and `by_name()`."""
        self._require_method("classify")
        return self.predict_case(*paths)

    def predict_case(self, *paths: str | Path, pixel_spacing: tuple[float, ...] | None = None) -> Any:  # noqa: ANN401
        """Predict one case for any task, and return that task's `CaseOutput`."""
        images = self._read(paths, pixel_spacing)
        with about(paths[0]):
            return self.predict_images(images)

    def predict_images(self, images: Sequence[Image], file_format: str = "mask") -> CaseOutput:
        images = [at_usual_spacing(image, self.spec.plan.spacing) for image in images]
        return self.spec.task.predict(self, images, file_format)

    def _require_method(self, method: str) -> None:
        task = self.spec.task
        if task.python_method != method:
            raise InputError(f"The model's task is {task.kind.name}, so it has no {method}. Call {task.python_method}.")

    def _read(self, paths: Sequence[str | Path], pixel_spacing: tuple[float, ...] | None) -> list[Image]:
        spec = self.spec
        settings = DataSettings(series=spec.series, phase=spec.phase, fill_nan=spec.fill_nan)
        names = spec.inputs if len(paths) == len(spec.inputs) else ["image", *map(str, range(1, len(paths)))]
        source = Source(name="", images=dict(zip(names, map(Path, paths), strict=True)), pixel_spacing=pixel_spacing)
        return read_scans(with_channels(source, settings), settings, real_units=spec.real_units).require_all()

    # Tasks build their predictions from the methods below.

    def of_fold(self, fold: int) -> Self:
        members = self.spec.plan.members
        return replace(self, networks=self.networks[fold * members : (fold + 1) * members])

    def with_calibration(self, calibration: Calibration) -> Self:
        return replace(self, spec=self.spec.model_copy(update=vars(calibration)))

    def join(self, images: Sequence[Image]) -> Image:
        """One image with all of a case's inputs as channels."""
        axes = len(self.spec.plan.patch)
        if len(images[0].shape) != axes:
            raise InputError(f"it is {len(images[0].shape)}D, but the model takes {axes}D scans. Use another model.")
        if not self.spec.plan.resize:
            require_resampling_fits(images[0], self.spec.plan.spacing)
        return join_inputs(images, self.spec.inputs)

    def warnings(self, images: Sequence[Image]) -> list[str]:
        """The file readers' notes, and how the images differ from the training data."""
        plan = self.spec.plan
        first_channels = np.cumsum([0, *self.spec.inputs.values()])[:-1]
        windows = [plan.windows[channel] for channel in first_channels]
        preprocessing = Preprocessing(
            window_lows=[window.low if window else None for window in windows],
            resizes=bool(plan.resize),
            mirror_axes=plan.mirror_axes,
        )
        notes = [note for image in images for note in image.notes]
        return notes + self.spec.familiar.warnings(ScanStats.of(images), preprocessing)

    def prepare(self, scan: Scan) -> np.ndarray:
        """Preprocess the scan for the networks."""
        return apply_transforms(self.transforms(), scan.straight()).array

    def transforms(self) -> list[Transform]:
        """The preprocessing operations, in their order."""
        spec = self.spec
        transforms: list[Transform] = []
        if self.generator:
            transforms.append(chain.super_resolution(self.generator, spec.slice_axis, self.device))
        transforms += chain.before_planning(spec.morphology, spec.super_resolution, spec.slice_axis)
        return transforms + chain.after_planning(spec.plan)

    def logits(self, batch: Tensor) -> Tensor:
        """Each network's logits, as (network, batch, output, *axes). This method can be exported to ONNX."""
        return torch.stack([network(batch) for network in self.networks])

    def mean_probabilities(self, batch: Tensor) -> Tensor:
        """For segmentation: the mean over the networks and the mirrored views."""
        return self._ensemble().mean(batch)

    @torch.inference_mode()
    def forward_whole(self, prepared: np.ndarray) -> Tensor:
        """Each network's logits for a whole image, as (network, 1, output, *axes) on the CPU."""
        batch = torch.from_numpy(prepared)[None]
        return torch.stack([self.device.forward(network, batch) for network in self.networks]).cpu()

    def decode_by_tiles(
        self, scan: Scan, prepared: np.ndarray, decode: Callable[[Tensor], Tensor], uncut_axis: int | None
    ) -> np.ndarray:
        """For segmentation: resample each tile's probabilities to the scan's grid, and `decode` them there."""
        shape = scan.shear.straight_shape if scan.shear else scan.array.shape[1:]
        values = self._ensemble().predict(prepared, shape, decode, uncut_axis)
        return scan.shear.restore(values, order=0) if scan.shear else values

    def _ensemble(self) -> Ensemble:
        return Ensemble(self.networks, self.spec.architecture, self.spec.plan, self.spec.inference, self.device)


def _text_if_any(file: Path) -> str:
    return file.read_text(encoding="utf-8") if file.exists() else ""


def _weight_files(spec: ModelSpec) -> list[str]:
    return [*spec.network_files, GENERATOR_FILE] if spec.super_resolution else spec.network_files


def load_generator(spec: SuperResolution | None, path: Path, device: Device) -> Generator | None:
    return load_weights(spec.build(), path, device) if spec else None
