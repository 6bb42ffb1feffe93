"""A split that is given as folders."""

import pytest
from layout_samples import find_cleanly, write_tree

from scanloom.data.layouts.find import find_cases
from scanloom.data.settings import DataSettings

NUMBERS = "01", "02", "03"


def splits_by_letter(data):
    """The split of the files `a01`, `b01` and so on."""
    return {(source.first_image.name[0], source.side) for source in data.sources}


@pytest.mark.parametrize(
    ("scans", "masks", "splits"),
    [
        ("<trainset/a|testset/b>{}.png", "<trainset/a|testset/b>{}_gt.png", ("train", "test")),
        ("<TRAINDATA/a|holdout/b>{}.png", "<TRAINDATA/a|holdout/b>{}_gt.png", ("train", "test")),
        ("<train/a|eval/b>{}.png", "<train/a|eval/b>{}_gt.png", (None, "validation")),
        ("<x|y>/<Training90/a|Test50/b>{}.png", "<x|y>/<Training90/a|Test50/b>{}_gt.png", ("train", "test")),
        ("<train1/P1{}/a|test2/P2{}/b>.png", "<train1/P1{}|test2/P2{}>/gt.png", ("train", "test")),
        ("images/a{}.png; test/images/b{}.png", "labels/a{}.png; test/labels/b{}.png", ("train", "test")),
        ("images/a{}.png; images_val/b{}.png", "masks/a{}.png; masks_val/b{}.png", (None, "validation")),
        ("test_study/<a|b>{}.png", "test_study/<a|b>{}_gt.png", (None, None)),
    ],
)
def test_the_users_split_is_kept(tmp_path, scans, masks, splits):
    data = find_cleanly(write_tree(tmp_path, scans, masks, NUMBERS))
    assert splits_by_letter(data) == set(zip("ab", splits, strict=True))
    assert all(data.labelled())


def test_a_folder_beside_the_splits_is_not_trained_on_in_silence(tmp_path):
    folders = "<train/a|test/b|external/c>"
    data = find_cases(write_tree(tmp_path, folders + "{}.png", folders + "{}_gt.png", NUMBERS), DataSettings())
    (finding,) = data.passed_over
    assert (finding.severity, finding.cases) == ("warning", [f"external_c{number}" for number in NUMBERS])


@pytest.mark.parametrize("path", ["{split}_set/{name}", "xray/data/{split}/{name}", "{name}/{split}"])
def test_classes_keep_their_split(tmp_path, path):
    for name in "ill", "well":
        for split, letter in ("training", "a"), ("test", "b"):
            write_tree(tmp_path, f"{path.format(split=split, name=name)}/{letter}{{}}.png", "", NUMBERS)
    data = find_cleanly(tmp_path)
    assert splits_by_letter(data) == {("a", "train"), ("b", "test")}
    assert all(source.class_name in source.first_image.parts for source in data.sources)
    assert {source.class_name for source in data.sources} == {"ill", "well"}


@pytest.mark.parametrize("scans", ["<train|test>/{}.png", "images/<train|test>/{}.png", "<train|test>/{}/photo.png"])
def test_a_training_mask_is_not_given_to_the_test_scan_of_the_same_number(tmp_path, scans):
    data = find_cleanly(write_tree(tmp_path, scans, "masks/{}.png", NUMBERS))
    assert [source.first_image.parts.count("train") for source in data.sources] == [1, 1, 1]
    assert data.passed_over[0].kind == "unlabelled split"


@pytest.mark.parametrize("folder", ["images", "task/images"])
def test_a_test_set_stays_one_if_the_training_masks_are_missing(tmp_path, folder):
    write_tree(tmp_path, folder + "<Tr/a|Ts/b>{}.nii", folder.replace("images", "labels") + "Ts/b{}.nii", NUMBERS)
    assert ("b", "test") in splits_by_letter(find_cases(tmp_path, DataSettings()))
