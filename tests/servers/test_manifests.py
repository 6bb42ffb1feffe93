"""The manifests on a real kube-apiserver. No controller runs, so no pod does."""

import base64
import json
import os
import re
import textwrap

import pytest
import yaml
from loopback import ROOT

pytestmark = pytest.mark.servers

TRIAL = ROOT / "k8s/overlays/trial"
OVERLAYS = sorted((ROOT / "k8s/overlays").iterdir())
SYSTEM = "scanloom-system"
RUN_POD = {"workflows.argoproj.io/workflow": "train-1"}


def guide_block(words):
    """The code block of the operator's guide that has these words."""
    blocks = re.findall(r"^ *```\w+\n(.*?)^ *```", (ROOT / "docs/cluster-setup.md").read_text(), re.M | re.S)
    (block,) = (each for each in blocks if words in each)
    return textwrap.dedent(block)


def get(kubectl, namespace, *what):
    return json.loads(kubectl("-n", namespace, "get", *what, "-o", "json").stdout)


def rights(kubectl, account, namespace="kubeflow", *, within=None):
    """What the account may do beyond what every account may."""

    def listed(name):
        user = f"--as=system:serviceaccount:{namespace}:{name}"
        lines = kubectl("-n", within or namespace, "auth", "can-i", "--list", "--no-headers", user).stdout.splitlines()
        return {" ".join(line.split()) for line in lines}

    return listed(account) - listed("anyone")


def selects(selector, labels):
    expressions = selector.get("matchExpressions", [])
    assert all(each["operator"] == "Exists" for each in expressions)
    has_keys = all(each["key"] in labels for each in expressions)
    return has_keys and selector.get("matchLabels", {}).items() <= labels.items()


def may_connect(kubectl, source, target):
    """Kubernetes' rules for ingress, apart from ports. Each end is a namespace and a pod's labels."""
    (source_namespace, source_pod), (target_namespace, target_pod) = source, target
    namespace_labels = get(kubectl, source_namespace, "namespace", source_namespace)["metadata"]["labels"]

    def admits(peer):
        if "namespaceSelector" in peer:
            in_namespace = selects(peer["namespaceSelector"], namespace_labels)
        else:
            in_namespace = source_namespace == target_namespace
        return in_namespace and selects(peer.get("podSelector", {}), source_pod)

    policies = [each["spec"] for each in get(kubectl, target_namespace, "networkpolicies")["items"]]
    policies = [each for each in policies if selects(each["podSelector"], target_pod)]
    return not policies or any(admits(peer) for each in policies for rule in each["ingress"] for peer in rule["from"])


def pod_of(kubectl, workload):
    return SYSTEM, get(kubectl, SYSTEM, workload)["spec"]["template"]["metadata"]["labels"]


@pytest.fixture(scope="module")
def installed(kubectl):
    """A trial and a profile, made by the guide's own commands."""
    keys = "--from-literal=accesskey=testkey", "--from-literal=secretkey=testsecret"
    kubectl("-n", "kubeflow", "create", "secret", "generic", "mlpipeline-minio-artifact", *keys)
    kubectl(script=guide_block("create secret"))
    kubectl(script=guide_block("apply -k k8s/overlays/trial\n"))
    kubectl("create", "namespace", "radiology")
    kubectl(script="PROFILE=radiology\n" + guide_block("$PROFILE"))


@pytest.mark.parametrize("folder", [*OVERLAYS, ROOT / "k8s/pipelines"], ids=lambda path: path.name)
def test_applies_without_a_warning(kubectl, folder):
    assert kubectl("apply", "-k", folder, "--warnings-as-errors").stderr == ""
    assert "kind: Secret" not in kubectl("kustomize", folder).stdout


@pytest.mark.parametrize("namespace", ["kubeflow", SYSTEM])
def test_a_careless_deployment_would_be_noticed(kubectl, namespace):
    careless = kubectl("-n", namespace, "create", "deployment", "careless", "--image=x", "--dry-run=server")
    assert "restricted" in careless.stderr


@pytest.mark.parametrize("folder", OVERLAYS, ids=lambda path: path.name)
def test_an_overlay_keeps_its_servers_apart_from_kfp_and_istio(kubectl, folder):
    objects = list(yaml.safe_load_all(kubectl("kustomize", folder).stdout))
    assert {each["metadata"].get("namespace") for each in objects} == {"kubeflow", SYSTEM}
    for each in objects:
        if each["kind"] in ("Deployment", "StatefulSet"):
            assert each["metadata"]["namespace"] == SYSTEM
            assert each["spec"]["template"]["metadata"]["labels"]["sidecar.istio.io/inject"] == "false"

    maps = {each["metadata"]["namespace"]: each["data"] for each in objects if each["kind"] == "ConfigMap"}
    address = f"scanloom-mlflow.{SYSTEM}.svc.cluster.local:5000"
    assert maps["kubeflow"]["MLFLOW_TRACKING_URI"] == f"http://{address}"
    assert address in maps[SYSTEM]["MLFLOW_SERVER_ALLOWED_HOSTS"].split(",")


