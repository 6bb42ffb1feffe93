"""A model's life on the compiled DAG, MinIO, and an MLflow server with sign-in on PostgreSQL."""

import base64
import gzip
import io
import json
import subprocess
import zipfile
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import nibabel
import numpy as np
import pytest
from dags import all_text, run_dag
from loopback import answers, free_port, running
from samples import oblique_affine, write_dicom, write_nifti

import scanloom
from scanloom.data.phantoms import make_phantom
from scanloom.data.splitting.ledger import read_ledger

pytestmark = pytest.mark.servers

SHAPE = (16, 16, 8)
IDENTITY = b"zorblax"  # in every made-up name, id and path
SETTINGS = "data.settle_minutes=0 data.test_share=0.5 steps="


def export(folder, numbers):
    for number in numbers:
        scan, label = make_phantom(SHAPE, np.random.default_rng(number))
        series = folder / f"images/zorblax{number}"
        write_dicom(series, scan, oblique_affine(), patient=f"zorblax-id{number}", InstitutionName="Zorblax Clinic")
        write_nifti(folder / f"labels/zorblax{number}.nii.gz", label, oblique_affine())
    return folder


def invoke(url, **record):
    body = json.dumps({"dataframe_records": [record | {"image": base64.b64encode(record["image"]).decode()}]})
    with urlopen(Request(f"{url}/invocations", body.encode(), {"Content-Type": "application/json"})) as reply:
        return json.load(reply)["predictions"][0]


def test_the_story(bucket, mlflow_server, postgres, webhook, cli, tmp_path):
    (mlflow, artifacts), logs = mlflow_server, []

    def run(pipeline, **form):
        done = run_dag(tmp_path / "kfp", pipeline, model_name="organ", **form)
        problems = [bucket.read(key).decode() for key in bucket.names() if key.endswith("problems.txt")]
        assert done.returncode == 0, (problems, done.stdout[-3000:])
        logs.append(done.stdout)
        return done.stdout

    def train(steps):
        return run("train", data_uri=f"{bucket.uri}/data", search="off", other_settings=f"{SETTINGS}{steps}")

    def aliases():
        return [version["aliases"] for version in json.loads(cli("models", "list", "--json").out)]

    with pytest.raises(HTTPError, match="401"):
        urlopen(f"{mlflow.url}/api/2.0/mlflow/registered-models/search")

    bucket.upload(export(tmp_path / "first", range(12)), "data")
    assert "New scans to convert: 12" in train(150)
    assert aliases() == [["champion"]]

    assert "Training" not in train(150)
    assert "so this one ends here" in all_text(tmp_path / "kfp")
    assert aliases() == [["champion"]]

    sides = read_ledger("organ").is_test
    bucket.upload(export(tmp_path / "later", range(12, 22)), "data")
    assert "New scans to convert: 10" in train(2)
    assert sides.items() < read_ledger("organ").is_test.items()
    assert aliases() == [["champion"], ["challenger"]]
    assert [message["event"] for message in webhook] == ["promoted", "held_back"]
    assert "Passed: 11 test patients; gate.patients asks for 10." in webhook[1]["reasons"]

    cli("models", "promote", "organ")
    assert aliases() == [[], ["champion"]]
    cli("models", "rollback", "organ")
    assert aliases() == [["champion"], []]

    cli("clean", "organ")
    assert not [key for key in bucket.names("store/runs") if key.endswith(".pt")]
    run("predict", scans_uri=f"{bucket.uri}/data/images", masks_uri=f"{bucket.uri}/masks")
    cli("predict", "models:/organ/1", scan := tmp_path / "first/images/zorblax0", "--out", tmp_path / "masks")
    mask = (tmp_path / "masks/zorblax0.nii.gz").read_bytes()
    assert "masks/volumes.csv" in bucket.names("masks/")
    assert len(bucket.names("masks/zorblax")) == 22 and bucket.read("masks/zorblax0.nii.gz") == mask
    assert nibabel.Nifti1Image.from_bytes(gzip.decompress(mask)).get_fdata().any()

    with zipfile.ZipFile(series := io.BytesIO(), "w") as archive:
        for file in scan.iterdir():
            archive.write(file, file.name)
    served = f"http://127.0.0.1:{(port := free_port())}"
    command = [
        "mlflow",
        "models",
        "serve",
        "-m",
        "models:/organ@champion",
        "--env-manager",
        "local",
        "-h",
        "127.0.0.1",
        "-p",
        port,
    ]
    with running(command, lambda: answers(f"{served}/ping"), cwd=tmp_path):
        answer = invoke(served, image=series.getvalue(), filename="scan.zip")
        assert (base64.b64decode(answer["mask"]), answer["version"]) == (mask, "1")
        assert json.loads(answer["warnings"]) == list(scanloom.load_model("models:/organ/1").predict(scan).notes)
        with pytest.raises(HTTPError, match="400") as refusal:
            invoke(served, image=b"no scan", filename="scan.nii.gz")
        assert b"cannot be read" in refusal.value.read()

    database = subprocess.run(["pg_dump", postgres.replace("+psycopg2", "")], capture_output=True, check=True).stdout
    assert b"organ" in database and any(key.endswith(".safetensors") for key in artifacts.names())
    shared = [
        database,
        *map(artifacts.read, artifacts.names()),
        all_text(tmp_path / "kfp").encode(),
        "".join(logs).encode(),
    ]
    assert not any(IDENTITY in content.lower() for content in [*shared, json.dumps(webhook).encode()])
    assert not any(f"{bucket.uri}/data".encode() in content for content in shared[:-1])
