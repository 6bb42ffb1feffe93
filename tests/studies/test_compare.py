import json
import shutil
from types import SimpleNamespace

import mlflow
import numpy as np
import pytest
from samples import rows_of, write_2d_dataset

import scanloom
from scanloom.errors import InputError
from scanloom.pipeline import resumable_training
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.runner import Runner
from scanloom.registry.client import tracking_uri
from scanloom.studies.load_study import Request, load_study
from scanloom.studies.local import run_study
from scanloom.studies.results import gather, mean_curve
from scanloom.studies.training_runs import (
    Outcome,
    TrainingRun,
    list_training_runs,
    open_training_run,
    outcome_key,
    prepare_fold,
    train_and_score,
)
from scanloom.training import restoration

ODD, FIFTY = "=<b>50% $a_b$", list(range(50))
STUDY = f"""
settings: {{name: studied, steps: 60, folds: 2, super_resolution: {{method: edsr, share: 0.05, blocks: 1}}}}
vary:
  optimizer:
    "{ODD}": {{training.optimizer: sgd, training.learning_rate: 1e-9}}
    AdamW:
      training.optimizer: adamw
      tune: {{training.learning_rate: [1e30, 0.01]}}
"""


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    root = tmp_path_factory.mktemp("studied")
    data, out = write_2d_dataset(root / "data", [f"secret{letter}" for letter in "abcdefghijklmno"]), root / "out"
    (file := root / "study.yaml").write_text(STUDY)
    study = load_study(Request(str(file)))
    results, run = run_study(data, out, study), Run.open(str(out))
    split = Split.model_validate_json(next(out.glob("work/split-*/manifest.json")).read_bytes())
    return SimpleNamespace(data=data, out=out, file=file, study=study, results=results, run=run, split=split)


def test_each_patient_is_scored_by_a_model_that_never_saw_them_and_no_test_patient_is_used(studied):
    def patients(cases):
        return {case.patient for case in cases}

    scored = []
    for fit in list_training_runs(studied.study)[::3]:
        _, split = open_training_run(studied.run, studied.study, studied.split, fit)
        sides = [patients(cases) for cases in (split.training(), split.validation(), split.test, studied.split.test)]
        assert all(sides) and sum(map(len, sides)) == len(set.union(*sides)) == 15
        scored += sides[2]
    assert sorted(scored) == sorted(studied.results.patients) == sorted(patients(studied.split.fitting))


@pytest.mark.parametrize("marked", [0, 5])
def test_each_fold_draws_its_own_validation_patients(studied, marked):
    def case(number):
        side = "validation" if number < marked else None
        own = dict.fromkeys(("name", "patient"), f"p{number}") | {"held_out_in": number % 5, "side": side}
        return studied.split.fitting[0].model_copy(update=own)

    split = studied.split.model_copy(update={"fitting": list(map(case, range(50))), "findings": []})
    drawn = [case.patient for fold in range(5) for case in split.within_fold(fold, 0.1).validation()]
    assert len(drawn) == 20 and len(set(drawn)) > 12  # 17 are expected by chance, and 5 of one draw for all


def test_validation_picks_the_learning_rate_and_the_scores_are_those_of_its_runs(studied):
    frozen, tuned = studied.results.arms
    assert tuned.chosen == {"training.learning_rate=0.01": 2} and tuned.diverged == 0
    assert tuned.score.mean > frozen.score.mean + 0.2 and studied.results.comparisons[0].p_patients < 0.01
    folders = list(studied.out.glob("fits/1.1-*/*"))
    cases = [case for each in folders for case in json.loads((each / "metrics.json").read_text())["cases"]]
    assert tuned.score.mean == pytest.approx(
        np.mean([[label["dice"] for label in c["labels"].values()] for c in cases])
    )
    assert scanloom.load_model(folders[0]).predict(studied.data / "images/secreta.png").array.any()


def test_shared_steps_are_made_once_per_fold(studied):
    for step in "super-resolve", "plan", "preprocess":
        assert len(list(studied.out.glob(f"work/{step}-*"))) == 2


def test_a_run_that_diverged_scores_nothing_and_a_label_rightly_left_out_scores_one(studied):
    def outcome(fit):
        return studied.run.store.load(
            Outcome, outcome_key(*open_training_run(studied.run, studied.study, studied.split, fit))
        )

    outcomes = {fit: outcome(fit).finished for fit in list_training_runs(studied.study)}
    assert outcomes[TrainingRun(seed=0, fold=0, arm=1, candidate=0)] is None
    outcomes[TrainingRun(seed=0, fold=0, arm=0, candidate=0)] = None
    case = outcomes[TrainingRun(seed=0, fold=1, arm=1, candidate=1)].scores.cases[0]
    case.labels[2]["dice"] = None
    results = gather(studied.study.model_copy(update={"labels": [2]}), studied.split, outcomes, "")
    assert results.arms[1].by_patient[results.patients.index(case.patient)] == 1
    failed = [results.patients.index(case.patient) for case in studied.split.validation(0)]
    assert results.arms[0].diverged == 1 and not np.take(results.arms[0].by_patient, failed).any()


