"""Public data sets, rebuilt small with the names that they are published under."""

import pytest
from layout_samples import find_cleanly, listing, offered_settings, write_tree

from scanloom.data.layouts.find import find_cases
from scanloom.data.settings import DataSettings
from scanloom.data.splitting.patients import find_hidden_patients
from scanloom.errors import InputError

NUMBERS = "01", "02", "03"

# The scans, the masks, the number of cases, and what is found for the first case.
READ = {
    "BraTS 2020": (
        "BraTS2020_TrainingData/BraTS20_Training_0{}/BraTS20_Training_0{}_<t1|t1ce|t2|flair>.nii",
        "BraTS2020_TrainingData/BraTS20_Training_0{}/BraTS20_Training_0{}_seg.nii",
        3, ("BraTS20_Training_001", None, "", "flair t1 t1ce t2", "BraTS20_Training_001_seg.nii"),
    ),
    "BraTS 2023": (
        "BraTS-GLI-000{}-000/BraTS-GLI-000{}-000-<t1c|t1n|t2f|t2w>.nii.gz",
        "BraTS-GLI-000{}-000/BraTS-GLI-000{}-000-seg.nii.gz",
        3, ("BraTS-GLI-00001-000", None, "", "t1c t1n t2f t2w", "BraTS-GLI-00001-000-seg.nii.gz"),
    ),
    "KiTS19": (
        "data/case_000{}/imaging.nii.gz", "data/case_000{}/segmentation.nii.gz",
        3, ("case_00001", None, "", "image", "segmentation.nii.gz"),
    ),
    "ACDC": (
        "training/patient0{}/patient0{}_<4d|frame01|frame1{}>.nii.gz;"
        "testing/patient1{}/patient1{}_<4d|frame01|frame1{}>.nii.gz",
        "training/patient0{}/patient0{}_<frame01|frame1{}>_gt.nii.gz;"
        "testing/patient1{}/patient1{}_<frame01|frame1{}>_gt.nii.gz",
        12, ("patient001_frame01", "train", "patient001", "image", "patient001_frame01_gt.nii.gz"),
    ),
    "TotalSegmentator": (
        "s00{}/ct.nii.gz", "s00{}/segmentations/<aorta|rib_left_1|vertebrae_T1>.nii.gz",
        3, ("s0001", None, "", "image", "aorta rib_left_1 vertebrae_T1"),
    ),
    "ISIC 2018": (
        "ISIC2018_Task1-2_Training_Input/ISIC_00000{}.jpg; ISIC2018_Task1-2_Test_Input/ISIC_00120{}.jpg",
        "ISIC2018_Task1_Training_GroundTruth/ISIC_00000{}_segmentation.png;"
        "ISIC2018_Task1_Test_GroundTruth/ISIC_00120{}_segmentation.png",
        6, ("ISIC_0000001", "train", "", "image", "ISIC_0000001_segmentation.png"),
    ),
    "ISIC 2017": (
        "ISIC-2017_Training_Data/ISIC_00000{}<.jpg|_superpixels.png>",
        "ISIC-2017_Training_Part1_GroundTruth/ISIC_00000{}_segmentation.png",
        3, ("ISIC_0000001", None, "", "image", "ISIC_0000001_segmentation.png"),
    ),
    "Kvasir-SEG": (
        "Kvasir-SEG/images/cju0qkwl35piu{}93l0dewei2.jpg", "Kvasir-SEG/masks/cju0qkwl35piu{}93l0dewei2.jpg",
        3, ("cju0qkwl35piu0193l0dewei2", None, "", "image", "cju0qkwl35piu0193l0dewei2.jpg"),
    ),
    "BUSI": (
        "<benign|normal>/<> ({}).png", "<benign|normal>/<> ({})_mask.png; benign/benign (01)_mask_1.png",
        6, ("benign (01)", None, "", "image", "benign (01)_mask.png benign (01)_mask_1.png"),
    ),
    "CAMUS": (
        "database_nifti/patient00{}/patient00{}_<2CH|4CH>_<ED|ES|sequence>.nii.gz",
        "database_nifti/patient00{}/patient00{}_<2CH|4CH>_<ED|ES>_gt.nii.gz",
        12, ("patient0001_2CH_ED", None, "patient0001", "image", "patient0001_2CH_ED_gt.nii.gz"),
    ),
    "ISLES 2022 (BIDS)": (
        "sub-case{}/ses-0001/dwi/sub-case{}_ses-0001_<adc|dwi>.nii.gz;"
        "sub-case{}/ses-0001/anat/sub-case{}_ses-0001_FLAIR.nii.gz",
        "derivatives/sub-case{}/ses-0001/sub-case{}_ses-0001_msk.nii.gz",
        3, ("sub-case01_ses-0001", None, "sub-case01", "adc dwi flair", "sub-case01_ses-0001_msk.nii.gz"),
    ),
    "ISLES 2015": (
        "{}/VSD.Brain.XX.O.MR_<DWI.706|Flair.716|T1.726>{}/VSD.Brain.XX.O.MR_<>{}.nii",
        "{}/VSD.Brain.XX.O.OT.796{}/VSD.Brain.XX.O.OT.796{}.nii",
        3, ("01", None, "", "dwi flair t1", "VSD.Brain.XX.O.OT.79601.nii"),
    ),
    "spine-generic (BIDS)": (
        "sub-amu{}/anat/sub-amu{}_T2w.nii.gz", "derivatives/labels/sub-amu{}/anat/sub-amu{}_T2w_label-SC_seg.nii.gz",
        3, ("sub-amu01_T2w", None, "sub-amu01", "image", "sub-amu01_T2w_label-SC_seg.nii.gz"),
    ),
    "PROMISE12": (
        "<training|test>_data/Case{}.mha", "<training|test>_data/Case{}_segmentation.mha",
        6, ("test_Case01", "test", "", "image", "Case01_segmentation.mha"),
    ),
    "BTCV": (
        "RawData/<Training/img/img00|Testing/img/img06>{}.nii.gz", "RawData/Training/label/label00{}.nii.gz",
        3, ("0001", None, "", "image", "label0001.nii.gz"),
    ),
    "AMOS": (
        "images<Tr/amos_00|Va/amos_01|Ts/amos_02>{}.nii.gz", "labels<Tr/amos_00|Va/amos_01>{}.nii.gz",
        6, ("amos_0001", None, "", "image", "amos_0001.nii.gz"),
    ),
    "Montgomery": (
        "CXR_png/MCUCXR_00{}_0.png", "ManualMask/<left|right>Mask/MCUCXR_00{}_0.png",
        3, ("MCUCXR_0001_0", None, "", "image", "left right"),
    ),
    "CHASE_DB1": (
        "Image_{}<L|R>.jpg", "Image_{}<L|R>_<1st|2nd>HO.png",
        6, ("Image_01L", None, "", "image", "foreground@1stHO foreground@2ndHO"),
    ),
    "CHAOS CT": (
        "CT/{}/DICOM_anon/", "CT/{}/Ground/liver_GT_00<0|1|2|3>.png",
        3, ("01", None, "", "image", "Ground"),
    ),
    "LGG segmentation": (
        "TCGA_CS_49{}_19960909/TCGA_CS_49{}_19960909_<1|11>.tif",
        "TCGA_CS_49{}_19960909/TCGA_CS_49{}_19960909_<1|11>_mask.tif",
        6, ("TCGA_CS_4901_19960909_1", None, "", "image", "TCGA_CS_4901_19960909_1_mask.tif"),
    ),
    "HECKTOR": (
        "imagesTr/CHUM-0{}__<CT|PT>.nii.gz", "labelsTr/CHUM-0{}.nii.gz",
        3, ("CHUM-001", None, "", "ct pt", "CHUM-001.nii.gz"),
    ),
    "IDRiD": (
        "1. Original Images/<a. Training Set/IDRiD_|b. Testing Set/IDRiD_5>{}.jpg",
        "2. All Groundtruths/a. Training Set/<3. Hard Exudates/IDRiD_{}_EX|5. Optic Disc/IDRiD_{}_OD>.tif;"
        "2. All Groundtruths/b. Testing Set/<3. Hard Exudates/IDRiD_5{}_EX|5. Optic Disc/IDRiD_5{}_OD>.tif",
        6, ("IDRiD_01", "train", "", "image", "EX OD"),
    ),
}  # fmt: skip


