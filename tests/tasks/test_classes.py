"""Classification, from folders to the registry."""

import json
import re
from types import SimpleNamespace

import mlflow
import numpy as np
import pandas as pd
import pytest
import torch
from samples import read_array, rows_of, tiny_encoder, write_2d_dataset, write_2d_image, write_nifti, write_sheet
from sklearn import metrics as oracle

import scanloom
from scanloom.cli.main import main
from scanloom.data.labels import Label
from scanloom.data.layouts.find import find_cases
from scanloom.data.settings import DataSettings
from scanloom.errors import InputError
from scanloom.kubeflow.pages import describe_model, escape
from scanloom.metrics.classes import compare_classes
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.steps.preprocess import Prepared
from scanloom.pipeline.steps.report import Reported
from scanloom.registry.client import tracking_uri
from scanloom.tasks.classes.prediction import class_probabilities
from scanloom.tasks.classes.scores import ClassCase, summarise_classes

ILL, WELL = "=<b>ill", "well"


def draw_image(number, is_ill):
    """The ill have stripes in the top left quarter."""
    pixels = np.random.default_rng(number).normal(100, 10, (128, 128))
    pixels[8:56:4, 8:56] += 90 * is_ill
    return pixels.astype(np.uint8)


def manifest(run, step, kind):
    return kind.model_validate_json(next(run.glob(f"work/{step}-*/manifest.json")).read_bytes())


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    root = tmp_path_factory.mktemp("classes")
    for number in range(64):
        side, name = "test" if number < 16 else "train", WELL if number % 4 else ILL
        write_2d_image(root / f"data/{side}/{name}/secret{number}.png", draw_image(number, name == ILL))
    options = ["--preset", "chest-xray", "--name", "classes", *tiny_encoder(root), "--set", "plan.resize=128,128"]
    options += ["--set", "plan.batch=8", "--set", "training.encoder_rate=1", "--set", "plan.warped_share=0"]
    assert main(["run", str(root / "data"), "--out", str(root / "run"), "--steps", "80", *options]) == 0
    return SimpleNamespace(root=root, data=root / "data", run=root / "run", options=options)


def test_it_learns_and_predict_and_evaluate_repeat_its_scores(trained, cli, tmp_path):
    scores = json.loads((trained.run / "metrics.json").read_text())
    assert (scores["summary"]["accuracy"], scores["confusion"]) == (1, [[4, 0], [0, 12]])
    sheet = write_sheet(
        tmp_path / "cases.csv",
        [{"image": path, "class": path.parent.name} for path in sorted(trained.data.glob("test/*/*"))],
    )
    cli("predict", "models:/classes@champion", sheet, "--out", tmp_path / "out", "--saliency")
    rows = {row["case"]: row for row in rows_of(tmp_path / "out", "predictions.csv")}
    assert (rows["secret0"]["class"], rows["secret1"]["class"]) == (f"'{ILL}", WELL)
    again = json.loads(cli("evaluate", sheet, tmp_path / "out", "--json").out)
    assert again["confusion"] == scores["confusion"]
    assert again["summary"]["brier"] == pytest.approx(scores["summary"]["brier"], abs=1e-5)
    assert "Calibration error" in cli("evaluate", sheet, tmp_path / "out/predictions.csv").out
    red, _, blue = read_array(tmp_path / "out/saliency/secret0.png").astype(int).transpose(2, 0, 1)
    assert (red - blue)[:64, :64].mean() > 2 * (red - blue)[64:, 64:].mean()


def test_a_corrected_class_is_kept(trained, cli, tmp_path):
    command = "predict", trained.run, trained.data / f"test/{WELL}/secret1.png", "--out", tmp_path
    cli(*command)
    table = tmp_path / "predictions.csv"
    table.write_text(table.read_text("utf-8-sig").replace(f",{WELL},", ",other,"))
    assert "may be a correction" in cli(*command, status=2).err and rows_of(tmp_path, table.name)[0]["class"] == "other"
    cli(*command, "--overwrite")
    assert rows_of(tmp_path, table.name)[0]["class"] == WELL
    assert "cannot write seg" in cli(*command, "--format", "seg", status=2).err


