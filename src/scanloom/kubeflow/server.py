"""Runs and schedules on a KFP server."""

import json
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import kfp
import yaml
from kfp_server_api import ApiException
from urllib3.exceptions import HTTPError

from scanloom.errors import InputError, OutageError
from scanloom.kubeflow.compile import version_name
from scanloom.kubeflow.cron import to_kfp_cron
from scanloom.storage.outages import retry_on_outage

PIPELINE, EXPERIMENT = "scanloom-train", "scanloom"
ENDED = ("SUCCEEDED", "SKIPPED", "FAILED", "CANCELED")
SECONDS_BETWEEN_POLLS = 10


@dataclass(frozen=True)
class RunStatus:
    id: str
    name: str
    state: str


@dataclass(frozen=True)
class Schedule:
    id: str
    name: str
    cron: str
    state: str


@dataclass(frozen=True)
class Submission:
    pipeline: Path
    form: dict[str, object]
    service_account: str | None


@dataclass(frozen=True)
class Server:
    client: kfp.Client
    namespace: str | None

    def version(self) -> str:
        """The server's version, such as 2.16.0, or "unknown". The call fails if the server rejects the token."""
        self.client.list_experiments(page_size=1, namespace=self.namespace)
        # Read the raw reply, because the client's response class omits the version.
        reply = self.client._healthz_api.healthz_service_get_healthz(_preload_content=False)
        return json.loads(reply.data).get("tag_name", "unknown")

    def submit(self, submission: Submission) -> RunStatus:
        with _links_on_stderr():
            run = self.client.run_pipeline(job_name=str(submission.form["model_name"]), **self._reference(submission))
        return self.status(run.run_id)

    def status(self, run_id: str) -> RunStatus:
        run = self.client.get_run(run_id)
        return RunStatus(run.run_id, run.display_name, run.state or "PENDING")

    def wait(self, run_id: str) -> RunStatus:
        """Wait for the run to end. The client's own method never returns for a cancelled run."""
        status = self._poll(run_id)
        while status.state not in ENDED:
            time.sleep(SECONDS_BETWEEN_POLLS)
            status = self._poll(run_id)
        return status

    @retry_on_outage
    def _poll(self, run_id: str) -> RunStatus:
        try:
            return self.status(run_id)
        except (ApiException, HTTPError) as error:
            if isinstance(error, ApiException) and error.status < 500:
                raise
            raise OutageError("KFP", type(error).__name__) from error

    def runs(self) -> list[RunStatus]:
        runs = self._in_experiment(self.client.list_runs, "runs", sort_by="created_at desc")
        return [RunStatus(run.run_id, run.display_name, run.state or "PENDING") for run in runs]

    def schedule(self, submission: Submission, cron: str) -> Schedule:
        """Create a schedule, and then stop the model's earlier schedules. KFP cannot edit an existing schedule."""
        name = str(submission.form["model_name"])
        expression = to_kfp_cron(cron)
        earlier = self._running(name)
        with _links_on_stderr():
            made = self.client.create_recurring_run(
                job_name=name,
                cron_expression=expression,
                max_concurrency=1,
                no_catchup=True,
                **self._reference(submission),
            )
        for schedule in earlier:
            self.client.disable_recurring_run(schedule.id)
        return Schedule(made.recurring_run_id, name, cron, "ENABLED")

    def schedules(self) -> list[Schedule]:
        schedules = []
        for each in self._in_experiment(self.client.list_recurring_runs, "recurring_runs"):
            cron = each.trigger.cron_schedule.cron if each.trigger and each.trigger.cron_schedule else ""
            schedules.append(Schedule(each.recurring_run_id, each.display_name, cron.removeprefix("0 "), each.status))
        return schedules

    def stop_schedule(self, name_or_id: str) -> None:
        found = self._running(name_or_id)
        if not found:
            raise InputError(f"No running schedule is called {name_or_id!r}. See `scanloom kubeflow schedule --list`.")
        for schedule in found:
            self.client.disable_recurring_run(schedule.id)

    def _running(self, name_or_id: str) -> list[Schedule]:
        return [each for each in self.schedules() if name_or_id in (each.name, each.id) and each.state == "ENABLED"]

    def _in_experiment(self, call: Callable, field: str, **options: str) -> Iterator:
        """List the runs or schedules in scanloom's experiment.

        A missing experiment is not created, so that read-only users can call this method.
        """
        try:
            experiment = self.client.get_experiment(experiment_name=EXPERIMENT, namespace=self.namespace)
        except ValueError as error:
            if str(error).startswith("No experiment is found"):
                return
            raise InputError(f"{error} Give --namespace, or remove the others.") from error
        yield from _all_pages(call, field, experiment_id=experiment.experiment_id, **options)

    def _reference(self, submission: Submission) -> dict:
        """Upload the pipeline unless the server has this version, and return the arguments that start a run."""
        file = str(submission.pipeline)
        name = version_name(submission.pipeline)
        pipeline_id = self.client.get_pipeline_id(PIPELINE, namespace=self.namespace)
        # The UI shows only a description that comes with the upload.
        about = next(yaml.safe_load_all(submission.pipeline.read_bytes()))["pipelineInfo"].get("description")
        if not pipeline_id:
            pipeline_id = self.client.upload_pipeline(file, PIPELINE, about, namespace=self.namespace).pipeline_id
        versions = _all_pages(self.client.list_pipeline_versions, "pipeline_versions", pipeline_id=pipeline_id)
        version = next((version for version in versions if version.display_name == name), None)
        version = version or self.client.upload_pipeline_version(file, name, pipeline_id=pipeline_id, description=about)
        return {
            "experiment_id": self.client.create_experiment(EXPERIMENT, namespace=self.namespace).experiment_id,
            "pipeline_id": pipeline_id,
            "version_id": version.pipeline_version_id,
            "params": submission.form,
            "service_account": submission.service_account,
        }


@contextmanager
def connect(host: str, *, namespace: str | None, token: str | None) -> Iterator[Server]:
    warnings.filterwarnings("ignore", "This client only works with", FutureWarning)
    try:
        with _links_on_stderr():
            client = kfp.Client(host, namespace=namespace or "kubeflow", existing_token=token)
        yield Server(client, namespace)
    except ApiException as error:
        advice = "Check the token and --namespace." if error.status in (401, 403) else "Check --host and the arguments."
        raise InputError(f"KFP answered {error.status}: {error.body}. {advice}") from error
    except (HTTPError, TimeoutError) as error:  # the client's health check turns any refusal into TimeoutError
        raise InputError(f"KFP cannot be reached at {host}. Check --host and the token. {error}") from error


def _links_on_stderr() -> AbstractContextManager:
    """Send the links that the KFP client prints to standard error, so they stay out of a command's table or JSON."""
    return redirect_stdout(sys.stderr)


def _all_pages(call: Callable, field: str, **options: str) -> Iterator:
    token = ""
    while True:
        page = call(page_token=token, page_size=100, **options)
        yield from getattr(page, field) or []
        token = page.next_page_token
        if not token:
            return
