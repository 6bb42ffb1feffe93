"""The manifests on a real kube-apiserver. No controller runs, so no pod does."""

import json
import secrets
import subprocess

import pytest
from loopback import ROOT, free_port, running

pytestmark = pytest.mark.servers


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
    folder, token, port = tmp_path_factory.mktemp("kubernetes"), secrets.token_hex(16), free_port()
    etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    subprocess.run(["openssl", "genrsa", "-out", folder / "sa.key", "2048"], check=True)
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    (folder / "config").touch()

    def call(*args, check=True, **options):
        access = [f"--kubeconfig={folder}/config", f"--cache-dir={folder}/cache", f"--server=https://127.0.0.1:{port}"]
        access += [f"--certificate-authority={folder}/certs/apiserver.crt", f"--token={token}", "--namespace=kubeflow"]
        done = subprocess.run(["kubectl", *access, *args], capture_output=True, text=True, check=False, **options)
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
        for kind in "Pipeline", "PipelineVersion":
            call("create", "-f", "-", input=json.dumps(custom_resource(kind, "pipelines.kubeflow.org")))
        call("wait", "--for=condition=established", "crd", "--all")
        yield call


@pytest.mark.parametrize(
    "folder", [*sorted((ROOT / "k8s/overlays").iterdir()), ROOT / "k8s/pipelines"], ids=lambda path: path.name
)
def test_applies_without_a_warning(kubectl, folder):
    assert kubectl("apply", "-k", folder, "--warnings-as-errors").stderr == ""
    assert "kind: Secret" not in kubectl("kustomize", folder).stdout


def test_a_careless_deployment_would_be_noticed(kubectl):
    assert "restricted" in kubectl("create", "deployment", "careless", "--image=x", "--dry-run=server").stderr


def test_the_accounts_can_do_no_more_than_they_need(kubectl):
    def rights(account):
        listed = kubectl("auth", "can-i", "--list", "--no-headers", f"--as=system:serviceaccount:kubeflow:{account}")
        return {" ".join(line.split()) for line in listed.stdout.splitlines()}

    kubectl("apply", "-k", ROOT / "k8s/overlays/trial")
    assert rights("scanloom-mlflow") == rights("anyone")
    assert rights("scanloom") - rights("anyone") == {
        "workflowtaskresults.argoproj.io [] [] [create patch]",
        "configmaps [] [kfp-launcher] [get]",
        "secrets [] [mlpipeline-minio-artifact] [get]",
    }
