"""Inf-Net's scoring protocol, by which papers on lung infection compare networks of any kind."""

from scanloom.domains.domain import Comparison, Domain
from scanloom.evaluation.case_scores import CaseScore
from scanloom.imaging.io.masks import WHITE
from scanloom.imaging.segmentation import Segmentation
from scanloom.metrics.maps import compare_map


class InfNetProtocol(Domain):
    """Adds Inf-Net's scores to a run on 2D images with one label."""

    def needs_maps(self, truth: Segmentation) -> bool:
        """The protocol scores only images that are fully annotated."""
        return not truth.unknown and bool(truth.counted.all())

    def score(self, comparison: Comparison, score: CaseScore) -> None:
        if comparison.maps is not None and self.needs_maps(comparison.truth):
            score.inf_net = compare_map(comparison.truth.mask(1), comparison.maps[0] / WHITE)