def test_titles_stay_text_in_every_export(studied):
    page, latex = ((studied.out / name).read_text() for name in ("report.html", "tables.tex"))
    assert "=&lt;b&gt;50%" in page and ODD not in page
    assert r"=\textless{}b\textgreater{}50\% \$a\_b\$ & " in latex
    assert rows_of(studied.out, "summary.csv")[0]["setting"] == f"'{ODD}"
    assert float(rows_of(studied.out, "comparisons.csv")[0]["difference"]) == studied.results.comparisons[0].mean


def test_the_same_command_trains_nothing_and_records_nothing_again(studied, cli, monkeypatch, state):
    monkeypatch.setattr(resumable_training, "fit", None)
    printed = cli("compare", studied.data, "--out", studied.out, "--study", studied.file, "--json").out
    assert json.loads(printed) == json.loads(studied.results.model_dump_json())
    client = mlflow.MlflowClient(tracking_uri())
    runs = client.search_runs([client.get_experiment_by_name("studied").experiment_id])
    (parent,) = [run for run in runs if "mlflow.parentRunId" not in run.data.tags]
    assert [run.data.tags.get("mlflow.parentRunId") for run in runs].count(parent.info.run_id) == len(runs) - 1 == 6
    assert sum("out_of_fold/dice" in run.data.metrics for run in runs) == 4
    files = list((state / "artifacts" / parent.info.run_id).rglob("*.*"))
    assert len(files) == 5 and not any(b"secret" in file.read_bytes() for file in files)


def test_neither_another_study_nor_a_run_replaces_it_unasked(studied, cli):
    other = "compare", studied.data, "--out", studied.out, "--study", studied.file, "--seeds", "0,1"
    for command in other, ("run", studied.data, "--out", studied.out):
        assert "holds another study" in cli(*command, status=2).err


def test_a_study_that_cannot_run_replaces_nothing(studied, cli, tmp_path):
    out = shutil.copytree(studied.out, tmp_path / "out")
    command = "compare", studied.data, "--out", out, "--study", studied.file, "--overwrite"
    assert "no label 9" in cli(*command, "--labels", 9, status=2).err
    assert "no such file" in cli(*command, "--set", f"super_resolution.weights={tmp_path}/w", status=2).err
    assert (out / "report.html").read_text() == (studied.out / "report.html").read_text() and (out / "fits").is_dir()


def test_the_command_line_outranks_the_file(tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY + "seeds: [1, 2]")
    (tmp_path / "config.yaml").write_text("minutes: 2\nsuper_resolution.blocks: 3")
    options = {"tune": ["training.order=3,4"], "config_file": tmp_path / "config.yaml", "settings": {"seed": 7}}
    study = load_study(Request(str(tmp_path / "study.yaml"), **options))
    assert (study.seeds, study.shared.steps, study.shared.super_resolution.blocks) == ([7], None, 3)
    assert [len(arm.candidates) for arm in study.arms] == [2, 4]
    (tmp_path / "config.yaml").write_text("search.nodes: 2")
    assert load_study(Request("oct-paper", config_file=tmp_path / "config.yaml")).shared.search.nodes == 2


def test_a_study_that_tunes_keeps_its_validation_patients_out_of_training():
    def last_fits(source="", **options):
        return {config.training.last_fit for config in load_study(Request(source, **options)).configs}

    vary, tune = ["training.order=2,3"], ["training.learning_rate=1,2"]
    assert last_fits("acqn-h-paper") == last_fits(vary=vary, tune=tune) == {0}
    assert last_fits(vary=vary) == {0.5}
    assert last_fits(vary=vary, tune=tune, settings={"training.last_fit": 0.2}) == {0.2}


def test_curves_with_different_points_are_averaged_at_the_same_fractions_of_their_runs():
    assert mean_curve([[(10, 1), (20, 2), (30, 3), (40, 4)], [(10, 4), (20, 8)]]) == [[15, 3], [30, 6]]
    assert mean_curve([]) == mean_curve([[], [(1, 1)]]) == []


