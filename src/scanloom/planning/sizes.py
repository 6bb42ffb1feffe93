"""The sizes of patch and network that the planner chooses from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Size:
    steps: int  # the budget must allow this many steps for the size to be chosen
    width: int  # channels in the first stage
    depth: int  # how often the resolution is halved
    voxels: int  # in a patch
    batch: int
    blocks: int = 1  # the maximum number of residual convolutions in a stage


# For 2D and for 3D, from the smallest to the largest.
SIZES = {
    2: (
        Size(steps=0, width=8, depth=4, voxels=128**2, batch=3),
        Size(steps=1000, width=16, depth=4, voxels=160**2, batch=3),
        Size(steps=8000, width=24, depth=5, voxels=256**2, batch=4, blocks=2),
        Size(steps=15_000, width=32, depth=6, voxels=384**2, batch=8, blocks=3),
        Size(steps=50_000, width=32, depth=7, voxels=512**2, batch=8, blocks=4),
        Size(steps=150_000, width=32, depth=7, voxels=512**2, batch=24, blocks=6),
    ),
    3: (
        Size(steps=0, width=8, depth=3, voxels=40**3, batch=2),
        Size(steps=800, width=16, depth=3, voxels=40**3, batch=2, blocks=2),
        Size(steps=8000, width=24, depth=4, voxels=64**3, batch=2, blocks=2),
        Size(steps=15_000, width=32, depth=4, voxels=96**3, batch=2, blocks=3),
        Size(steps=50_000, width=32, depth=5, voxels=128**3, batch=2, blocks=4),
        Size(steps=150_000, width=32, depth=5, voxels=192**3, batch=2, blocks=6),  # the patch of nnU-Net's ResEnc L
    ),
}
SIZES_ON_A_CPU = 3  # a CPU takes one of the first three


def choose_size(sizes: Sequence[Size], steps_affordable: Callable[[Size], float]) -> tuple[Size, float]:
    """The largest size for which the budget allows enough steps, and that number of steps."""
    chosen, *larger = sizes
    chosen_steps = None
    for size in larger:
        # Timing a size takes seconds. A larger size gets fewer steps, so it is timed only if it could get enough.
        if chosen_steps is not None and chosen_steps < size.steps:
            break
        steps = steps_affordable(size)
        if steps < size.steps:
            break
        chosen, chosen_steps = size, steps
    return chosen, steps_affordable(chosen) if chosen_steps is None else chosen_steps
