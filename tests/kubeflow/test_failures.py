"""What the KFP UI shows of a failure: its cause and its fix, and nobody's name."""

import os
import random
import re
import string

import numpy as np
import pytest
from dags import list_scans, start_run
from samples import write_2d_dataset, write_dicom, write_nifti, write_sheet

from scanloom.kubeflow import redaction, tasks
from scanloom.kubeflow.failures import PROBLEMS_FILE, TaskFailed, reporting_failure
from scanloom.kubeflow.form import Form
from scanloom.kubeflow.pages import escape
from scanloom.kubeflow.redaction import redact
from scanloom.storage.root import open_root

VOLUME = np.ones((4, 4, 4), np.uint8)


@pytest.fixture
def failure(tmp_path, monkeypatch):
    """Run the tasks up to the audit, and return what is shown and what the owner gets."""
    monkeypatch.setenv("SCANLOOM_STORE", str(tmp_path / "store"))

    def run(data, settings="none"):
        folder = start_run(data, Form("m", other_settings=settings))
        with pytest.raises(TaskFailed) as failed:
            list_scans(folder)
            tasks.audit(folder, os.devnull)
        return failed.value.cause, open_root(folder).read(PROBLEMS_FILE).decode()

    return run


@pytest.mark.parametrize("name", ["Mark White", "17", "Müller, Jörg (1961-03-04)", "wound"])
def test_a_bad_mask_is_named_by_a_pseudonym_that_the_owner_can_look_up(name, failure, tmp_path):
    for case in name, "b0", "c0":
        write_nifti(tmp_path / f"data/images/{case}.nii.gz", VOLUME)
        write_nifti(tmp_path / f"data/labels/{case}.nii.gz", VOLUME[:, :, :1].repeat(9, 2) if case == name else VOLUME)
    shown, private = failure(tmp_path / "data")
    (pseudonym,) = set(re.findall(r"case-[0-9a-f]{12}", shown))
    assert f"the mask of {pseudonym}: " in shown and private.splitlines()[0].partition(".nii.gz: ")[2] in shown
    assert f"In KFP, {name} is called {pseudonym}." in private
    words = re.findall(r"\w+", shown.replace(str(tmp_path), ""))
    assert set(words).isdisjoint(re.findall(r"\w+", name))


def test_names_that_the_run_does_not_know_are_hidden(failure, tmp_path):
    data = write_2d_dataset(tmp_path / "stray", "abc")
    (data / "labels/a.png").rename(data / "labels/Zorblax van Quux 19610304.png")
    rows = [{"image": "images/b.png", "label": "labels/b.png", "split": "Zorblax"}]
    write_sheet(data / "sheet.csv", rows)
    for patient in "Zorblax^Quux", "19610304":
        write_dicom(tmp_path / "mixed/images/a", VOLUME, np.eye(4), patient=patient, SeriesDescription=f"T1 {patient}")
    write_nifti(tmp_path / "mixed/labels/a.nii.gz", VOLUME)
    for source in data, data / "sheet.csv", tmp_path / "mixed":
        shown, private = failure(source)
        assert "Zorblax" in private and not re.search("Zorblax|Quux|19610304", shown)
        fixes = [line.rpartition(". ")[2] for line in private.splitlines() if "Zorblax" in line and ". " in line]
        assert fixes and all(fix in shown for fix in fixes)


def test_a_message_without_names_is_shown_whole(failure, tmp_path):
    shown, private = failure(write_2d_dataset(tmp_path / "few", ["first", "second"]).absolute())
    assert private.strip() in shown and PROBLEMS_FILE not in shown


def test_a_fault_of_our_own_shows_where_it_is_and_no_value(tmp_path):
    name = "zorblax".upper()
    with pytest.raises(TaskFailed) as failed, reporting_failure("audit", str(tmp_path)):
        {}[name]
    assert "KeyError" in str(failed.value) and "test_failures.py" in str(failed.value) and name not in str(failed.value)
    assert name in (tmp_path / PROBLEMS_FILE).read_text()


def test_no_made_up_identity_passes():
    templates = ["{} has no mask.", "s3://b/d/{}/1.dcm: bad", "it holds ({!r}).", r"C:\scans\{}", "d/{}", "{}: it is"]
    templates += ["x, {} are identical images", "Patient {} would change splits", "has another class for {}."]
    draw = random.Random(0)
    for _ in range(500):
        word = "".join(draw.choices(string.ascii_letters + "äéøñ", k=draw.randint(6, 10)))
        number = str(draw.randrange(10, 10 ** draw.randint(2, 9)))
        identity = draw.choice([word, f"{word}_{number}", f"{word} 1961 03 04", number, "1961-03-04"])
        message = draw.choice(templates).format(identity)
        shown = redact(message, pseudonyms={}, public=["s3://b/d"])
        assert not any(part in shown for part in identity.split()), message


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "2 has 7 series in row 2, as in cases: 2, 7.",
            "[hidden] has 7 series in row 2, as in cases: [hidden], [hidden].",
        ),
        ("s3://b/d/labels/17.nii: it is bad", "s3://b/d/labels/[hidden]: it is bad"),
        ("split: 'Mark' is no side. Use 'train'.", "split: '[hidden]' is no side. Use 'train'."),
        (
            'Read timeout on endpoint URL: "http://s3:9000/b/Jane%20Doe.nii"',
            'Read timeout on endpoint URL: "http://s3:9000"',
        ),
        ("Failed to upload /tmp/Jane Doe.nii to b/Jane Doe.nii", "Failed to upload /[hidden] to [hidden]"),
        ("[Errno 28] No space left on device", "[Errno 28] No space left on device"),
        ("it is 35 x 51 x 9 at 0.75 mm", "it is 35 x 51 x 9 at 0.75 mm"),
    ],
)
def test_what_stays_of_a_message(message, shown):
    assert redact(message, pseudonyms={"2": "case-aa", "7": "case-bb"}, public=["s3://b/d"]) == shown


def test_a_word_that_only_a_docstring_has_is_hidden():
    first_word = redaction.__doc__.split()[0]
    assert redact(f"{first_word}: it is bad", pseudonyms={}, public=[]) == "[hidden]: it is bad"


def test_a_labels_name_stays_text_in_markdown():
    assert escape("<b>x</b> [a](http://b)") == r"\<b\>x\</b\> \[a\](http\://b)"