def test_a_title_holds_no_path():
    vary, settings = ["super_resolution.weights=/a/secret/w,/b/secret/w"], {"super_resolution.method": "edsr"}
    titles = [arm.title for arm in load_study(Request(vary=vary, settings=settings)).arms]
    assert titles == [f"super_resolution.weights=file {number}" for number in (1, 2)]


def test_settings_that_make_the_same_steps_share_a_pod(studied):
    study = load_study(Request(vary=["super_resolution.scale=2,4"], seeds="0 1", settings={"steps": 5, "folds": 2}))
    run = studied.run.model_copy(update={"folder": str(studied.out.with_name("pods"))})
    runner = Runner(run)
    runner.keep("split", studied.split)
    groups = prepare_fold(runner, study, 0)
    assert [[(fit.seed, fit.arm) for fit in group] for group in groups] == [[(0, 0), (0, 1)], [(1, 0), (1, 1)]]


def test_the_papers_study_has_its_controls_and_compares_one_factor_at_a_time():
    study = load_study(Request("oct-paper", settings={"minutes": 1}))
    configs = [arm.candidates[""] for arm in study.arms]
    assert len({(c.search.enabled, c.super_resolution.method, c.morphology.operations) for c in configs}) == 12
    assert len(study.pairs()) == 24 and study.shared.folds == 5
    assert {(c.plan.width, c.plan.blocks) for c in configs} == {(32, 2)}


def test_the_optimizer_study_gives_each_optimizer_as_many_candidates():
    study = load_study(Request("acqn-h-paper"))
    tries = {arm.title: [config.training for config in arm.candidates.values()] for arm in study.arms}
    assert [each.order for each in tries["ACQN-H"]] == [2, 4, 6, 8, 10] and study.shared.folds == 5
    assert [len(set(settings)) for settings in tries.values()] == [5] * 5
    assert len({each.optimizer for settings in tries.values() for each in settings}) == 5


def test_super_resolution_that_diverges_costs_only_its_own_runs(studied, monkeypatch):
    monkeypatch.setattr(restoration, "PEAK_LEARNING_RATE", 1e30)
    settings = {"steps": 40, "folds": 2, "super_resolution.blocks": 1}
    study = load_study(Request(vary=["super_resolution.method=off,srgan"], settings=settings))
    run = studied.run.model_copy(update={"folder": str(studied.out.with_name("diverged"))})
    runner = Runner(run)
    runner.keep("split", studied.split)
    assert len(prepare_fold(runner, study, 0)) == 2
    for fold in 0, 1:  # as in a pod, and as on a laptop
        assert train_and_score(runner, study, TrainingRun(seed=0, fold=fold, arm=1, candidate=0)).finished is None


def test_lists_can_be_varied():
    study = load_study(Request(vary=["plan.patch=[32,32], [64,16]"]))
    assert [arm.candidates[""].plan.patch for arm in study.arms] == [(32, 32), (64, 16)]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "nothing to compare"),
        ("", {"vary": ["minutes=1,2"]}, "minutes is set for the whole study"),
        ("", {"vary": ["training.optimiser=sgd,adamw"]}, "Did you mean 'training.optimizer'"),
        ("", {"vary": ["training.order=2,3"], "tune": ["training.order=4,5"]}, "both varied and tuned"),
        ("", {"vary": ["training.order=2,3"], "settings": {"folds": 1}}, "2 or more folds"),
        ("", {"vary": ["training.order=2,3"], "seeds": "one"}, "seeds 0 cannot be 'one'"),
        ("", {"vary": ["epochs=1,2"], "settings": {"preset": "oct-paper"}}, "epochs is set for the whole"),
        ("", {"vary": ["data.test_share=0.1,0.2"]}, "test_share is set for the whole"),
        ("", {"vary": ["training.order=2,3"], "settings": {"training.order": 4}}, "order is set for the whole"),
        ("", {"vary": ["tune=1,2"]}, "tune is not a setting"),
        ("varry: {training.order: [2, 3]}", {}, "varry cannot be"),
        ("vary: {a: {x: {search.nodes: 2}, y: }, search.nodes: [1, 2]}", {}, "two factors set search.nodes"),
        ("vary: {" + ", ".join(f"k{n}: [1, 2]" for n in range(40)) + "}", {}, "over 10,000 training runs"),
        (
            f"vary: {{a: {{x: {{tune: {{k: {FIFTY}}}}}, y: }}, b: {{x: {{tune: {{l: {FIFTY}}}}}}}}}",
            {},
            "over 10,000 training runs",
        ),
    ],
)
def test_a_bad_study_is_refused(tmp_path, text, options, cause):
    (tmp_path / "study.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_study(Request(str(tmp_path / "study.yaml"), **options))
