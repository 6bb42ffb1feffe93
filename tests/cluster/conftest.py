"""A real Kubeflow Pipelines, named by SCANLOOM_TEST_KFP. docs/cluster-setup.md says how to run these tests.

They use phantoms, under names that start with cluster-test. They change no setting of the cluster.
"""

import json
import os
import time
import uuid
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from kubernetes import client, config
from loopback import ROOT, serving

from scanloom.kubeflow.cluster import Cluster
from scanloom.kubeflow.environment import CONFIG_MAP, SECRET, apply_settings
from scanloom.kubeflow.notes import FAILURE, Notes
from scanloom.kubeflow.server import ENDED, EXPERIMENT, connect
from scanloom.kubeflow.workflow import STEP_LABEL
from scanloom.pipeline.run_folder import folder_in_store
from scanloom.storage.root import home

ENDPOINT, PROFILE = os.environ.get("SCANLOOM_TEST_KFP"), os.environ.get("SCANLOOM_TEST_NAMESPACE")
PIPELINES = Path(os.environ.get("SCANLOOM_TEST_PIPELINES", ROOT / "pipelines"))
MINUTES_FOR_A_RUN = 45


def eventually(find, what):
    deadline = time.monotonic() + 60 * MINUTES_FOR_A_RUN
    while not (found := find()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(2)
    return found


class Kubeflow:
    eventually = staticmethod(eventually)

    def __init__(self, server, settings):
        self.server, self.settings, self.namespace = server, settings, PROFILE or "kubeflow"
        self.name, self.started = f"cluster-test-{uuid.uuid4().hex[:8]}", []
        self.data = home() / self.name
        self.options = ["--host", ENDPOINT, "--json", *(["--namespace", PROFILE] if PROFILE else [])]
        self.pipeline = PIPELINES / "train.yaml"
        self.kubernetes = client.CoreV1Api(config.new_client_from_config())

    def upload(self, folder, prefix="data"):
        for file in filter(Path.is_file, folder.rglob("*")):
            self.data.write(f"{prefix}/{file.relative_to(folder)}", file.read_bytes())
        return f"{self.data.uri}/{prefix}"

    def start(self, pipeline, **form):
        """As the run form does: the service account is left blank."""
        kfp = self.server.client
        experiment = kfp.create_experiment(EXPERIMENT, namespace=PROFILE).experiment_id
        file, form = str(PIPELINES / f"{pipeline}.yaml"), {"model_name": self.name} | form
        self.started.append(kfp.run_pipeline(experiment, self.name, file, params=form).run_id)
        return self.started[-1]

    def wait(self, run, expected="SUCCEEDED"):
        eventually(lambda: self.server.status(run).state in ENDED, f"the end of run {run}")
        assert self.server.status(run).state == expected, (run, self.causes(run))
        return run

    def scheduled_runs(self, schedule):
        """Oldest first."""
        experiment = self.server.client.get_experiment(experiment_name=EXPERIMENT, namespace=PROFILE).experiment_id
        runs = self.server.client.list_runs(experiment_id=experiment, sort_by="created_at desc", page_size=100).runs
        return [run.run_id for run in reversed(runs or []) if run.recurring_run_id == schedule]

    def folder(self, run):
        return folder_in_store(self.name, run)

    def causes(self, run):
        notes = Notes(self.folder(run))
        return "\n".join(notes.read(name, str) for name in notes.starting_with(FAILURE))

    def pods(self, run):
        """scanloom's own, without KFP's drivers. They are in the order of their making."""
        selector = f"pipeline/runid={run},{STEP_LABEL}"
        reply = self.kubernetes.list_namespaced_pod(self.namespace, label_selector=selector, _preload_content=False)
        return sorted(json.loads(reply.data)["items"], key=lambda pod: pod["metadata"]["creationTimestamp"])

    def steps(self, run):
        return sorted(pod["metadata"]["labels"][STEP_LABEL] for pod in self.pods(run))

    def clean_up(self):
        for schedule in self.server.schedules():
            if schedule.name == self.name:
                self.started += self.scheduled_runs(schedule.id)
                self.server.client.delete_recurring_run(schedule.id)
        for run in self.started:
            if self.server.status(run).state not in ENDED:
                self.server.client.terminate_run(run)
        home().delete(self.name)


@pytest.fixture
def kubeflow(monkeypatch):
    """The test uses the pods' own store and MLflow, with the values of the cluster's config map and secret."""
    if not ENDPOINT:
        pytest.skip("SCANLOOM_TEST_KFP names no KFP server")
    cluster = Cluster(PROFILE or "kubeflow")
    settings = cluster.config_map(CONFIG_MAP) | (cluster.secret(SECRET) or {})
    forwarded = {"AWS_ENDPOINT_URL": "SCANLOOM_TEST_S3_ENDPOINT", "MLFLOW_TRACKING_URI": "SCANLOOM_TEST_MLFLOW_URI"}
    settings |= {key: os.environ[variable] for key, variable in forwarded.items() if variable in os.environ}
    for key in "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_ENDPOINT_URL":  # the other tests' dummies
        monkeypatch.delenv(key)
    apply_settings(settings, variables := {})
    for key, value in variables.items():
        monkeypatch.setenv(key, value)
    with connect(ENDPOINT, namespace=PROFILE, token=os.environ.get("SCANLOOM_KFP_TOKEN")) as server:
        made = Kubeflow(server, settings)
        try:
            yield made
        finally:
            made.clean_up()


@pytest.fixture
def webhook(kubeflow):
    """The events of this test's model. None unless the webhook's address is this machine's, where it can listen."""
    address = urlsplit(kubeflow.settings.get("SCANLOOM_WEBHOOK_URL", ""))
    if address.hostname != "127.0.0.1":
        yield None
        return
    events = []

    def note(*request):
        if (message := json.loads(request[-1]))["model"] == kubeflow.name:
            events.append(message["event"])
        return 200, {}

    with serving(note, port=address.port):
        yield events
