"""What calibration learns from the labels alone, and how often it reads them."""

from types import SimpleNamespace

import numpy as np

from scanloom.imaging.segmentation import Segmentation
from scanloom.tasks.cases import Cases
from scanloom.tasks.regions.task import RegionsTask
from scanloom.tasks.task import task_named

# The agreement of four raters on two regions. Region 1 is two components, and region 2 lies inside it.
TRUTH = Segmentation(np.uint8([[[100, 100, 75, 50, 0, 100, 100]], [[100, 0, 0, 0, 0, 0, 0]]]), are_regions=True)


def soft_cases(count):
    legend = SimpleNamespace(structures={"disc": SimpleNamespace(is_soft=True)})
    cases = [SimpleNamespace(index=index, legend=legend) for index in range(count)]
    return Cases(cases, labels=["disc", "cup"], slice_axis=None, read_scan=None, read_mask=None)


def recording_reader(reads):
    def read_truth(case):
        reads.append(case.index)
        return TRUTH

    return read_truth


def test_thresholds_and_enclosures_come_from_one_pass(monkeypatch):
    reads = []
    monkeypatch.setattr(RegionsTask, "read_truth", lambda self, cases, case: recording_reader(reads)(case))
    priors = task_named("regions").label_priors(soft_cases(5))
    assert priors.thresholds == (0.625, 0.5)
    assert priors.enclosures == [(2, 1)]
    assert reads == [0, 1, 2, 3, 4]
