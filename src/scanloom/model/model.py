"""A trained model: from a raw scan to a mask on that scan's own grid."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from monai.inferers import sliding_window_inference
from pydantic import BaseModel
from safetensors import SafetensorError
from torch import nn

from scanloom.cases.labels import Label
from scanloom.errors import InputError, about, require_format
from scanloom.imaging.geometry import from_standard_axes
from scanloom.imaging.image import Image
from scanloom.imaging.masks import mask_image
from scanloom.imaging.morphology import Morphology
from scanloom.imaging.resampling import most_likely
from scanloom.imaging.scans import join_inputs, read_channels
from scanloom.model.postprocess import keep_largest_components
from scanloom.model.weights import load_weights, save_weights
from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.networks.srgan import Generator
from scanloom.preprocess.enhance import Scan, SuperResolution, apply_morphology, super_resolve
from scanloom.preprocess.plan import Plan
from scanloom.tasks.label_map import LabelMapTask

FORMAT = 1
SPEC_FILE = "model.json"
GENERATOR_FILE = "super_resolution.safetensors"


class ModelSpec(BaseModel):
    """All of a model but its weights, in the order in which it is applied."""

    format: int = FORMAT
    inputs: dict[str, int]  # the channels in each of a case's files
    fill_nan: float | None
    slice_axis: int | None
    super_resolution: SuperResolution | None
    morphology: Morphology
    plan: Plan
    architecture: Architecture
    folds: int
    largest_component: list[int]  # the classes that keep only theirs
    labels: list[Label]


@dataclass(frozen=True)
class Model:
    """Its networks are placed on `device`, in evaluation mode."""

    spec: ModelSpec
    networks: Sequence[nn.Module]
    generator: Generator | None
    device: Device

    @classmethod
    def load(cls, folder: Path, *, device: str = "auto") -> "Model":
        if not (folder / SPEC_FILE).is_file():
            raise InputError(f"{folder} holds no model. Give a finished run's folder, or models:/NAME@champion.")
        processor = Device.named(device)
        try:
            stored = json.loads((folder / SPEC_FILE).read_bytes())
            require_format(stored["format"], FORMAT, folder)
            spec = ModelSpec.model_validate(stored)
            networks = [
                load_weights(spec.architecture.build(), folder / fold_file(n), processor) for n in range(spec.folds)
            ]
            generator = load_generator(spec.super_resolution, folder / GENERATOR_FILE, processor)
        except (ValueError, KeyError, OSError, RuntimeError, SafetensorError) as error:
            raise InputError(f"{folder}: the model is damaged or incomplete. Copy it again. {error}") from error
        return cls(spec, networks, generator, processor)

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for fold, network in enumerate(self.networks):
            save_weights(network, folder / fold_file(fold))
        if self.generator:
            save_weights(self.generator, folder / GENERATOR_FILE)
        (folder / SPEC_FILE).write_text(self.spec.model_dump_json(indent=1), encoding="utf-8")

    def predict(self, *paths: str | Path, pixel_spacing: tuple[float, ...] | None = None) -> Image:
        """The mask of one case, from a file or DICOM folder for each of `spec.inputs`, in that order."""
        images = read_channels(list(map(Path, paths)), pixel_spacing=pixel_spacing, fill_nan=self.spec.fill_nan)
        with about(paths[0]):
            axes = len(self.spec.plan.patch)
            if len(images[0].shape) != axes:
                raise InputError(
                    f"it is {len(images[0].shape)}D, but the model takes {axes}D scans. Use another model."
                )
            scan = join_inputs(images, self.spec.inputs)
        classes = from_standard_axes(self.segment(Scan.of(scan)), scan.affine)
        notes = [note for image in images for note in image.notes]
        if self.spec.plan.spacing and not scan.spacing:
            notes.append("it has no spacing, so the training scans' was assumed")
        if not classes.any():
            notes.append("nothing was marked")
        mask = mask_image(classes, [0, *(label.codes[0] for label in self.spec.labels)], scan)
        return replace(mask, notes=tuple(notes))

    def segment(self, scan: Scan) -> np.ndarray:
        """The class of each of the scan's voxels."""
        spec, shape = self.spec, scan.array.shape[1:]
        if self.generator:
            scan = super_resolve(scan, self.generator, spec.slice_axis, self.device)
        prepared = spec.plan.apply(apply_morphology(scan, spec.morphology, spec.slice_axis))
        classes = most_likely(enumerate(self._probabilities(prepared)), shape)
        return keep_largest_components(classes, spec.largest_component)

    @torch.inference_mode()
    def _probabilities(self, prepared: np.ndarray) -> np.ndarray:
        task = LabelMapTask(self.spec.architecture.classes)

        def ensemble(windows: torch.Tensor) -> torch.Tensor:
            maps = [task.probabilities(self.device.forward(network, windows)) for network in self.networks]
            return torch.stack(maps).mean(dim=0).cpu()

        batch, plan = torch.from_numpy(prepared)[None], self.spec.plan
        maps = sliding_window_inference(batch, plan.patch, plan.batch, ensemble, overlap=0.5, mode="gaussian")
        return np.asarray(maps)[0]


def load_generator(spec: SuperResolution | None, path: Path, device: Device) -> Generator | None:
    return load_weights(spec.build(), path, device) if spec else None


def fold_file(fold: int) -> str:
    return f"fold-{fold}.safetensors"
