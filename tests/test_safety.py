"""No file runs code or leads out of a folder, names stay text, secrets stay secret, and nothing calls out."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from loopback import free_port
from markdown_it import MarkdownIt
from samples import QUICK, read_array, rows_of, write_2d_dataset, write_2d_image, write_sheet

import scanloom
from scanloom.errors import InputError, displayed
from scanloom.pipeline.checkpoints import CheckpointFiles
from scanloom.storage.root import open_root
from scanloom.storage.store import Store

LABELS = ["../../up", "/root", '=1+1 | <img src=x onerror="window.ran=1"> [a](b) *c* \x1b[2J', "PTV@70"]


class Touches:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture
def trap(tmp_path):
    pickle.loads(pickle.dumps(made := Touches(tmp_path / "ran")))
    made.path.unlink()
    yield made
    assert not made.path.exists()


def test_a_checkpoint_runs_no_code(trap, tmp_path):
    place = open_root(tmp_path)
    CheckpointFiles(Store(place, place), "fit").save({"history": {"steps": 1}, "parts": trap})
    assert CheckpointFiles(Store(place, place), "fit").load() is None


def test_pretrained_weights_and_settings_run_no_code(trap, cli, tmp_path):
    command = "run", write_2d_dataset(tmp_path / "trapped", "abcde"), "--out", tmp_path / "run", *QUICK
    torch.save({"conv1.weight": trap}, file := tmp_path / "weights.pth")
    options = "--set", "network.encoder=test_resnet", "--set", f"network.weights={file}"
    assert "cannot be loaded" in cli(*command, *options, status=2).err
    (file := tmp_path / "config.yaml").write_text(f"seed: !!python/object/apply:os.mkdir [{trap.path}]")
    assert "Setting seed cannot be" in cli(*command, "--config", file, status=2).err


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """A run whose labels, sites and cases have awkward names."""
    root = tmp_path_factory.mktemp("odd")
    data, rows = write_2d_dataset(root / "deep/er/data", map(str, range(8))), []
    for number in range(8):
        labels = read_array(data / f"labels/{number}.png").copy()
        labels[:2, :2], labels[-2:, -2:] = 3, 4
        write_2d_image(data / f"labels/{number}.png", labels)
        files = {"image": f"images/{number}.png", "label": f"labels/{number}.png"}
        rows.append(
            files | {"case": f"=it's <b>{number}", "site": "<i>North | 1", "split": ("train", "test")[number % 2]}
        )
    (data / "dataset.json").write_text(json.dumps({"labels": dict(enumerate(LABELS, 1))}))
    write_sheet(data / "cases.csv", rows)
    scanloom.run(data, root / "run", name="odd", steps=4, settings={"data.task": "regions"})
    return root


def test_no_name_leads_out_of_the_output_or_becomes_a_formula(odd, cli):
    data, out, before = odd / "deep/er/data", odd / "deep/er/out", set(odd.rglob("*"))
    cli("predict", odd / "run", data, "--out", out)
    assert all(path.is_relative_to(out) for path in set(odd.rglob("*")) - before)
    assert len([path for path in out.iterdir() if path.is_dir()]) == len(LABELS)
    assert not [cell for row in rows_of(out, "volumes.csv") for cell in row.values() if cell.startswith("=")]
    printed = cli("evaluate", data, out, "--set", "data.task=regions")
    assert "\\x1b[2J" in printed.out and "\x1b" not in printed.out + printed.err
    scores = json.loads(cli("evaluate", data, out, "--set", "data.task=regions", "--json").out)
    assert [label["name"] for label in scores["labels"]] == LABELS


def test_names_stay_text_in_the_card_and_the_report(odd):
    card = MarkdownIt("commonmark").enable("table").render(scanloom.load_model(odd / "run").card)
    assert card.count("<th>") == 4 + 3 + len(LABELS) and "<td>&lt;i&gt;North | 1</td>" in card
    assert "it's" not in card, "no case is named"
    for page in card, (odd / "run/report.html").read_text():
        assert "[a](b) *c*" in page and not any(tag in page for tag in ("<img src=x", "<i>", "<b>", "<a "))


def test_a_model_cannot_name_a_file_outside_the_output(odd, cli, tmp_path):
    model = scanloom.load_model(odd / "run")
    model.spec.labels[0].name = ""
    model.save(tmp_path / "model")
    scan = odd / "deep/er/data/images/0.png"
    assert "would lead out of" in cli("predict", tmp_path / "model", scan, "--out", tmp_path / "out", status=2).err


@pytest.mark.parametrize("name", ["../a", "a/../../b", "/a"])
def test_a_place_keeps_to_its_folder(tmp_path, name):
    for place in open_root(tmp_path), open_root("s3://bucket/prefix"):
        with pytest.raises(InputError, match="would lead out of"):
            place.local(name)


def test_a_quote_in_a_models_name_reaches_no_filter(odd, cli):
    assert "There is no model named" in cli("models", "show", "x' OR name LIKE '%", status=2).err


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("at https://me:p@ss/w@host:5000/api failed", "at https://host:5000/api failed"),
        ("s3://KEY:SEC/RET@bucket/a", "s3://bucket/a"),
        ("'https://host/a?X-Amz-Signature=1&b=2'.", "'https://host/a'."),
        ("http://host:5000/models/m@champion", "http://host:5000/models/m@champion"),
        ("s3://bucket/cup@first/a.png", "s3://bucket/cup@first/a.png"),
        ("a\x1b[2J\udcff\nb", "a\\x1b[2J\\udcff\nb"),
    ],
)
def test_messages_hold_no_credentials_or_control_characters(text, shown):
    assert displayed(text) == shown


def test_no_secret_is_printed_or_stored(cli, state, tmp_path, monkeypatch):
    secret, closed = "hunter" + "2secret", f"127.0.0.1:{free_port()}"
    for name in "AWS_SECRET_ACCESS_KEY", "MLFLOW_TRACKING_PASSWORD", "SCANLOOM_KFP_TOKEN", "HF_TOKEN":
        monkeypatch.setenv(name, secret)
    monkeypatch.setenv("SCANLOOM_WEBHOOK_URL", f"http://{closed}/{secret}")
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://me:{secret}@{closed}")
    said = [
        cli("run", write_2d_dataset(tmp_path / "quiet", "abcde"), "--out", tmp_path / "run", *QUICK),
        cli("convert", "s3://bucket/data", "--out", tmp_path / "out", status=1),
        cli("convert", f"s3://key:{secret}@bucket/data", "--out", tmp_path / "out", status=2),
        cli("kubeflow", "submit", f"s3://key:{secret}@bucket/data", "--name", "m", status=2),
    ]
    assert not any(secret in printed.out + printed.err for printed in said)
    files = [file for folder in (tmp_path, state) for file in folder.rglob("*") if file.is_file()]
    assert not [file for file in files if secret.encode() in file.read_bytes()]


@pytest.mark.slow
def test_a_run_and_an_export_open_no_connection(tmp_path):
    """With none of the tests' own switches. The hook ends the process before anything is sent."""
    script = """
import os, sys
def refuse(event, args):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print(event, args, file=sys.stderr, flush=True)
        os._exit(3)
sys.addaudithook(refuse)
from scanloom.cli.main import main
for command in "run data --out run --steps 4", "export models:/data/1 --out onnx":
    assert main(command.split()) == 0
from huggingface_hub.constants import HF_HUB_DISABLE_TELEMETRY
from mlflow.telemetry.utils import is_telemetry_disabled
assert HF_HUB_DISABLE_TELEMETRY and is_telemetry_disabled()
"""
    write_2d_dataset(tmp_path / "data", "abcde")
    env = {"HOME": str(tmp_path), "USER": "tester", "PATH": "/usr/bin:/bin", "OMP_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    assert all((tmp_path / "onnx" / name).exists() for name in ("model.onnx", "model_card.md"))
