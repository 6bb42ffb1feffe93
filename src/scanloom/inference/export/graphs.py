"""A model's networks as ONNX graphs."""

import logging
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from scanloom.inference.model import Model

NETWORK_FILE, ENLARGER_FILE = "model.onnx", "super_resolution.onnx"
OPSET = 18


class _Probabilities(nn.Module):
    """All folds, members and mirrored views, as one network."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model, self.networks = model, nn.ModuleList(model.networks)

    def forward(self, batch: Tensor) -> Tensor:
        return self.model.spec.task.exported_probabilities(self.model, batch)


def write_graphs(model: Model, folder: Path) -> None:
    spec = model.spec
    # torch makes an axis static if any layer sees it at length 1. So the example is larger along dynamic axes.
    takes_windows = spec.task.takes_windows(spec)
    shape = spec.plan.patch if takes_windows else (2 * side for side in spec.plan.patch)
    example = torch.zeros(2, spec.architecture.channels, *shape)
    free = [0] if takes_windows else [0, *range(2, example.ndim)]
    _write(_Probabilities(model), example, free, ("prepared", "probabilities"), folder / NETWORK_FILE)
    if model.generator:
        _write(model.generator, torch.zeros(2, 1, 24, 32), [0, 2, 3], ("small", "large"), folder / ENLARGER_FILE)


def _write(network: nn.Module, example: Tensor, free_axes: list[int], names: tuple[str, str], path: Path) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.onnx.export(
            network.eval(),
            (example,),
            input_names=names[:1],
            output_names=names[1:],
            dynamic_shapes=(dict.fromkeys(free_axes, torch.export.Dim.DYNAMIC),),
            opset_version=OPSET,
            verbose=False,
        )
    assert program
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # tracebacks, which hold local file paths
    program.save(path)
