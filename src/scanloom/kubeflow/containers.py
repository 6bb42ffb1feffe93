"""Builds the images, and runs the training pipeline in containers on this machine."""

import codecs
import multiprocessing
import os
import re
import signal
import sys
import uuid
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, redirect_stdout, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from docker.client import DockerClient
from docker.constants import DEFAULT_TIMEOUT_SECONDS
from docker.errors import DockerException, ImageNotFound, NotFound
from docker.types import DeviceRequest, Mount
from kfp import local
from kfp.local import docker_task_handler

from scanloom import __version__
from scanloom.config.declared import file_settings
from scanloom.config.schema import Config
from scanloom.data.open_data import open_data
from scanloom.errors import InputError, RunFailedError
from scanloom.kubeflow.environment import OPTIONAL_SETTINGS, REQUIRED_SETTINGS, SECRETS
from scanloom.kubeflow.failures import ALL_PROBLEMS_FILES
from scanloom.kubeflow.form import as_other_settings
from scanloom.kubeflow.pipeline import make_train_pipeline
from scanloom.kubeflow.pods import Images, make_components
from scanloom.pipeline.finished_run import is_finished
from scanloom.pipeline.run_folder import RUNNER_LOCK_FILE, Run, claim_folder, hold
from scanloom.progress import say
from scanloom.storage.files import state_folder
from scanloom.storage.permissions import make_folder
from scanloom.storage.root import home, is_remote

DOCKERFILE = "docker/Dockerfile"
TARGETS = ("cpu", "cuda", "mlflow")
RUN_LABEL = "scanloom.run"
SECONDS_TO_STOP = 60  # time to finish a training step and save a checkpoint


def build_images(checkout: Path, repository: str, *, base_image: str = "", index_url: str = "") -> dict[str, str]:
    """Build and push each target, and return each image's reference by digest.

    An empty `base_image` or `index_url` keeps the Dockerfile's default.
    """
    if not (checkout / DOCKERFILE).is_file():
        raise InputError(f"{checkout / DOCKERFILE} is missing. Run this in a clone of scanloom.")
    if "@" in index_url:
        raise InputError("--index-url holds credentials, which the images' history would keep. Use a URL without them.")
    arguments = {name: value for name, value in (("BASE_IMAGE", base_image), ("INDEX_URL", index_url)) if value}
    references = {}
    # No timeout, because podman sends nothing for minutes while it pushes a large layer.
    with _engine(timeout=None) as engine:
        for target in TARGETS:
            tag = f"{__version__}-{target}"
            events = engine.api.build(
                str(checkout),
                f"{repository}:{tag}",
                dockerfile=DOCKERFILE,
                target=target,
                buildargs=arguments,
                rm=True,
                decode=True,
            )
            _show_build(events)
            references[target] = f"{repository}@{_push(engine, repository, tag)}"
    return references


def _show_build(events: Iterable[dict]) -> None:
    """Print the build's output in whole lines. An event may end in the middle of a line."""
    unfinished = ""
    try:
        for event in events:
            _raise_for_error(event)
            *lines, unfinished = (unfinished + event.get("stream", "")).split("\n")
            for line in filter(str.strip, lines):
                say(line)
    finally:
        if unfinished.strip():
            say(unfinished)


def _push(engine: DockerClient, repository: str, tag: str) -> str:
    """Push the image, and return its digest.

    The digest is parsed from the last status line, because podman does not send it as a separate field.
    """
    say(f"Pushing {repository}:{tag}")
    digest = ""
    for event in engine.api.push(repository, tag, stream=True, decode=True):
        _raise_for_error(event)
        found = re.search(r"digest: (sha256:[0-9a-f]{64})", event.get("status", ""))
        if found:
            digest = found[1]
    if not digest:
        raise InputError(f"The push of {repository}:{tag} gave no digest. Check the registry.")
    return digest


def _raise_for_error(event: dict) -> None:
    """Raise if the event is an error. The engine reports a failed build or push in its stream, not by HTTP status."""
    if "error" in event:
        raise InputError(f"The container engine reports: {event['error'].strip()}")


