"""A scanner's padding does not count in a z-score."""

import numpy as np
import pydicom
import pytest
from pydicom.uid import DigitalXRayImageStorageForPresentation
from samples import QUICK, write_2d_image, write_frames

import scanloom
from scanloom.data.phantoms import make_phantom
from scanloom.portable.transforms.normalisation import Normalise
from scanloom.portable.transforms.transform import ScanArray


def test_the_measured_pixels_are_normalised_alike_however_wide_the_padding_is():
    normalised = Normalise([None], [0])(ScanArray(np.float32([[[4, 8, 0, 0, 0]]]), None)).array
    np.testing.assert_array_equal(normalised, [[[-1, 1, -3, -3, -3]]])


@pytest.mark.slow
def test_a_model_of_padded_radiographs_leaves_the_padding_out(tmp_path, cli):
    for index in range(6):
        scan, mask = make_phantom((32, 32), np.random.default_rng(index))
        padded = np.pad(100 + np.uint16(scan), 4, constant_values=4095)
        tags = {"Modality": "DX", "PatientID": f"P{index}"}
        file = write_frames(
            tmp_path / f"data/images/p{index}.dcm", padded, DigitalXRayImageStorageForPresentation, **tags
        )
        dataset = pydicom.dcmread(file)
        dataset.add_new("PixelPaddingValue", "US", 4095)
        dataset.save_as(file)
        write_2d_image(tmp_path / f"data/labels/p{index}.png", np.pad(np.uint8(mask), 4))
    cli("run", tmp_path / "data", "--out", tmp_path / "run", "--name", "padded", *QUICK)
    transforms = scanloom.load_model(tmp_path / "run").transforms()
    assert [each.paddings for each in transforms if isinstance(each, Normalise)] == [(0,)]
