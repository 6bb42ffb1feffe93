"""`scanloom kubeflow doctor`, against a real kube-apiserver, MinIO and MLflow with sign-in."""

import json
import os

import pytest
import requests
from fake_kfp import FakeKfp
from loopback import ROOT, free_port, serving
from mlflow import MlflowClient

pytestmark = pytest.mark.servers

GPU_TAINT = {"key": "nvidia.com/gpu", "value": "present", "effect": "NoSchedule"}
VISITOR = {"MLFLOW_TRACKING_USERNAME": "visitor", "MLFLOW_TRACKING_PASSWORD": "a-visitors-password"}


def add_node(kubectl, pool, gpus, *taints):
    metadata = {"name": pool, "labels": {"cloud.google.com/gke-nodepool": pool}}
    node = {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": metadata,
        "status": {"allocatable": {"nvidia.com/gpu": gpus}},
    }
    kubectl("create", "-f", "-", input=json.dumps(node))
    # Without the taint that a new node gets until its kubelet reports.
    kubectl("patch", "node", pool, "--type=merge", "-p", json.dumps({"spec": {"taints": taints}}))


def test_each_fault_is_named_with_its_fix(kubectl, bucket, mlflow_server, cli, monkeypatch):
    mlflow, _ = mlflow_server
    MlflowClient(mlflow.url, mlflow.url).create_registered_model("liver")
    admin = os.environ["MLFLOW_TRACKING_USERNAME"], os.environ["MLFLOW_TRACKING_PASSWORD"]
    user = {"username": "visitor", "password": VISITOR["MLFLOW_TRACKING_PASSWORD"]}
    requests.post(f"{mlflow.url}/api/2.0/mlflow/users/create", json=user, auth=admin, timeout=30).raise_for_status()
    settings = {key: os.environ[key] for key in ("SCANLOOM_STORE", "MLFLOW_TRACKING_URI", "AWS_ENDPOINT_URL")}
    keys = "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "MLFLOW_TRACKING_USERNAME", "MLFLOW_TRACKING_PASSWORD"
    secrets = {key: os.environ[key] for key in keys}
    monkeypatch.setenv("KUBECONFIG", str(kubectl.config))
    monkeypatch.setenv("SCANLOOM_KFP_TOKEN", "t0ken")

    def put(kind, field, values):
        stored = {"apiVersion": "v1", "kind": kind, "metadata": {"name": "scanloom"}, field: values}
        kubectl("-n", "kubeflow", "replace", "--force", "-f", "-", input=json.dumps(stored))

    def doctor(*options, status=1):
        printed = cli("kubeflow", "doctor", "--host", url, "--json", *options, status=status).out
        assert not any(secret in printed for secret in (admin[1], secrets["AWS_SECRET_ACCESS_KEY"]))
        return {each["check"]: f"{each['verdict']}: {each['detail']}" for each in json.loads(printed)}

    with serving(kfp := FakeKfp(token="t0ken", namespace=None)) as url:
        kfp.version = "2.14.3"
        found = doctor()
        assert found["KFP server"] == "failed: Its version is 2.14.3. Upgrade it to 2.15 or later."
        assert found["Config map"].startswith("failed: It is missing from kubeflow. Apply")
        assert found["Store"].startswith("unsure"), "this shell's own store must not be checked in its place"
        assert "list pods or patch workflows. Apply k8s/base/steps.yaml" in found["Service account"]

        kfp.version = "2.16.0"
        put("ConfigMap", "data", settings)
        put("Secret", "stringData", secrets)
        kubectl("-n", "kubeflow", "apply", "-f", ROOT / "k8s/base/steps.yaml")
        kubectl("-n", "kubeflow", "create", "configmap", "workflow-controller-configmap")
        add_node(kubectl, "a100", "2", GPU_TAINT)
        add_node(kubectl, "reserved", "2", {"key": "team", "value": "other", "effect": "NoSchedule"})
        add_node(kubectl, "no-driver", "0")
        advice = doctor(status=0)["Retries"]
        kubectl(script=advice.split("`")[1])
        healthy = doctor("--name", "liver", "--gpu-pool", "gke:a100", "--gpu-count", "2", status=0)
        assert len(healthy) == 8 and all(each.startswith("ok") for each in healthy.values()), healthy
        assert not bucket.names()

        assert "Lower gpu_count" in doctor("--gpu-pool", "gke:a100", "--gpu-count", "4")["GPU pool"]
        assert "Correct the pool's name" in doctor("--gpu-pool", "gke:a10O")["GPU pool"]
        assert "the taint team" in doctor("--gpu-pool", "gke:reserved")["GPU pool"]
        assert "device plugin" in doctor("--gpu-pool", "gke:no-driver")["GPU pool"]
        assert "cannot be reached" in doctor("--s3-endpoint", f"http://127.0.0.1:{free_port()}")["Store"]

        put("Secret", "stringData", secrets | VISITOR)
        assert "write to the model 'liver'. Give that user" in doctor("--name", "liver")["MLflow"]
        put("Secret", "stringData", secrets | {"AWS_SECRET_ACCESS_KEY": "stale", "MLFLOW_TRACKING_PASSWORD": "stale"})
        found = doctor()
        assert found["Store"].startswith("failed") and "refuses the sign-in" in found["MLflow"]
