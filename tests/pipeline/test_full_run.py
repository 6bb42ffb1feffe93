"""One run with every step on, on oblique DICOM series, and all that follows from it."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import mlflow
import nibabel
import numpy as np
import pandas as pd
import pytest
from samples import oblique_affine, read_array, rows_of, write_2d_image, write_dicom, write_nifti

import scanloom
from scanloom.data.phantoms import make_phantom
from scanloom.registry.client import tracking_uri

SHAPE = (24, 20, 10)
SETTINGS = {"morphology.size": 3, "search.nodes": 2, "search.share": 0.05, "super_resolution.share": 0.05}


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    root = tmp_path_factory.mktemp("secret-ward")
    data = root / "data"
    for number in range(10):
        scan, label = make_phantom(SHAPE, np.random.default_rng(number))
        write_dicom(data / f"images/secret-case{number}", scan, oblique_affine(), patient=f"secret-id{number}")
        write_nifti(data / f"labels/secret-case{number}.nii.gz", label * 3, oblique_affine())
    (data / "dataset.json").write_text(json.dumps({"labels": {"<b>organ</b>": 3, "lesion": 6}}))
    before = {path: path.stat().st_mtime_ns for path in data.rglob("*")}
    settings = SETTINGS | {"plan.patch": [32, 32, 8]}
    result = scanloom.run(data, root / "run", name="full", preset="full", steps=160, settings=settings)
    assert {path: path.stat().st_mtime_ns for path in data.rglob("*")} == before
    return SimpleNamespace(data=data, run=root / "run", result=result, scan=data / "images/secret-case0")


@pytest.fixture
def packaged(full, tmp_path):
    mlflow.set_tracking_uri(tracking_uri())
    return Path(mlflow.artifacts.download_artifacts("models:/full@champion", dst_path=str(tmp_path / "packaged")))


def zipped(folder):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for file in folder.iterdir():
            archive.write(file, f"../{file.name}")
    return content.getvalue()


def test_the_whole_chain_travels_in_the_model_and_learns(full):
    spec = scanloom.load_model(full.run).spec
    assert (spec.super_resolution.scale, spec.morphology.operations) == (2, ("erosion", "closing"))
    assert spec.plan.spacing == pytest.approx((0.65, 0.4, 2))
    assert len(json.loads((full.run / "genotype.json").read_text())["up"]) == len(spec.architecture.genotype.up) == 2
    assert {path.suffix for path in (full.run / "model").iterdir()} == {".json", ".md", ".safetensors"}
    assert json.loads((full.run / "metrics.json").read_text())["labels"][0]["dice"] > 0.7


def test_masks_come_back_on_the_oblique_grid_and_score_as_the_run_did(full, cli, tmp_path):
    cli("predict", full.run, full.data, "--out", tmp_path)
    mask = nibabel.load(tmp_path / "secret-case0.nii.gz")
    assert mask.shape == SHAPE
    np.testing.assert_allclose(mask.affine, oblique_affine(), atol=1e-4)
    assert {0, 3} <= set(np.unique(mask.dataobj)) <= {0, 3, 6}
    again = json.loads(cli("evaluate", full.data, tmp_path, "--json").out)["cases"]
    assert all(case in again for case in json.loads((full.run / "metrics.json").read_text())["cases"])


def test_the_axis_order_of_a_file_does_not_change_its_mask(full, tmp_path):
    model, turn = scanloom.load_model(full.run), np.array([[2, -1], [0, 1], [1, -1]])
    scan = nibabel.Nifti1Image(make_phantom(SHAPE, np.random.default_rng(0))[0], oblique_affine())
    nibabel.save(scan.as_reoriented(turn), tmp_path / "turned.nii")
    expected = nibabel.orientations.apply_orientation(model.predict(full.scan).array[0], turn)
    np.testing.assert_array_equal(model.predict(tmp_path / "turned.nii").array[0], expected)


def test_pyfunc_gives_the_same_mask_as_predict(full, packaged, cli, tmp_path):
    cli("predict", "models:/full@champion", full.scan, "--out", tmp_path / "out")
    request = pd.DataFrame({"image": [zipped(full.scan)], "filename": ["scan.zip"]})
    answer = mlflow.pyfunc.load_model("models:/full@champion").predict(request)
    assert (answer["filename"][0], answer["version"][0]) == ("scan.nii.gz", "1")
    assert json.loads(answer["labels"][0]) == {"3": "<b>organ</b>", "6": "lesion"}
    np.testing.assert_allclose(json.loads(answer["geometry"][0])["affine"], oblique_affine(), atol=1e-4)
    assert answer["mask"][0] == (tmp_path / "out/secret-case0.nii.gz").read_bytes()


@pytest.mark.slow
def test_a_version_runs_on_its_own_code_and_pins_what_that_imports(full, packaged, tmp_path):
    (tmp_path / "scan.zip").write_bytes(zipped(full.scan))
    script = """
