"""What earlier releases stored must open in this one. stored/write.py adds the samples of a release."""

import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import mlflow
import pytest
import SimpleITK
from pydantic import TypeAdapter
from samples import read_array

import scanloom
from scanloom.config.loading import load_config
from scanloom.data.splitting.ledger import ledger_uri, read_ledger
from scanloom.migrations.formats import GENOTYPE_FORMAT, LEDGER_FORMAT, MODEL_FORMAT, RUN_FORMAT
from scanloom.networks.genotype import Genotype
from scanloom.pipeline.run_folder import Run
from scanloom.registry.client import artifact_location, connect
from scanloom.registry.packaging import package_model

STORED = Path(__file__).parent / "stored"
RUNS = sorted(path.parent.relative_to(STORED).as_posix() for path in STORED.glob("*/*/ledger.json"))


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    """Copies a stored run, with its ledger in a store of the test's own."""

    def call(folder):
        root = shutil.copytree(STORED / folder, tmp_path / "stored")
        for file in root / "ledger.json", root / "run/run.json":
            file.write_text(file.read_text().replace("/ROOT", str(root)))
        name = json.loads((root / "run/run.json").read_text())["name"]
        monkeypatch.setenv("SCANLOOM_STORE", str(tmp_path))
        (tmp_path / "ledgers").mkdir()
        shutil.copyfile(root / "ledger.json", ledger_uri(name))
        return SimpleNamespace(root=root, run=root / "run", name=name, scan=min(root.glob("data/images/*")))

    return call


def holds(opened, stored):
    """Whether all that was stored is there. A later release may have added to it."""
    if isinstance(stored, dict):
        return all(key == "format" or (key in opened and holds(opened[key], part)) for key, part in stored.items())
    if isinstance(stored, list):
        return len(opened) == len(stored) and all(map(holds, opened, stored, strict=True))
    return opened == stored


def register_as_stored(stored):
    tags = json.loads((stored.root / "registry.json").read_text())
    with connect() as client:
        run = client.create_run(client.create_experiment(stored.name, artifact_location())).info
        client.log_artifacts(run.run_id, str(stored.run / "model"), "model/artifacts/model")
        client.create_registered_model(stored.name, tags["model"])
        client.create_model_version(stored.name, f"{run.artifact_uri}/model", run.run_id, tags["version"])
        client.set_registered_model_alias(stored.name, "champion", "1")


@pytest.mark.parametrize("folder", RUNS)
def test_each_file_opens_whole_and_the_model_gives_its_mask(unpack, folder):
    stored = unpack(folder)
    model, run = scanloom.load_model(stored.run), Run.open(str(stored.run))
    opened = {"run/model/model.json": model.spec, "run/run.json": run, "ledger.json": read_ledger(stored.name)}
    for file, value in opened.items():
        written = json.loads((stored.root / file).read_text())
        # These two became `scans` and `ids`. tests/migrations/test_ledger_format.py compares them.
        kept = {key: part for key, part in written.items() if key not in ("owners", "is_test_image")}
        assert holds(value.model_dump(mode="json"), kept), file
    assert load_config(stored.run / "config.yaml") == run.written and "Known failures" in model.card
    if (file := stored.run / "genotype.json").exists():
        assert TypeAdapter(Genotype).validate_json(file.read_bytes()) == model.spec.architecture.genotype
    expected = read_array(stored.root / "masks" / stored.scan.name)
    assert expected.any() and (model.predict(stored.scan).array[0] != expected).sum() <= 1  # CPUs round differently


@pytest.mark.parametrize("folder", RUNS)
def test_a_stored_champion_is_retrained_from_with_its_split(unpack, folder, cli, tmp_path, monkeypatch):
    stored = unpack(folder)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))  # each release has the same names
    register_as_stored(stored)
    shown = json.loads(cli("models", "show", stored.name, "--json").out)
    before = json.loads((stored.run / "metrics.json").read_text())
    assert (shown["dice"], shown["gate"]["promote"], len(shown["history"])) == (before["summary"]["dice"], True, 1)
    options = "--config", stored.run / "config.yaml", "--steps", "2", "--set", "warm_start=true", "--overwrite"
    said = cli("run", stored.root / "data", "--out", stored.run, *options).err
    assert "Starting from version 1" in said and "Registered as version 2" in said
    after = json.loads((stored.run / "metrics.json").read_text())
    assert [case["case"] for case in after["cases"]] == [case["case"] for case in before["cases"]]