def test_batches_are_balanced(trained):
    split, prepared = manifest(trained.run, "split", Split), manifest(trained.run, "preprocess", Prepared)
    sampler, random = prepared.sampler(Run.open(str(trained.run)), split.training()), np.random.default_rng(0)
    drawn = torch.cat([sampler.draw(random).targets.flatten(1).amax(1) for _ in range(50)])
    assert (drawn == 1).float().mean() == pytest.approx(0.5, abs=0.07)


def test_the_reports_and_the_kfp_ui_show_classes_as_text_and_share_no_diagnosis(trained):
    store = Run.open(str(trained.run)).store
    reported = store.load(Reported, next(trained.run.glob("work/report-*")).name)
    shown = describe_model(reported, store.load(Split, next(trained.run.glob("work/split-*")).name))
    own, shared = (trained.run / "report.html").read_text(), (trained.run / shown.report_file).read_text()
    for page in (re.sub('data:[^"]*', "", each) for each in (own, shared)):
        assert "Confusion matrix" in page and "ROC curves" in page and "<b>ill" not in page and "Dice" not in page
    assert "Saliency" in own and "secret0" in own
    assert "Saliency" not in shared and "by case" not in shared and "secret" not in shared
    assert shown.scores["accuracy"] == 1 and "<b>ill" not in shown.summary and "secret" not in shown.summary
    assert re.findall(r"Truly (.*): (\d+) called \1$", shown.summary, re.MULTILINE) == [
        (escape(label.name), count) for label, count in zip(reported.scores.labels, ("4", "12"), strict=True)
    ]
    assert all(
        len(label.roc.thresholds) >= 3 and np.isfinite(label.roc.thresholds).all() for label in reported.scores.labels
    )


def test_it_is_served_and_listed(trained, cli):
    file = trained.data / f"test/{ILL}/secret0.png"
    mlflow.set_tracking_uri(tracking_uri())
    request = pd.DataFrame([{"image": file.read_bytes(), "filename": "a.png"}])
    answer = mlflow.pyfunc.load_model("models:/classes@champion").predict(request).iloc[0]
    model = scanloom.load_model(trained.run)
    assert (answer["class"], json.loads(answer["probabilities"])) == (ILL, model.classify(file).by_name())
    shown = json.loads(cli("models", "show", "classes/1", "--json").out)
    assert (shown["accuracy"], shown["dice"], shown["scores"]["test/auc"]) == (1, None, 1)
    with pytest.raises(InputError, match="Call classify"):
        model.predict(file)


def test_the_gate_keeps_the_more_accurate_model(trained, cli, tmp_path):
    idle = "--steps", "1", "--set", "training.learning_rate=1e-9"
    said = cli("run", trained.data, "--out", tmp_path / "run", *trained.options, *idle).err
    assert "the champion is unchanged" in said and "Failed: the mean accuracy difference is -" in said


def test_a_study_compares_accuracy(trained, cli, tmp_path):
    design = "--folds", "2", "--steps", "40", "--vary", "training.learning_rate=1,1e-9", "--json"
    results = json.loads(cli("compare", trained.data, "--out", tmp_path, *trained.options, *design).out)
    learning, frozen = results["arms"]
    assert results["measure"] == "accuracy" and learning["iou"] is None and len(results["patients"]) == 48
    assert learning["score"]["mean"] > 0.9 > frozen["score"]["mean"] and set(frozen["by_patient"]) == {0, 1}
    assert float(rows_of(tmp_path, "summary.csv")[0]["accuracy"]) == learning["score"]["mean"]


def test_what_cannot_be_classified_is_refused(trained, cli, tmp_path):
    def refusal(data, *options):
        return cli("run", data, "--out", tmp_path / "run", "--overwrite", "--steps", "1", *options, status=2).err

    for number in range(8):
        write_nifti(tmp_path / f"cubes/{'ab'[number % 2]}/s{number}.nii", draw_image(number, 0).reshape(32, 32, 16))
    assert "only 2D images can be classified" in refusal(tmp_path / "cubes", "--set", "data.task=classes")
    assert "classes or patients" in refusal(tmp_path / "cubes")
    assert "cannot learn classes" in refusal(trained.data, "--name", "refused", "--preset", "lung-infection")
    assert "its labels are classes" in refusal(trained.data, "--name", "refused", "--preset", "liver")