def run_in_containers(data: str, out: str, config: Config, image: str, *, overwrite: bool) -> None:
    """Run the training pipeline with kfp.local, with a container for each task."""
    with _engine() as engine:
        try:
            engine.images.get(image)
        except ImageNotFound:
            engine.images.pull(image)
    with claim_folder(data, out, config, overwrite=overwrite) as run:
        for earlier in Path(run.folder).glob(ALL_PROBLEMS_FILES):
            earlier.unlink()
        if is_finished(run):
            return
    mounts = _mounts(run)
    passed_on = (*REQUIRED_SETTINGS, *OPTIONAL_SETTINGS, *SECRETS)
    environment = {key: os.environ[key] for key in passed_on if key in os.environ and key != "SCANLOOM_GPU_POOL"}
    label = uuid.uuid4().hex
    runner = local.DockerRunner(
        labels={RUN_LABEL: label},
        environment=environment | {"XDG_DATA_HOME": str(state_folder().parent)},
        mounts=mounts,
        user=f"{os.getuid()}:{os.getgid()}",
        network_mode="host",
        init=True,  # as process 1, a step would ignore SIGTERM until it has set its own handler
        device_requests=[DeviceRequest(count=-1, capabilities=[["gpu"]])] if config.device == "cuda" else [],
    )
    form = {"data_uri": run.data, "model_name": config.name or "", "other_settings": as_other_settings(config)}
    with TemporaryDirectory() as scratch:
        # The DAG runs in its own process, which can be killed. Otherwise kfp's threads would retry a stopped task.
        dag = multiprocessing.get_context("spawn").Process(
            target=_run_dag, args=(run.folder, form, runner, image, scratch)
        )
        dag.start()
        try:
            dag.join()
        finally:
            dag.kill()
            dag.join()
            _stop_containers(label)
    if dag.exitcode:
        problems = sorted(Path(run.folder).glob(ALL_PROBLEMS_FILES))
        if problems:
            raise InputError(*(file.read_text(encoding="utf-8") for file in problems))
        raise RunFailedError("A task has failed. Its container's output is above.")


def _mounts(run: Run) -> list[Mount]:
    """The bind mounts, each at the same path as on the host. The data and the weights files are read-only."""
    is_read_only = {}
    if not is_remote(run.data):
        data = open_data(run.data, run.config.data)
        is_read_only[str(data.root)] = True
        for source in data.sources:
            for path in source.paths:
                folder = path.resolve().parent
                if not folder.is_relative_to(data.root):
                    is_read_only[str(folder)] = True
    for writable in run.folder, str(state_folder()), home().uri:
        if not is_remote(writable):
            make_folder(Path(writable))
            is_read_only[writable] = False
    for key, file in file_settings(run.config).items():
        if is_remote(file):
            continue
        if not Path(file).is_absolute():
            raise InputError(f"{key} is a relative path, which a container would not find. Give it in full.")
        is_read_only[file] = True
    return [Mount(path, path, "bind", read_only=read_only) for path, read_only in is_read_only.items()]


def _run_dag(folder: str, form: dict[str, str], runner: local.DockerRunner, image: str, scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent process also gets Ctrl-C, and handles it
    docker_task_handler.run_docker_container = _run_container
    warnings.filterwarnings("ignore", "Task '.*': settings")  # kfp warns that requests and limits do not apply here
    with hold(Path(folder, RUNNER_LOCK_FILE)), redirect_stdout(sys.stderr):
        local.init(runner, pipeline_root=scratch)
        pipeline = make_train_pipeline(make_components(Images(image, image)))
        try:
            pipeline(**form, run_folder=folder, gpu_pool="cpu", retrain_if_unchanged=True)
        except RuntimeError as error:
            raise SystemExit(str(error)) from None


def _run_container(client: DockerClient, image: str, command: list[str], **options: object) -> int:
    """Run one task and return its exit status.

    This replaces kfp's own function, which has the engine remove the container as soon as it ends.
    kfp then often finds no status, and takes a failed task for a successful one.
    """
    container = client.containers.run(image, command, detach=True, **options)
    for text in codecs.iterdecode(container.logs(stream=True), "utf-8", errors="replace"):
        print(text, end="")
    status = container.wait()["StatusCode"]
    container.remove()
    return status


def _stop_containers(label: str) -> None:
    """Stop and remove the run's containers. They get SIGTERM, which makes training save a checkpoint."""
    with _engine() as engine:
        for container in engine.containers.list(all=True, filters={"label": f"{RUN_LABEL}={label}"}, sparse=True):
            with suppress(NotFound):  # the container may already have been removed
                container.stop(timeout=SECONDS_TO_STOP)
                container.remove()


@contextmanager
def _engine(timeout: int | None = DEFAULT_TIMEOUT_SECONDS) -> Iterator[DockerClient]:
    try:
        with closing(DockerClient.from_env(timeout=timeout)) as engine:
            yield engine
    except DockerException as error:
        raise InputError(f"Docker failed: {error}. Check that its engine runs, and DOCKER_HOST.") from error
