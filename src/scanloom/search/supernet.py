"""A NAS-Unet with every candidate operation on every edge."""

import copy

from torch import Tensor, nn

from scanloom.networks.architecture import Architecture
from scanloom.networks.genotype import CELL_KINDS, CellKind, Edge, Genotype, Nodes, candidates
from scanloom.networks.nas_unet import Cell, NasUnet
from scanloom.networks.operations import Stride, make_operation
from scanloom.search.gates import Gate, GatedEdge

EDGES_KEPT_PER_NODE = 2


class Supernet(nn.Module):
    def __init__(self, outline: Architecture, nodes: int) -> None:
        super().__init__()
        self._gates = {
            kind: [[Gate(candidates(kind, source)) for source in range(node + 2)] for node in range(nodes)]
            for kind in CELL_KINDS
        }
        self.network = NasUnet(outline.channels, outline.classes, outline.node_widths, outline.strides, self._nodes)

    def forward(self, images: Tensor) -> Tensor:
        return self.network(images)

    def gates(self) -> list[Gate]:
        return [module for module in self.modules() if isinstance(module, Gate)]

    def weights(self) -> list[nn.Parameter]:
        alphas = {gate.alpha for gate in self.gates()}
        return [parameter for parameter in self.parameters() if parameter not in alphas]

    def genotype(self) -> Genotype:
        return Genotype(down=self._strongest("down"), up=self._strongest("up"))

    def chosen_network(self) -> NasUnet:
        """The genotype's network, with the weights that its operations have learnt in the supernet."""
        network = copy.deepcopy(self.network)
        genotype = self.genotype()
        for kind, cells in zip(CELL_KINDS, (network.down_cells, network.up_cells), strict=True):
            for cell in cells:
                assert isinstance(cell, Cell)
                gated = iter(cell.edges)
                kept = []
                for sources, edges in zip(cell.sources, genotype.nodes(kind), strict=True):
                    offered = dict(zip(sources, gated, strict=False))
                    for edge in edges:
                        index = candidates(kind, edge.source).index(edge.operation)
                        kept.append(offered[edge.source].get_submodule(f"operations.{index}"))
                cell.sources = [[edge.source for edge in edges] for edges in genotype.nodes(kind)]
                cell.edges = nn.ModuleList(kept)
        return network

    def _nodes(self, kind: CellKind, channels: int, stride: Stride) -> list[dict[int, nn.Module]]:
        return [
            {
                source: GatedEdge(gate, (make_operation(name, channels, stride) for name in gate.operations))
                for source, gate in enumerate(gates)
            }
            for gates in self._gates[kind]
        ]

    def _strongest(self, kind: CellKind) -> Nodes:
        return tuple(_strongest_edges(gates) for gates in self._gates[kind])


def _strongest_edges(gates: list[Gate]) -> tuple[Edge, ...]:
    # Strength is measured against chance, because an edge with fewer candidates starts with higher probabilities.
    strengths = [gate.probabilities().max() * len(gate.operations) for gate in gates]
    kept = sorted(range(len(gates)), key=lambda source: -strengths[source])[:EDGES_KEPT_PER_NODE]
    return tuple(
        Edge(source, gates[source].operations[gates[source].probabilities().argmax()]) for source in sorted(kept)
    )
