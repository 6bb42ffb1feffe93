"""The docker SDK against a fake engine, whose containers are plain processes."""

import io
import json
import re
import struct
import subprocess
import sys
import tarfile
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest
from docker.client import DockerClient
from loopback import ROOT, serving
from samples import QUICK, write_2d_dataset

from scanloom.kubeflow.containers import _run_container, build_images

DIGEST = "sha256:" + "ab" * 32
BUILD = "kubeflow", "build", "registry.example/scanloom"


def stream_of(events):
    return "".join(json.dumps(event) + "\n" for event in events).encode()


class FakeEngine:
    def __init__(self):
        self.builds, self.build_arguments, self.containers, self.processes = {}, {}, [], {}
        # As from podman: a line comes in fragments, and the digest is only in a status.
        self.build = [{"stream": "Installed "}, {"stream": "93 packages"}, {"stream": "\n"}]
        self.push = [{"status": "The push refers to a repository"}, {"status": f"tag: digest: {DIGEST} size: 904"}]
        self.seconds_to_push = 0
        self.removed = set()

    def __call__(self, method, path, query, headers, body):
        match re.sub(r"^/v[\d.]+", "", path).split("/")[1:]:
            case ["version"]:
                return 200, {"ApiVersion": "1.44"}
            case ["info"]:
                return 200, {}
            case ["build"]:
                self.builds[query["target"]] = tarfile.TarFile(fileobj=io.BytesIO(body)).getnames()
                self.build_arguments[query["target"]] = json.loads(query.get("buildargs", "{}"))
                return 200, stream_of(self.build)
            case ["images", *_, "push"]:
                time.sleep(self.seconds_to_push)
                return 200, stream_of(self.push)
            case ["images", _, "json"]:
                return 200, {"Id": "1", "RepoTags": ["localhost/scanloom:0.1.0-cpu"], "RepoDigests": []}
            case ["containers", "create"]:
                self.containers.append(json.loads(body))
                return 201, {"Id": str(len(self.containers) - 1)}
            case ["containers", "json"]:
                (label,) = json.loads(query["filters"])["label"]
                key, value = label.split("=", 1)
                listed = self.kept() if query["all"] == "1" else self.running()
                return 200, [{"Id": each} for each in listed if self.containers[int(each)]["Labels"][key] == value]
            case ["containers", number, *_] if number in self.removed:
                return 404, {"message": "no such container"}
            case ["containers", number] if method == "DELETE":
                if number in self.running():
                    return 409, {"message": "the container is running"}
                self.removed.add(number)
                return 200, b""
            case ["containers", number, "stop"]:
                if number in self.running():
                    self.processes[number].terminate()
                    self.processes[number].wait()
                return 200, b""
            case ["containers", number, "json"]:
                return 200, {"Id": number, "Config": {"Tty": False}}
            case ["containers", number, "start"]:
                asked = self.containers[int(number)]
                env = dict(each.split("=", 1) for each in asked.get("Env") or []) | {
                    "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"
                }
                self.processes[number] = subprocess.Popen(asked["Cmd"], env=env, stderr=subprocess.PIPE)
                return 200, b""
            case ["containers", number, "logs"]:
                log = self.processes[number].stderr.read()
                if self.containers[int(number)]["HostConfig"].get("AutoRemove"):
                    self.removed.add(number)  # before anyone can ask for its status
                frames = log[:-1], log[-1:]  # a frame may end within a character
                return 200, b"".join(struct.pack(">BxxxL", 1, len(frame)) + frame for frame in frames if frame)
            case ["containers", number, "wait"]:
                return 200, {"StatusCode": self.processes[number].wait()}
        return 404, {"message": path}

    def kept(self):
        return [number for number in map(str, range(len(self.containers))) if number not in self.removed]

    def running(self):
        return [number for number, process in list(self.processes.items()) if process.poll() is None]


@pytest.fixture
def engine(monkeypatch, tmp_path):
    monkeypatch.setattr(BaseHTTPRequestHandler, "do_DELETE", lambda handler: handler.do_POST(), raising=False)
    with serving(fake := FakeEngine()) as url:
        monkeypatch.setenv("DOCKER_HOST", url.replace("http", "tcp"))
        monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
        (tmp_path / "config.json").write_text("{}")
        yield fake


