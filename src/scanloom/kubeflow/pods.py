"""What each task's pod gets: its title, image, resources, environment and retries."""

from collections.abc import Callable
from dataclasses import dataclass

from kfp import dsl, kubernetes
from kfp.dsl.base_component import BaseComponent

from scanloom.kubeflow import components, environment, predict_components, study_components
from scanloom.kubeflow.environment import CONFIG_MAP, OPTIONAL_SETTINGS, POD_PREFIX, REQUIRED_SETTINGS, SECRET, SECRETS
from scanloom.kubeflow.sizes import DISK
from scanloom.kubeflow.workflow import STEP_LABEL, WORKFLOW_LABEL
from scanloom.pipeline import graph
from scanloom.pipeline.step import Pod

CPU_ANNOTATION = "scanloom/cpu-limit"
KFP_START = "_KFP_RUNTIME=true python3 -m"
# KFP starts Python from a shell, which would not pass SIGTERM on. `exec` replaces that shell.
OWN_START = f"exec env {KFP_START} {environment.__name__}"


@dataclass(frozen=True)
class Images:
    """The CPU and CUDA images. Both must contain scanloom, because nothing is installed at run time."""

    cpu: str
    cuda: str


@dataclass(frozen=True)
class PodKind:
    cpu_request: str
    cpu_limit: int
    memory: tuple[str, str] | None = None  # request and limit; if None, an earlier task estimates them from the data
    runs_networks: bool = False  # the pod takes a GPU if the run has a GPU pool
    is_retried: bool = True
    deadline_hours: int | None = None  # also ends a pod whose image cannot be pulled


FIRST = PodKind("500m", 2, ("2Gi", "4Gi"), is_retried=False, deadline_hours=12)
WATCHER = PodKind("20m", 1, ("256Mi", "512Mi"))
LIGHT = PodKind("200m", 1, ("1Gi", "2Gi"))
LAST = PodKind("200m", 1, ("1Gi", "2Gi"), is_retried=False, deadline_hours=1)  # a retry would call the webhook again
# The audit is not retried, because a retry would only delay the report of a bad mask.
AUDIT = PodKind("2", 8, is_retried=False)
# WORKER and NETWORK get the same CPUs, because the plan may time a step in a WORKER pod and train in a NETWORK pod.
WORKER = PodKind("2", 16)
NETWORK = PodKind("2", 16, runs_networks=True)


def _kind_of(pod: Pod) -> PodKind:
    if pod == graph.CHECK:
        return FIRST
    if pod == graph.AUDIT:
        return AUDIT
    return NETWORK if pod.uses_gpu else WORKER


# Each component's title and kind of pod, by module. The UI cuts a title off after about 20 characters.
COMPONENTS = {
    components: {
        **{pod.name: (pod.title, _kind_of(pod)) for pod in graph.PODS},
        "watch": ("Watch for stuck pods", WATCHER),
        "convert": ("Convert scans", WORKER),
        "results": ("Results", LAST),
    },
    study_components: {
        "check_study": (graph.CHECK.title, FIRST),
        "audit_study": (graph.AUDIT.title, AUDIT),
        "prepare_fold": ("Plan and preprocess", NETWORK),
        "list_fits": ("List the trainings", LIGHT),
        "fit_setting": ("Train and evaluate", NETWORK),
        "compare": ("Compare the settings", WORKER),
        "study_results": ("Results", LAST),
    },
    predict_components: {
        "check_prediction": ("Check form and model", FIRST),
        "predict": ("Predict", NETWORK),
        "prediction_results": ("Results", LAST),
    },
}
PODS = {name: row for rows in COMPONENTS.values() for name, row in rows.items()}