def test_a_name_keeps_to_classes_or_to_masks(trained, cli, tmp_path):
    data = write_2d_dataset(tmp_path / "masks", [f"scan{number}" for number in range(6)])
    assert "has classes for labels" in cli("run", data, "--out", tmp_path / "run", "--name", "classes", status=2).err


def test_a_class_column_as_statistics_programs_save_it(tmp_path):
    rows = [{"image": write_2d_image(tmp_path / f"{n}.png", draw_image(n, 0))} for n in range(4)]
    write_sheet(
        tmp_path / "cases.csv",
        [row | {"class": cell} for row, cell in zip(rows, ["1", "1.0", "None", "NA"], strict=True)],
    )
    sources = find_cases(tmp_path, DataSettings()).sources
    assert [source.class_name for source in sources[:3]] == ["1", "1", "None"]
    assert "stands for a missing value" in sources[3].problems[0]


@pytest.mark.parametrize(
    "row, cause",
    [("b,0.5,0.5", "0 rows for a"), ("a,0.9,0.9", "add up to 1"), ("a,,1", "add up to 1"), ("a,nan,1", "add up to 1")],
)
def test_a_table_that_gives_no_probabilities_is_refused(cli, tmp_path, row, cause):
    write_2d_image(tmp_path / "a.png", draw_image(0, False))
    sheet = write_sheet(tmp_path / "cases.csv", [{"image": "a.png", "class": "ill"}])
    (tmp_path / "table.csv").write_text(f"case,probability_ill,probability_well\n{row}\n")
    assert cause in cli("evaluate", sheet, tmp_path / "table.csv", status=2).err


@pytest.mark.parametrize("seed", range(10))
def test_weighted_metrics_agree_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth, counts = np.arange(30) % 3, random.integers(1, 4, (30, 3))  # with many ties
    shares, weights = counts / counts.sum(axis=1, keepdims=True), random.integers(1, 4, (1, 30))
    ours = {name: values[0] for name, values in compare_classes(truth, shares, weights).items()}
    options, prediction = {"sample_weight": weights[0]}, shares.argmax(axis=1)
    assert ours["accuracy"] == pytest.approx(oracle.accuracy_score(truth, prediction, **options))
    assert ours["sensitivity"] == pytest.approx(oracle.recall_score(truth, prediction, average=None, **options))
    for each in range(3):
        assert ours["specificity"][each] == pytest.approx(
            oracle.recall_score(truth != each, prediction != each, **options)
        )
        assert ours["auc"][each] == pytest.approx(oracle.roc_auc_score(truth == each, shares[:, each], **options))


def test_calibration_and_a_class_that_the_test_cases_lack():
    labels = [Label(number=number, name=name, codes=[number]) for number, name in enumerate("abc", 1)]
    rows = [(0, [0.95, 0.05, 0]), (1, [0.95, 0.05, 0]), (1, [0.35, 0.65, 0]), (1, [0.35, 0.65, 0])]
    cases = [ClassCase(case=str(n), patient="one", truth=truth, probabilities=p) for n, (truth, p) in enumerate(rows)]
    scores = summarise_classes(cases, labels)
    assert scores.summary.calibration_error == pytest.approx((0.45 + 0.35) / 2)
    assert scores.summary.specificity == pytest.approx((2 / 3 + 1) / 2)
    assert (scores.labels[2].auc, scores.labels[2].roc, scores.summary.intervals["accuracy"]) == (None, None, None)


def test_with_no_evidence_the_probabilities_are_the_classes_shares():
    blank = torch.zeros(1, 1, 2, 4, 4)
    assert class_probabilities(blank, [0.1, 0.9])[0].tolist() == pytest.approx([0.1, 0.9])
