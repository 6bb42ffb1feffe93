"""Which of a case's files are its channels, its structures, or the parts of its mask."""

import random

import numpy as np
import pytest
from layout_samples import find_cleanly, listing, offered_settings, write_file, write_tree
from samples import write_nifti

from scanloom.data.layouts import content
from scanloom.data.layouts.find import find_cases
from scanloom.data.settings import DataSettings
from scanloom.errors import InputError

NUMBERS = "01", "02", "03"


@pytest.mark.parametrize(
    ("scans", "masks", "wanted"),
    [
        ("<patients|controls>/{}.nii", "masks/{}.nii", "patients/01.nii"),
        ("<raw|preprocessed>/a{}.nii", "masks/a{}.nii", "raw/a01.nii"),
        ("a{}/<ct|ct_resampled>.nii", "a{}/seg.nii", "a01/ct.nii"),
        ("a{}<|_norm>.nii", "a{}_seg.nii", "a01.nii"),
        ("a{}/<t1|t2|t1_brain|t2_brain>.nii", "a{}/seg.nii", "a01/t1.nii a01/t2.nii"),
        ("a{}/<ct|dose>.nii", "a{}/structures/<ptv|cord>.nii", "a01/ct.nii"),
        ("a{}/<baseline|followup>.nii", "a{}/seg.nii", "a01/baseline.nii"),
        ("a{}/<orig|pre>/<FLAIR|T1>.nii", "a{}/wmh.nii", "a01/pre/FLAIR.nii a01/pre/T1.nii"),
        (
            "sub-{}/<anat/sub-{}_T1w|anat/sub-{}_T2w|func/sub-{}_task-rest_bold>.nii",
            "derivatives/sub-{}/anat/sub-{}_dseg.nii",
            "sub-01/anat/sub-01_T1w.nii sub-01/anat/sub-01_T2w.nii",
        ),
    ],
)
def test_scans_that_may_not_be_channels_stop_with_settings_that_work(tmp_path, scans, masks, wanted):
    with pytest.raises(InputError, match="can be read in") as raised:
        find_cases(write_tree(tmp_path, scans, masks, NUMBERS), DataSettings())
    offered = []
    for settings in offered_settings(raised.value).values():
        data = find_cleanly(tmp_path, settings)
        assert data.labelled() == [True] * 3
        offered.append(" ".join(next(iter(listing(data).values()))[2].values()))
    assert wanted in offered


@pytest.mark.parametrize(
    ("scans", "channels"),
    [
        ("a{}/<t2|adc_resampled>.nii", ["adc_resampled", "t2"]),
        ("a{}/<t1_reg|t2_reg>.nii", ["t1", "t2"]),
        ("a{}/<first|second>.nii", ["first", "second"]),
        ("<arterial|venous>/a{}.nii", ["arterial", "venous"]),
    ],
)
def test_plain_channels_need_no_setting(tmp_path, scans, channels):
    data = find_cleanly(write_tree(tmp_path, scans, "masks/a{}.nii", NUMBERS))
    assert [list(source.images) for source in data.sources] == [channels] * 3


@pytest.mark.parametrize("picture", ["Scene.png", "2024-03-{}-Scene.png"])
def test_the_screenshot_that_slicer_saves_is_not_the_scan(tmp_path, picture):
    scans = "p01/3 Abdomen.nrrd; p02/201 Thorax nativ.nrrd; p03/CT body.nrrd"
    write_tree(tmp_path, scans, "")
    write_tree(tmp_path, f"p{{}}/{picture}", "p{}/Segmentation.seg.nrrd", NUMBERS)
    data = find_cases(tmp_path, DataSettings())
    assert [case[2]["image"] for case in listing(data).values()] == scans.split("; ")
    assert all(data.labelled())


def test_numbered_folders_that_each_person_has_are_not_patients(tmp_path):
    data = find_cleanly(write_tree(tmp_path, "{}/p<1|2>/ct.nii", "{}/p<1|2>/seg.nii", ("anna", "bob", "carl")))
    assert [source.patient for source in data.sources] == [""] * 6


def test_one_case_has_the_channels_that_many_would(tmp_path):
    data = find_cleanly(write_tree(tmp_path, "B_001/B_001_<t1|t2>.nii", "B_001/B_001_seg.nii"))
    assert (data.patterns.images, list(data.sources[0].images)) == (("{case}/{case}_{channel}.nii",), ["t1", "t2"])


@pytest.mark.parametrize("name", ["{:064x}", "ROI_{}"])
@pytest.mark.parametrize(("scan", "folder"), [("{0}/images/{0}.png", "{0}/masks"), ("images/{0}.png", "masks/{0}")])
def test_a_mask_for_each_object_adds_up_whatever_its_name(tmp_path, scan, folder, name):
    """The first layout is that of the 2018 Data Science Bowl."""
    generator = random.Random(0)
    expected = {}
    for _ in range(8):
        case = f"{generator.getrandbits(256):064x}"
        write_file(tmp_path, scan.format(case), is_mask=False)
        names = [name.format(generator.getrandbits(200)) for _ in range(generator.randint(1, 9))]
        masks = [write_file(tmp_path, f"{folder.format(case)}/{each}.png", is_mask=True) for each in names]
        expected[case] = sorted(masks)
    assert {source.name: source.labels for source in find_cleanly(tmp_path).sources} == expected


@pytest.mark.parametrize("name", ["s{}_<liver|spleen>", "<liver|spleen>_202401{}"])
def test_structures_with_the_case_or_a_date_in_their_names_do_not_add_up(tmp_path, name):
    data = find_cleanly(write_tree(tmp_path, "s{}/ct.nii", f"s{{}}/masks/{name}.nii", NUMBERS))
    assert [list(source.regions) for source in data.sources] == [["liver@", "spleen@"]] * 3


def test_of_a_large_scan_only_the_first_slices_are_read(tmp_path, monkeypatch):
    mask = np.zeros((256, 256, 24), np.uint8)
    mask[9:99, 9:99, 20:] = 1
    for case in "ab":
        write_nifti(tmp_path / case / "one.nii", np.random.default_rng(0).integers(0, 200, mask.shape, np.uint8))
        write_nifti(tmp_path / case / "other.nii", mask)
    read_whole = set()
    read_image = content.read_image
    monkeypatch.setattr(content, "read_image", lambda path: read_whole.add(path.name) or read_image(path))
    assert find_cleanly(tmp_path).patterns.masks == ("{case}/other.nii",)
    assert read_whole == {"other.nii"}