def make_components(images: Images) -> dict[str, BaseComponent]:
    def wrap(function: Callable) -> BaseComponent:
        _, kind = PODS[function.__name__]
        image = images.cuda if kind.runs_networks else images.cpu
        # Previews would copy parts of artifacts into KFP's own store.
        component = dsl.component(function, base_image=image, install_kfp_package=False, artifact_previews=False)
        container = component.component_spec.implementation.container
        container.command = [part.replace(KFP_START, OWN_START) for part in container.command]
        return component

    return {name: wrap(getattr(module, name)) for module, names in COMPONENTS.items() for name in names}


def equip(task: dsl.PipelineTask, name: str) -> dsl.PipelineTask:
    """Give the task the settings that are known when the pipeline is compiled."""
    title, kind = PODS[name]
    task.set_display_name(title)
    task.set_caching_options(False)  # KFP's cache sees neither data nor code. The steps reuse their own results.
    task.set_cpu_request(kind.cpu_request).set_cpu_limit(str(kind.cpu_limit))
    # The CPU limit reaches the process through an annotation. Under kfp.local, a plain environment variable would
    # cap a laptop's threads, and would replace the container's other variables.
    kubernetes.add_pod_annotation(task, CPU_ANNOTATION, str(kind.cpu_limit))
    kubernetes.use_field_path_as_env(task, environment.CPU_LIMIT, f"metadata.annotations['{CPU_ANNOTATION}']")
    if kind.memory:
        task.set_memory_request(kind.memory[0]).set_memory_limit(kind.memory[1])
    # Even the required settings are marked optional. Otherwise a missing key would leave the pod Pending, and the pod
    # could not report the cause.
    settings = {key: POD_PREFIX + key for key in (*REQUIRED_SETTINGS, *OPTIONAL_SETTINGS)}
    kubernetes.use_config_map_as_env(task, CONFIG_MAP, settings, optional=True)
    kubernetes.use_secret_as_env(task, SECRET, {key: POD_PREFIX + key for key in SECRETS}, optional=True)
    kubernetes.use_field_path_as_env(task, environment.WORKFLOW, f"metadata.labels['{WORKFLOW_LABEL}']")
    kubernetes.use_field_path_as_env(task, environment.NAMESPACE, "metadata.namespace")
    kubernetes.add_pod_label(task, STEP_LABEL, name)
    kubernetes.add_pod_annotation(task, "cluster-autoscaler.kubernetes.io/safe-to-evict", "false")
    if kind.is_retried:
        # By default Argo would not retry a pod that has run for an hour. The watchdog sets the retry policy,
        # because KFP before 2.18 refuses a pipeline that names a policy.
        task.set_retry(3, backoff_duration="10s", backoff_max_duration="720h")
    if kind.deadline_hours:
        kubernetes.set_timeout(task, kind.deadline_hours * 3600)
    return task


def size(task: dsl.PipelineTask, name: str, *, first: dsl.PipelineTask, sizer: dsl.PipelineTask) -> dsl.PipelineTask:
    """Give the task the memory and disk that `sizer` has worked out, and the GPU pool that `first` has read."""
    _, kind = PODS[name]
    request, limit = sizer.outputs["memory_request"], sizer.outputs["memory_limit"]
    task.set_memory_request(request).set_memory_limit(limit)
    # KFP can ask for one resource besides CPUs and memory. That is GPUs if the pod takes any, and otherwise disk.
    if kind.runs_networks:
        resource = first.outputs["gpu_or_disk"]
        amount = sizer.outputs["training_amount" if name == "train" else "amount"]
        task.register_pipeline_channels([resource])
        kubernetes.add_node_selector_json(task, first.outputs["node_selector"])
        kubernetes.add_toleration_json(task, first.outputs["tolerations"])
        kubernetes.empty_dir_mount(task, "shm", "/dev/shm", medium="Memory", size_limit="2Gi")
    else:
        resource, amount = DISK, sizer.outputs["disk"]
    task.set_accelerator_type(resource).set_accelerator_limit(amount)
    task.register_pipeline_channels([request, limit, amount])  # otherwise the compiler would not pass them into a group
    return task
