"""Volumes far outside the training patients' range."""

from types import SimpleNamespace

import numpy as np
import pytest

from scanloom.data.training_range import Span, TrainingRange
from scanloom.imaging.segmentation import Segmentation
from scanloom.planning.scan import Scan
from scanloom.portable.postprocess import Postprocessing
from scanloom.tasks.calibration import Calibration
from scanloom.tasks.masks.mask_warnings import mask_warnings
from scanloom.tasks.masks.volume_range import volume_range

MILLILITRE = 1000
LIVERS = np.geomspace(1100, 2400, 20)
TUMOURS = [0, 0, 0, 0, *np.geomspace(5, 60, 16)]


def range_of(millilitres):
    return volume_range([(str(patient), MILLILITRE * each) for patient, each in enumerate(millilitres)])


def warnings(liver, tumour=0, *, slices=30, first_slice=2):
    """Voxels are millilitres, and a full slice of the liver has 100."""
    unused = Span.of([[0]])
    spec = SimpleNamespace(
        labels=[SimpleNamespace(name="liver"), SimpleNamespace(name="tumour")],
        plan=SimpleNamespace(resize=None),
        familiar=TrainingRange(
            modalities=[[]], spacing=None, darkest=unused, brightest=unused, extent=Span.of([[300, 300, 300]])
        ),
        postprocessing=Postprocessing(are_regions=False, usual_voxel_size=MILLILITRE),
        calibration=Calibration((), lesion_sizes=[1, 1], volume_ranges=[range_of(LIVERS), range_of(TUMOURS)]),
    )
    values = np.zeros((1, slices, 30, 30), np.uint8)
    values[0, first_slice:, 2:12, 2:12].flat[:liver] = 1
    values[0, :, 15:].flat[:tumour] = 2
    return mask_warnings(spec, Scan(values, (10, 10, 10)), Segmentation(values), [])


@pytest.mark.parametrize(("liver", "tumour"), [(1500, 0), (1500, 1), (900, 100), (2700, 20)])
def test_an_ordinary_organ_with_any_small_lesion_gets_no_warning(liver, tumour):
    assert warnings(liver, tumour) == []


def test_a_missed_liver_and_a_huge_tumour_are_named():
    assert warnings(90) == ["label liver measures 90 ml, far less than in any training scan (usually 1630 ml)"]
    assert "label liver measures 0 ml" in warnings(0, 10)[0]
    assert "label tumour measures 3000 ml, far more" in warnings(1500, 3000)[0]
    assert warnings(0) == ["nothing was marked"]


def test_a_short_field_of_view_excuses_only_an_organ_that_it_cuts_off():
    assert warnings(300, slices=8, first_slice=0) == []
    assert warnings(0, 10, slices=8) == []
    assert "far less" in warnings(90, slices=8)[0]


def test_a_few_patients_give_no_range_however_many_scans_they_have():
    assert volume_range([(str(scan % 4), 1000.0 + scan) for scan in range(40)]) is None