def summary(source):
    masks = [path.name for path in source.labels] + [region.removesuffix("@") for region in source.regions]
    return source.name, source.side, source.patient, " ".join(source.images), " ".join(masks)


@pytest.mark.parametrize("name", READ)
def test_it_is_read_as_it_is_published(tmp_path, name):
    scans, masks, cases, first = READ[name]
    data = find_cleanly(write_tree(tmp_path, scans, masks, NUMBERS))
    assert (len(data.sources), summary(data.sources[0])) == (cases, first), data.patterns
    assert all(source.has_mask for source in data.sources)


def test_drive_stops_because_its_mask_folder_holds_the_field_of_view(tmp_path):
    masks = "training/1st_manual/2{}_manual1.gif; training/mask/2{}_training_mask.gif; test/mask/{}_test_mask.gif"
    masks += "; test/1st_manual/{}_manual1.gif; test/2nd_manual/{}_manual2.gif"
    write_tree(tmp_path, "training/images/2{}_training.tif; test/images/{}_test.tif", masks, NUMBERS)
    with pytest.raises(InputError, match="can be read in") as raised:
        find_cases(tmp_path, DataSettings())
    readings = {meaning: find_cleanly(tmp_path, each) for meaning, each in offered_settings(raised.value).items()}
    assert "only {split}/mask/{case}_{split}_mask.gif is the mask" in readings
    vessels = listing(readings["only {split}/1st_manual/{case}_manual1.gif is the mask"])
    assert vessels["01"] == ("test", "", {"image": "test/images/01_test.tif"}, ["test/1st_manual/01_manual1.gif"], {})
    assert len(vessels) == len(find_cleanly(tmp_path, with_labels=False).sources) == 6


def test_kits23_stops_because_it_has_each_annotation_beside_the_consensus(tmp_path):
    instances = [
        f"case_000{{}}/instances/{each}_instance-1_annotation-{n}.nii.gz"
        for each in ("kidney", "tumor")
        for n in (1, 2)
    ]
    write_tree(
        tmp_path,
        "case_000{}/imaging.nii.gz",
        ";".join(["case_000{}/segmentation.nii.gz", *instances]),
        ("11", "12", "13"),
    )
    with pytest.raises(InputError, match="can be read in") as raised:
        find_cases(tmp_path, DataSettings())
    data = find_cleanly(tmp_path, offered_settings(raised.value)["only {case}/segmentation.nii.gz is the mask"])
    assert summary(data.sources[0]) == ("case_00011", None, "", "image", "segmentation.nii.gz")


@pytest.mark.parametrize("name", ["LGG segmentation", "CHASE_DB1"])
def test_paths_that_only_suggest_patients_are_still_asked_about(tmp_path, name):
    data = find_cleanly(write_tree(tmp_path, *READ[name][:2], NUMBERS))
    (finding,) = find_hidden_patients(data.root, data.sources, [""] * len(data.sources), are_slices=True)
    assert finding.severity == "error" and "data.patient_pattern" in finding.fix
