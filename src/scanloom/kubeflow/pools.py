"""GPU node pools: from a name in the run form to what a pod asks of Kubernetes."""

import json
import os
from dataclasses import dataclass, field

from scanloom.errors import InputError

GPU_TAINT = {"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}
AKS_TAINT = {"key": "sku", "operator": "Equal", "value": "gpu", "effect": "NoSchedule"}
# The node label that `KIND:VALUE` selects on, and the taints that such nodes usually have.
POOLS = {
    "gke": ("cloud.google.com/gke-nodepool", [GPU_TAINT]),
    "eks": ("eks.amazonaws.com/nodegroup", [GPU_TAINT]),
    "aks": ("kubernetes.azure.com/agentpool", [GPU_TAINT, AKS_TAINT]),
    "nvidia": ("nvidia.com/gpu.product", [GPU_TAINT]),
}


@dataclass(frozen=True)
class Placement:
    """What a pod asks for to run on a GPU pool. The default is no GPU."""

    gpus: str = "0"  # a string, because KFP's driver sets no GPU limit if it gets a number
    selector: dict = field(default_factory=dict)
    tolerations: list = field(default_factory=list)


def choose_pool(field: str, gpu_count: str) -> Placement:
    """Choose the GPU pool from the form's fields. Auto means the config map's pool, or no GPU if none is set."""
    is_auto = field.strip().lower() in ("", "auto")
    pool = os.environ.get("SCANLOOM_GPU_POOL", "") if is_auto else field.strip()
    return place_on_pool(pool or "cpu", gpu_count.strip())


def place_on_pool(pool: str, gpu_count: str) -> Placement:
    """Parse `pool`, which is `cpu`, a key of `POOLS`, `KIND:VALUE`, or JSON with a selector and tolerations."""
    if not (gpu_count.isdecimal() and 1 <= int(gpu_count) <= 16):
        raise InputError(f"gpu_count cannot be {gpu_count!r}. Give 1 to 16; for none, set gpu_pool to cpu.")
    if pool == "cpu":
        return Placement()
    kind, _, value = pool.partition(":")
    if kind in POOLS:
        label, tolerations = POOLS[kind]
        return Placement(gpu_count, {label: value} if value else {}, tolerations)
    try:
        custom = Placement(gpu_count, **json.loads(pool))
        return Placement(gpu_count, dict(custom.selector), [dict(toleration) for toleration in custom.tolerations])
    except (ValueError, TypeError) as error:
        raise InputError(
            f"gpu_pool cannot be {pool!r}. Use cpu, one of {', '.join(POOLS)} (with :NAME to pick one pool), "
            'or {"selector": {...}, "tolerations": [...]}.'
        ) from error