@pytest.mark.parametrize("namespace", ["kubeflow", "radiology"])
def test_runs_find_their_settings_and_can_do_no_more_than_they_need(kubectl, installed, namespace):
    assert "SCANLOOM_STORE" in get(kubectl, namespace, "configmap/scanloom")["data"]
    secret, server = get(kubectl, namespace, "secret/scanloom"), get(kubectl, SYSTEM, "secret/scanloom-mlflow")
    assert base64.b64decode(secret["data"]["AWS_ACCESS_KEY_ID"]) == b"testkey"
    assert secret["data"]["MLFLOW_TRACKING_PASSWORD"] == server["data"]["MLFLOW_AUTH_ADMIN_PASSWORD"]
    assert rights(kubectl, "scanloom", namespace) == {
        "workflowtaskresults.argoproj.io [] [] [create patch]",
        "configmaps [] [kfp-launcher] [get]",
        "secrets [] [] [get]",  # whichever one the launcher's provider names
        "pods [] [] [list]",
        "workflows.argoproj.io [] [] [patch]",
    }
    assert not rights(kubectl, "scanloom", namespace, within=SYSTEM)
    assert not rights(kubectl, "scanloom-mlflow", SYSTEM)


def test_the_guides_patch_narrows_the_role_to_named_secrets(kubectl, tmp_path):
    resources = f"resources: [{os.path.relpath(TRIAL, tmp_path)}]\n"
    (tmp_path / "kustomization.yaml").write_text(resources + guide_block("resourceNames"))
    (role,) = (each for each in yaml.safe_load_all(kubectl("kustomize", tmp_path).stdout) if each["kind"] == "Role")
    (rule,) = (each for each in role["rules"] if each["resources"] == ["secrets"])
    assert rule["resourceNames"] == ["mlpipeline-minio-artifact"]


def test_kubeflows_own_policy_opens_neither_mlflow_nor_its_database(kubectl, installed):
    same_namespace = {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "NetworkPolicy",
        "metadata": {"name": "same-namespace", "namespace": "kubeflow"},
        "spec": {"podSelector": {}, "ingress": [{"from": [{"podSelector": {}}]}]},
    }
    kubectl("create", "-f", "-", input=json.dumps(same_namespace))
    mlflow, postgres = pod_of(kubectl, "deployment/scanloom-mlflow"), pod_of(kubectl, "statefulset/scanloom-postgres")
    pods = {
        "a run": ("kubeflow", RUN_POD),
        "a profile's run": ("radiology", RUN_POD),
        "a stranger's run": ("default", RUN_POD),
        "the dashboard": ("kubeflow", {"app": "centraldashboard"}),
        "a namesake": ("default", mlflow[1]),
        "MLflow": mlflow,
    }

    def clients_of(target):
        return {name for name, pod in pods.items() if may_connect(kubectl, pod, target)}

    assert clients_of(mlflow) == {"a run", "a profile's run"}
    assert clients_of(postgres) == {"MLflow"}
    assert clients_of(("kubeflow", {"app": "seaweedfs"})) == {"MLflow", "a run", "the dashboard"}


def test_the_upgrade_keeps_the_secret_and_starts_the_database_before_mlflow(kubectl, installed):
    secret = get(kubectl, SYSTEM, "secret/scanloom-mlflow")["data"]
    # Release 0.1 had the same objects, all in kubeflow.
    old = kubectl("kustomize", TRIAL).stdout + "---\n"
    old += yaml.safe_dump(
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "scanloom-mlflow"}, "data": secret}
    )
    kubectl("-n", "kubeflow", "apply", "-f", "-", input=old.replace(SYSTEM, "kubeflow"))
    kubectl("-n", SYSTEM, "delete", "deployment,statefulset,secret", "--all")

    def servers(namespace):
        return [each["metadata"]["name"] for each in get(kubectl, namespace, "deployment,statefulset")["items"]]

    kubectl(script=guide_block("--replicas=0"))
    assert get(kubectl, SYSTEM, "secret/scanloom-mlflow")["data"] == secret
    kubectl(script=guide_block("pg_dump").splitlines()[0])  # the other lines need running pods
    assert servers(SYSTEM) == ["scanloom-postgres"]
    kubectl("apply", "-k", TRIAL)
    kubectl(script=guide_block("--ignore-not-found"))
    assert servers("kubeflow") == [] and servers(SYSTEM) == ["scanloom-mlflow", "scanloom-postgres"]
    assert SYSTEM in get(kubectl, "kubeflow", "configmap/scanloom")["data"]["MLFLOW_TRACKING_URI"]
    assert get(kubectl, "kubeflow", "secret/scanloom")["data"]