import sys, mlflow.pyfunc
sys.modules.update(dict.fromkeys(["kfp", "rich", "openpyxl", "boto3"]))
model = mlflow.pyfunc.load_model(sys.argv[1])
model.predict({"image": [open("scan.zip", "rb").read()], "filename": ["scan.zip"]})
print(sys.modules["scanloom"].__file__)
"""
    done = subprocess.run(
        [sys.executable, "-c", script, packaged], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert done.stdout.startswith(str(packaged / "code")), done.stderr
    assert "scanloom" not in (packaged / "requirements.txt").read_text()
    assert not [path for path in packaged.rglob("*") if path.suffix in (".pkl", ".pt", ".pth")]


def test_mlflow_holds_the_run_and_no_identity(full, state, cli):
    details = json.loads(cli("models", "show", "full", "--json").out)
    assert (details["version"], details["aliases"]) == (1, ["champion"])
    assert details["scores"]["test/dice"] == full.result.summary.dice
    assert details["settings"]["training.optimizer"] == "acqnh"
    assert details["settings"]["data_fingerprint"] == details["data_fingerprint"] != ""
    client = mlflow.MlflowClient(tracking_uri())
    assert len(client.get_metric_history(details["run_id"], "training/fold_0/loss")) == 50
    assert {file.path for file in client.list_artifacts(details["run_id"])} >= {"report.html", "metrics.json", "model"}
    for file in [state / "mlflow.db", *state.glob("artifacts/**/*"), *(full.run / "model").iterdir()]:
        assert file.is_dir() or b"secret-" not in file.read_bytes(), file


def test_the_owners_report_has_names_and_pixels_and_the_shared_one_neither(full):
    own, shared = (full.run / "report.html").read_text(), (full.run / full.result.shared_report_file).read_text()
    assert (own.count("data:image/png"), own.count("data:image/jpeg")) == (1, 3 * SHAPE[2]) and "secret-case" in own
    assert "data:image/png" not in shared and "data:image/jpeg" not in shared and "secret-" not in shared
    for page in own, shared:
        assert "The searched cells" in page and "SRGAN x2" in page and "ACQN-H" in page
        assert "&lt;b&gt;organ" in page and "<b>" not in page
        assert page.count(" src=") == page.count(' src="data:') and "href=" not in page


def test_predict_keeps_a_corrected_mask_and_goes_on_past_a_bad_scan(full, cli, tmp_path):
    shutil.copytree(full.scan, tmp_path / "in/good")
    write_2d_image(tmp_path / "in/flat.png", np.zeros((9, 9), np.uint8))
    assert "flat.png: it is 2D" in cli("predict", full.run, tmp_path / "in", "--out", tmp_path / "out", status=2).err
    command = "predict", full.run, tmp_path / "in/good", "--out", tmp_path / "out"
    assert read_array(tmp_path / "out/good.nii.gz").any()
    cli(*command)
    corrected = write_nifti(tmp_path / "out/good.nii.gz", np.zeros(SHAPE, np.uint8))
    assert "may hold corrections" in cli(*command, status=2).err
    assert not read_array(corrected).any()
    cli(*command, "--overwrite")
    assert read_array(corrected).any()


@pytest.mark.parametrize("kind", ["seg", "rtstruct"])
def test_dicom_results_score_as_the_masks_do_and_are_not_replaced_unasked(full, cli, tmp_path, kind):
    for _ in range(2):
        cli("predict", full.run, full.data, "--out", tmp_path, "--format", kind)
    again = json.loads(cli("evaluate", full.data, tmp_path, "--json").out)["cases"]
    assert all(case in again for case in json.loads((full.run / "metrics.json").read_text())["cases"])
    (tmp_path / "secret-case0.dcm").write_bytes(b"corrected")
    assert (
        "may hold corrections" in cli("predict", full.run, full.scan, "--out", tmp_path, "--format", kind, status=2).err
    )


def test_unlike_scans_are_flagged_and_volumes_gather_in_one_table(full, cli, tmp_path):
    scan = make_phantom(SHAPE, np.random.default_rng(99))[0].astype(int)
    write_dicom(tmp_path / "in/modality", scan, oblique_affine(), Modality="MR")
    write_dicom(tmp_path / "in/spacing", scan, oblique_affine((0.8, 1.3, 5)))
    write_dicom(tmp_path / "in/intensities", scan - 1000, oblique_affine())
    write_nifti(tmp_path / "in/two.nii", np.stack([scan, scan], axis=-1).astype(np.int16), oblique_affine())
    assert "2 channels" in cli("predict", full.run, tmp_path / "in", "--out", tmp_path / "out", status=2).err
    cli("predict", full.run, write_dicom(tmp_path / "=usual", scan, oblique_affine()), "--out", tmp_path / "out")
    usual, *flagged = rows_of(tmp_path / "out", "volumes.csv")[::2]
    assert len(flagged) == 3 and all(f"its {row['case']}" in row["warnings"] for row in flagged)
    voxels = (read_array(tmp_path / "out/=usual.nii.gz") == 3).sum()
    assert (usual["case"], usual["warnings"]) == ("'=usual", "")
    assert float(usual["millilitres"]) == pytest.approx(voxels * 0.8 * 1.3 * 2 / 1000, rel=1e-4)


def test_a_missing_damaged_or_newer_model_is_refused(full, cli, tmp_path):
    def refusal(model):
        return cli("predict", model, full.scan, "--out", tmp_path / "out", status=2).err

    assert "Did you mean 'full'" in refusal("models:/ful@champion")
    assert "Choose from: 1, champion" in refusal("models:/full@best")
    assert "holds no model" in refusal(tmp_path)
    copy = shutil.copytree(full.run / "model", tmp_path / "copy")
    os.truncate(copy / "fold-0.safetensors", 500)
    assert "damaged" in refusal(copy)
    (copy / "model.json").write_text('{"format": 99}')
    assert "format version 99" in refusal(copy)
