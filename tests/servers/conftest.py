"""Real MinIO, SeaweedFS, PostgreSQL and MLflow. `.ci/server-tests` puts their programs on the PATH."""

import json
import os
import secrets
import shutil
import subprocess
import uuid
from pathlib import Path
from tempfile import TemporaryDirectory

import boto3
import pytest
import yaml
from loopback import ROOT, answers, free_port, running

PASSWORD = "a-test-password"


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    folder, address = tmp_path_factory.mktemp("minio"), f"127.0.0.1:{free_port()}"
    env = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "MINIO_CALLHOME_ENABLE": "off"}
    env |= {"MINIO_ROOT_USER": "testkey", "MINIO_ROOT_PASSWORD": "testsecret123"}
    command = ["minio", "server", "--quiet", "--certs-dir", folder / "certs", "--address", address, folder / "data"]
    url = f"http://{address}"
    with running(command, lambda: answers(f"{url}/minio/health/cluster"), env=env, url=url) as server:
        yield server


@pytest.fixture(scope="session")
def seaweedfs(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("seaweedfs"), free_port()
    keys = {"accessKey": "testkey", "secretKey": "testsecret123"}
    identity = {"name": "test", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    command = ["weed", "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += ["-master.peers=none", "-master.volumeSizeLimitMB=256", "-volume.max=200"]
    command += ["-s3", f"-s3.config={folder}/s3.json", f"-s3.port={port}", "-s3.port.iceberg=0"]
    command += [f"-{part}.port={free_port()}" for part in ("master", "volume", "filer")]
    command += [f"-{part}.port.grpc={free_port()}" for part in ("master", "volume", "filer", "s3")]
    url = f"http://127.0.0.1:{port}"
    with running(command, lambda: answers(f"{url}/status"), url=url, cwd=folder) as server:
        yield server


class Bucket:
    def __init__(self, endpoint):
        self.s3, self.name = boto3.client("s3", endpoint_url=endpoint), f"b{uuid.uuid4().hex[:8]}"
        self.s3.create_bucket(Bucket=self.name)
        self.uri = f"s3://{self.name}"

    def upload(self, folder, prefix):
        for path in filter(Path.is_file, folder.rglob("*")):
            self.s3.put_object(Bucket=self.name, Key=f"{prefix}/{path.relative_to(folder)}", Body=path.read_bytes())
        return f"{self.uri}/{prefix}"

    def names(self, prefix=""):
        pages = self.s3.get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=prefix)
        return [item["Key"] for page in pages for item in page.get("Contents", [])]

    def read(self, key):
        return self.s3.get_object(Bucket=self.name, Key=key)["Body"].read()


def use_new_bucket(server, monkeypatch):
    """With the store under store/."""
    made = Bucket(server.url)
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
    monkeypatch.setenv("SCANLOOM_STORE", f"{made.uri}/store")
    return made


@pytest.fixture
def bucket(minio, monkeypatch):
    return use_new_bucket(minio, monkeypatch)


@pytest.fixture
def seaweed_bucket(seaweedfs, monkeypatch):
    return use_new_bucket(seaweedfs, monkeypatch)


@pytest.fixture
def postgres():
    """Its URI."""
    port = free_port()
    with TemporaryDirectory() as folder:
        as_user = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            as_user["user"] = "nobody"
        subprocess.run(["initdb", "-D", "data", "-U", "mlflow", "-A", "trust"], check=True, **as_user)
        command = ["postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        probe = ["pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port), "-U", "mlflow"]
        with running(command, lambda: subprocess.run(probe, check=False).returncode == 0, **as_user):
            yield f"postgresql+psycopg2://mlflow@127.0.0.1:{port}/postgres"


@pytest.fixture
def mlflow_server(minio, postgres, monkeypatch, tmp_path):
    """Started by the very command in the manifests. Yields it and the bucket of its artifacts."""
    deployment = next(
        each for each in yaml.safe_load_all((ROOT / "k8s/base/mlflow.yaml").read_text()) if each["kind"] == "Deployment"
    )
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    port, artifacts = free_port(), Bucket(minio.url)
    env = {each["name"]: each["value"] for each in container["env"]} | {
        "MLFLOW_HOST": "127.0.0.1",
        "MLFLOW_PORT": str(port),
        "MLFLOW_AUTH_CONFIG_PATH": str(tmp_path / "auth.ini"),
        "MLFLOW_AUTH_ADMIN_PASSWORD": PASSWORD,
        "MLFLOW_FLASK_SERVER_SECRET_KEY": "a-test-key",
        "MLFLOW_SERVER_ALLOWED_HOSTS": "127.0.0.1:*",
        "DATABASE_URI": postgres,
        "ARTIFACTS_URI": artifacts.uri,
        "AWS_ENDPOINT_URL": minio.url,
    }
    url = f"http://127.0.0.1:{port}"
    with running(container["command"], lambda: answers(f"{url}/health"), env=env, url=url, cwd=tmp_path) as server:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", url)
        monkeypatch.setenv("MLFLOW_TRACKING_USERNAME", "admin")
        monkeypatch.setenv("MLFLOW_TRACKING_PASSWORD", PASSWORD)
        yield server, artifacts


def custom_resource(kind, group):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions = [{"name": "v2beta1", "served": True, "storage": True, "schema": schema}]
    names = {"kind": kind, "plural": f"{kind.lower()}s"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{names['plural']}.{group}"},
        "spec": {"group": group, "names": names, "scope": "Namespaced", "versions": versions},
    }


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    """A real kube-apiserver. No controller runs, so no pod does."""
    folder, token, port = tmp_path_factory.mktemp("kubernetes"), secrets.token_hex(16), free_port()
    etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    subprocess.run(["openssl", "genrsa", "-out", folder / "sa.key", "2048"], check=True)
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": f"{folder}/certs/apiserver.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "config").write_text(yaml.safe_dump(config))
    env = os.environ | {"KUBECONFIG": f"{folder}/config", "KUBECACHEDIR": f"{folder}/cache"}

    def call(*args, script=None, check=True, **options):
        """Run kubectl with these arguments, or else a shell script that calls it."""
        command = ["bash", "-euo", "pipefail", "-c", script] if script else ["kubectl", *args]
        done = subprocess.run(command, capture_output=True, text=True, check=False, env=env, cwd=ROOT, **options)
        assert not check or done.returncode == 0, done.stderr
        return done

    store = ["etcd", "--data-dir=etcd", f"--listen-client-urls={etcd}", f"--advertise-client-urls={etcd}"]
    store += [
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
    ]
    server = ["kube-apiserver", f"--etcd-servers={etcd}", "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1"]
    server += [
        "--endpoint-reconciler-type=none",
        f"--secure-port={port}",
        "--cert-dir=certs",
        "--authorization-mode=RBAC",
    ]
    server += [
        "--token-auth-file=tokens.csv",
        "--service-account-key-file=sa.key",
        "--service-account-signing-key-file=sa.key",
    ]
    server += [f"--service-account-issuer=https://127.0.0.1:{port}", "--service-cluster-ip-range=10.96.0.0/16"]
    with (
        running(store, lambda: True, cwd=folder),
        running(server, lambda: call("get", "--raw=/readyz", check=False).returncode == 0, cwd=folder),
    ):
        call("create", "namespace", "kubeflow")
        call(
            "label",
            "namespace",
            "kubeflow",
            *(f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")),
        )
        call("apply", "-f", "k8s/base/namespace.yaml")
        for kind in "Pipeline", "PipelineVersion":
            call("create", "-f", "-", input=json.dumps(custom_resource(kind, "pipelines.kubeflow.org")))
        call("wait", "--for=condition=established", "crd", "--all")
        call.config = folder / "config"
        yield call
