"""The search space of NAS-Unet's cells, and one choice from it."""

from dataclasses import dataclass
from typing import Literal

from scanloom.migrations.formats import GENOTYPE_FORMAT

CellKind = Literal["down", "up"]

CELL_KINDS: tuple[CellKind, ...] = ("down", "up")

# Table 1 of the OCT paper.
DOWN_OPERATIONS = ("avg_pool", "max_pool", "down_conv", "down_cweight", "down_dilated_conv", "down_depth_conv")
UP_OPERATIONS = ("up_cweight", "up_depth_conv", "up_conv", "up_dilated_conv")
NORMAL_OPERATIONS = ("identity", "cweight", "conv", "dilated_conv", "depth_conv")


def candidates(kind: CellKind, source: int) -> tuple[str, ...]:
    """The operations that an edge can have. Sources 0 and 1 are the cell's inputs; source 2 + n is node n."""
    if kind == "down" and source < 2:
        return DOWN_OPERATIONS
    if kind == "up" and source == 1:
        return UP_OPERATIONS
    return NORMAL_OPERATIONS


@dataclass(frozen=True)
class Edge:
    source: int
    operation: str


Nodes = tuple[tuple[Edge, ...], ...]


@dataclass(frozen=True)
class Genotype:
    """For each node of each cell, the edges that it sums."""

    down: Nodes
    up: Nodes
    format: int = GENOTYPE_FORMAT.current

    def __post_init__(self) -> None:
        for kind in CELL_KINDS:
            for node, edges in enumerate(self.nodes(kind)):
                for edge in edges:
                    if not 0 <= edge.source < node + 2 or edge.operation not in candidates(kind, edge.source):
                        raise ValueError(f"node {node} of the {kind} cell cannot have {edge}")

    def nodes(self, kind: CellKind) -> Nodes:
        return self.down if kind == "down" else self.up