def test_build_compiles_against_the_pushed_digest(engine, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert "Installed 93 packages\n" in cli(*BUILD, "--out", tmp_path).err
    assert not any(engine.build_arguments.values()), "the Dockerfile's pinned base image is the default"
    assert list(engine.builds) == ["cpu", "cuda", "mlflow"]
    sent = {name.split("/")[0] for name in engine.builds["cpu"]}
    assert sent == {".dockerignore", "LICENSE", "README.md", "docker", "pyproject.toml", "src", "uv.lock"}
    images = re.findall(r"image: (\S+)", (tmp_path / "pipelines/train.yaml").read_text())
    assert set(images) == {f"registry.example/scanloom@{DIGEST}"}


def test_a_failed_build_or_push_is_reported_and_nothing_is_compiled(engine, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    engine.push = [{"error": "denied"}]
    assert "denied" in cli(*BUILD, "--out", tmp_path, status=2).err
    engine.push = []
    assert "gave no digest" in cli(*BUILD, "--out", tmp_path, status=2).err
    engine.build = [{"stream": "Hash mismatch"}, {"error": "exit status 1\n"}]
    assert re.search("Hash mismatch.*exit status 1", cli(*BUILD, "--out", tmp_path, status=2).err, re.DOTALL)
    assert not (tmp_path / "pipelines").exists()


def test_build_passes_on_a_mirror_but_not_its_credentials(engine, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    refused = cli(*BUILD, "--out", tmp_path, "--index-url", "https://me:s3cret@mirror.example/simple", status=2).err
    assert "credentials" in refused and "s3cret" not in refused and not engine.builds

    mirror = {"BASE_IMAGE": "mirror.example/python:3.14", "INDEX_URL": "https://mirror.example/simple"}
    cli(*BUILD, "--out", tmp_path, "--base-image", mirror["BASE_IMAGE"], "--index-url", mirror["INDEX_URL"])
    assert list(engine.build_arguments.values()) == [mirror] * 3
    assert set(re.findall(r"^ARG (\w+)", (ROOT / "docker/Dockerfile").read_text(), re.MULTILINE)) == set(mirror)


def test_a_push_may_be_silent_for_longer_than_the_sdks_timeout(engine, monkeypatch):
    def hurried(timeout=60):
        return from_env(timeout=timeout and timeout / 600)

    from_env = DockerClient.from_env
    monkeypatch.setattr(DockerClient, "from_env", hurried)
    engine.seconds_to_push = 0.2
    assert build_images(ROOT, "registry.example/scanloom")["cpu"].endswith(DIGEST)


def test_a_container_gives_its_log_and_its_status_before_it_is_removed(engine, capsys):
    with closing(DockerClient.from_env()) as client:
        status = _run_container(client, "scanloom", ["sh", "-c", "printf 128³ >&2; exit 3"])
    assert (status, capsys.readouterr().out, engine.kept()) == (3, "128³", [])


@pytest.mark.servers
def test_the_docker_runner_runs_the_dag_with_the_data_read_only(engine, tmp_path):
    data = write_2d_dataset(tmp_path / "in-docker", "abcde")
    command = [sys.executable, "-m", "scanloom", "run", data, "--out", tmp_path / "run", "--runner", "docker", *QUICK]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-4000:]
    assert "version 1 of in-docker" in (tmp_path / "run/report.html").read_text()
    for container in engine.containers:
        mounts = {mount["Source"]: mount["ReadOnly"] for mount in container["HostConfig"]["Mounts"]}
        assert mounts[str(data)] and not mounts[str(tmp_path / "run")]
        assert container["HostConfig"]["Init"], "process 1 ignores a signal that it has no handler for"
    assert not engine.kept()


@pytest.mark.servers
def test_a_task_that_fails_in_its_container_fails_the_run_with_its_cause(engine, cli, tmp_path):
    data = write_2d_dataset(tmp_path / "one-bad-scan", "abcde")
    next((data / "images").iterdir()).write_bytes(b"not an image")
    failed = cli("run", data, "--out", tmp_path / "run", "--runner", "docker", *QUICK, status=2)
    assert (tmp_path / "run/.problems.txt").read_text().splitlines()[0] in failed.err
    assert not (tmp_path / "run/report.html").exists() and not engine.kept()


@pytest.mark.servers
def test_stopping_the_docker_runner_stops_its_fit_and_starts_no_other(engine, cli, tmp_path):
    data, options = (
        write_2d_dataset(tmp_path / "stopped", "abcde"),
        ("--steps", "99999", "--set", "plan.width=8", "--set", "search.enabled=false"),
    )
    command = [sys.executable, "-m", "scanloom", "run", data, "--out", tmp_path / "run", "--runner", "docker", *options]
    with subprocess.Popen(command) as run:
        while run.poll() is None and not list(tmp_path.glob("run/work/checkpoints/*-0.pt")):
            time.sleep(0.1)
        try:
            assert "Another run is using" in cli(*command[3:], status=2).err
        finally:
            started = len(engine.containers)
            run.terminate()
    assert run.returncode == 1 and not engine.running() and not engine.kept() and len(engine.containers) == started
    assert list(tmp_path.glob("run/work/checkpoints/*-1.pt")), "saved on the signal"