@pytest.mark.parametrize(
    ("file", "within", "named"),
    [
        ("stored/run/model/model.json", (), "run/model"),
        ("stored/run/model/model.json", ("architecture", "genotype"), "run/model: its genotype"),
        ("stored/run/run.json", (), "stored/run"),
        ("ledgers/stored-pictures.json", (), "stored-pictures.json"),
    ],
)
def test_a_newer_format_is_refused_by_name_and_left_as_it_is(unpack, cli, tmp_path, file, within, named):
    stored = unpack("0.1/pictures")
    tree = part = json.loads((tmp_path / file).read_text())
    for key in within:
        part = part[key]
    part["format"] = 99
    (tmp_path / file).write_text(newer := json.dumps(tree))
    command = "run", stored.root / "data", "--name", stored.name
    if "model.json" in file:
        command = "predict", stored.run, stored.scan
    said = cli(*command, "--out", stored.run if file.endswith("run.json") else tmp_path / "out", status=2).err
    assert f"{named} has format version 99" in said and "upgrade scanloom" in said
    assert (tmp_path / file).read_text() == newer


@pytest.mark.parametrize(
    ("stored_format", "file", "within", "field"),
    [
        (MODEL_FORMAT, "stored/run/model/model.json", (), "labels"),
        (GENOTYPE_FORMAT, "stored/run/model/model.json", ("architecture", "genotype"), "down"),
        (RUN_FORMAT, "stored/run/run.json", (), "name"),
        (LEDGER_FORMAT, "ledgers/stored-pictures.json", (), "secret"),
    ],
)
def test_each_reader_applies_migrations(unpack, monkeypatch, tmp_path, stored_format, file, within, field):
    """A made-up earlier format has another name for one field."""

    def open_all():
        return scanloom.load_model(stored.run).spec, Run.open(str(stored.run)), read_ledger(stored.name)

    def rename_field(earlier):
        earlier[field] = earlier.pop("earlier_name")
        return earlier

    stored = unpack("0.1/pictures")
    expected = open_all()
    tree = part = json.loads((tmp_path / file).read_text())
    for key in within:
        part = part[key]
    part["format"] -= 1
    part["earlier_name"] = part.pop(field)
    (tmp_path / file).write_text(text := json.dumps(tree))
    monkeypatch.setitem(stored_format.migrations, part["format"], rename_field)
    assert open_all() == expected
    assert (tmp_path / file).read_text() == text


@pytest.mark.parametrize("script", sorted(Path(__file__).parent.glob("migrations/script-*.txt")), ids=lambda p: p.stem)
def test_a_stored_script_loads_through_mlflow_where_scanloom_is_imported(unpack, tmp_path, monkeypatch, script):
    stored = unpack("0.1/volumes")
    model = scanloom.load_model(stored.run)
    monkeypatch.setattr("sys.path", list(sys.path))  # MLflow adds the version's code to it
    package_model(stored.run / "model", model.spec, tmp_path / "version")
    request = {"image": [stored.scan.read_bytes()], "filename": [stored.scan.name]}
    expected = mlflow.pyfunc.load_model(tmp_path / "version").predict(request)
    shutil.copyfile(script, tmp_path / "version/pyfunc.py")
    for _ in range(2):  # each load makes the placeholder modules again
        assert mlflow.pyfunc.load_model(tmp_path / "version").predict(request).equals(expected)


@pytest.mark.slow
def test_a_champion_that_reads_the_scans_differently_is_neither_continued_nor_compared(
    unpack, cli, tmp_path, monkeypatch
):
    stored = unpack("0.1/volumes")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    register_as_stored(stored)
    for file in stored.root.glob("data/images/*"):  # the same scans, in a unit that release 0.1 did not know
        scan = SimpleITK.ReadImage(file)
        scan.SetSpacing([1000 * step for step in scan.GetSpacing()])
        scan.SetOrigin([1000 * place for place in scan.GetOrigin()])
        SimpleITK.WriteImage(scan, nrrd := file.with_name(file.name.replace(".nii.gz", ".nrrd")))
        nrrd.write_bytes(nrrd.read_bytes().replace(b"\nkinds:", '\nspace units: "µm" "µm" "µm"\nkinds:'.encode(), 1))
        file.unlink()
    options = "--config", stored.run / "config.yaml", "--steps", "2", "--set", "warm_start=true"
    said = " ".join(cli("run", stored.root / "data", "--out", tmp_path / "new", *options).err.split())
    assert "Starting afresh: the champion reads these scans as release 0.1 did" in said
    assert "in real units, so promotion is left to a person" in said
    assert scanloom.load_model(tmp_path / "new").spec.real_units
