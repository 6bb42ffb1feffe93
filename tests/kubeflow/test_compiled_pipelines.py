"""The compiled pipelines as files. Most of these rules are ones that only a real KFP enforces."""

import json
import re
import subprocess
import sys

import pytest
import yaml
from loopback import ROOT

from scanloom.config.presets import PRESETS
from scanloom.kubeflow.environment import POD_PREFIX

NAMES = ("train", "compare", "predict")
SUPPORTED_VERSIONS = ("2.15.0", "2.16.0", "2.17.0")
# The protos alone: the package's own __init__ would import that version's SDK.
PARSE_STRICTLY = """
import json, runpy, sys
from google.protobuf.json_format import ParseDict
sys.path.insert(0, sys.argv[1])
import types
sys.modules["kfp"] = kfp = types.ModuleType("kfp")
kfp.__path__ = [f"{sys.argv[1]}/kfp"]
import kfp.pipeline_spec.pipeline_spec_pb2 as protos
assert protos.__file__.startswith(sys.argv[1])
sys.modules["pipeline_spec_pb2"] = protos
pod = runpy.run_path(f"{sys.argv[1]}/kfp/kubernetes/kubernetes_executor_config_pb2.py")["KubernetesExecutorConfig"]
for spec, platform in json.load(sys.stdin):
    ParseDict(spec, protos.PipelineSpec())
    ParseDict(spec["deploymentSpec"], protos.PipelineDeploymentConfig())
    ParseDict(platform, protos.PlatformSpec())
    for executor in platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"].values():
        ParseDict(executor, pod())
"""


def documents(name):
    return list(yaml.load_all((ROOT / f"pipelines/{name}.yaml").read_text(), yaml.CSafeLoader))


class Pipeline:
    def __init__(self, name):
        self.spec, platform = documents(name)
        self.pods = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
        self.containers = {key: each["container"] for key, each in self.spec["deploymentSpec"]["executors"].items()}
        self.dags = [self.spec["root"], *(each for each in self.spec["components"].values() if "dag" in each)]
        self.tasks = {key: task for dag in self.dags for key, task in dag["dag"]["tasks"].items()}
        self.fields = self.spec["root"]["inputDefinitions"]["parameters"]

    def component(self, task):
        return self.spec["components"][task["componentRef"]["name"]]


@pytest.fixture(scope="module", params=NAMES)
def pipeline(request):
    return Pipeline(request.param)


def values_of(key, tree):
    if isinstance(tree, dict):
        yield from [tree[key]] if key in tree else []
    for branch in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else []:
        yield from values_of(key, branch)


def test_the_compiled_files_are_current(tmp_path, cli):
    def files(root):
        paths = [path for part in ("pipelines", "components", "k8s/pipelines") for path in (root / part).iterdir()]
        return {path.relative_to(root): path.read_text() for path in paths if path.name != "kustomization.yaml"}

    cli("kubeflow", "compile", "--out", tmp_path)
    assert files(ROOT) == files(tmp_path), "run `scanloom kubeflow compile`"


@pytest.mark.servers
@pytest.mark.parametrize("version", SUPPORTED_VERSIONS)
def test_each_supported_kfp_knows_every_field(version, tmp_path):
    def parse(pipelines):
        command = [sys.executable, "-c", PARSE_STRICTLY, tmp_path]
        return subprocess.run(command, input=json.dumps(pipelines), capture_output=True, text=True, check=False)

    packages = f"kfp-pipeline-spec=={version}", f"kfp-kubernetes=={version}"
    subprocess.run(["uv", "pip", "install", "--quiet", "--no-deps", "--target", tmp_path, *packages], check=True)
    pipelines = [documents(name) for name in NAMES]
    for file in ROOT.glob("k8s/pipelines/[!k]*.yaml"):
        *_, resource = yaml.load_all(file.read_text(), yaml.CSafeLoader)
        pipelines.append([resource["spec"]["pipelineSpec"], resource["spec"]["platformSpec"]])
    assert parse(pipelines).stderr == ""
    next(values_of("retryPolicy", pipelines))["policy"] = "POLICY_ALWAYS"
    assert 'no field named "policy"' in parse(pipelines).stderr


def test_the_form_needs_only_the_data_and_a_name():
    fields = Pipeline("train").fields
    assert {name for name, field in fields.items() if not field.get("isOptional")} == {"data_uri", "model_name"}
    assert fields["gpu_count"]["parameterType"] == "STRING"


def test_each_default_explains_itself_and_the_description_lists_the_choices(pipeline):
    description = pipeline.spec["pipelineInfo"]["description"]
    for name, field in pipeline.fields.items():
        assert f"`{name}`" in description
        assert not field.get("isOptional") or field["defaultValue"] in ("auto", "none", "1", False)
    if "preset" in pipeline.fields:
        assert all(preset in description for preset in PRESETS if preset != "default" and "-paper" not in preset)


def test_every_box_and_group_has_a_name_that_fits_its_box(pipeline):
    """The UI shows a group's key too, in its breadcrumbs and on each item of a loop."""
    for key, task in pipeline.tasks.items():
        title = task["taskInfo"]["name"]
        assert re.fullmatch("[A-Z][A-Za-z -]+", title) and len(title) <= (
            16 if "dag" in pipeline.component(task) else 20
        )
        assert not re.search("for-loop|condition|exit-handler", key)


def test_every_parameter_that_a_task_uses_is_passed_to_it(pipeline):
    for dag in pipeline.dags:
        declared = dag["inputDefinitions"]["parameters"].keys()
        for task in dag["dag"]["tasks"].values():
            component, inputs = pipeline.component(task), task["inputs"]["parameters"]
            pod = pipeline.pods.get(component.get("executorLabel"), {})
            assert set(values_of("componentInputParameter", [task, pod])) <= declared
            assert set(values_of("producerTask", [task, pod])) <= dag["dag"]["tasks"].keys()
            for flag in re.findall(r"\['(.*?)'\]", task.get("triggerPolicy", {}).get("condition", "")):
                assert flag in inputs
            if "dag" in component:
                item = set(values_of("itemInput", task))
                assert component["inputDefinitions"]["parameters"].keys() <= inputs.keys() | item
                continue
            resources = pipeline.containers[component["executorLabel"]]["resources"]
            channels = re.findall(r"parameters\['(.*?)'\]", json.dumps(resources))
            assert len(channels) >= 3 or "accelerator" not in resources
            for channel in channels:
                assert channel in inputs
                if channel in declared:  # KFP's driver reads a number as an empty text, and sets no limit
                    assert dag["inputDefinitions"]["parameters"][channel]["parameterType"] == "STRING"


def test_no_task_waits_for_one_that_may_be_skipped(pipeline):
    """Argo would leave it out, and the run would succeed without a model. After a skipped loop it goes on."""
    for task in pipeline.tasks.values():
        is_exit_task = task.get("triggerPolicy", {}).get("strategy") == "ALL_UPSTREAM_TASKS_COMPLETED"
        for earlier in (pipeline.tasks[key] for key in task.get("dependentTasks", [])):
            assert is_exit_task or "parameterIterator" in earlier or "triggerPolicy" not in earlier


def test_a_default_run_has_eight_pods_and_one_on_unchanged_data_has_one():
    pipeline = Pipeline("train")

    def pods(dag, *, has_work):
        for key, task in dag["dag"]["tasks"].items():
            is_conditional, component = "triggerPolicy" in task, pipeline.component(task)
            if is_conditional and ("parameterIterator" in task or not has_work):
                continue
            yield from pods(component, has_work=has_work) if "dag" in component else [key]

    steps = {"audit", "preprocess", "train", "evaluate", "register"}
    assert set(pods(pipeline.spec["root"], has_work=True)) == {"check", "watch", "results"} | steps
    assert list(pods(pipeline.spec["root"], has_work=False)) == ["check"]


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("train", ["super-resolve", "plan", "search", "train", "evaluate"]),
        ("compare", ["prepare-fold", "fit-setting"]),
        ("predict", ["predict"]),
    ],
)
def test_only_the_steps_that_run_networks_go_to_the_gpu_pool(name, steps):
    pipeline = Pipeline(name)
    for key, container in pipeline.containers.items():
        pod, resource = pipeline.pods[key], container["resources"].get("accelerator", {}).get("resourceType", "")
        signs = ["gpu_or_disk" in resource, "cuda" in container["image"]]
        signs += [part in pod for part in ("tolerations", "nodeSelector", "emptyDirMounts")]
        assert signs == [key.removeprefix("exec-") in steps] * 5, key


def test_every_pod_has_limits_and_installs_nothing(pipeline):
    for key, container in pipeline.containers.items():
        resources = container["resources"]
        assert {f"resource{what}{kind}" for what in ("Cpu", "Memory") for kind in ("Request", "Limit")} <= set(
            resources
        )
        assert pipeline.pods[key]["podMetadata"]["annotations"]["scanloom/cpu-limit"] == resources["resourceCpuLimit"]
        assert "env" not in container, "kfp.local would start its container with no other variable"
        command = "".join(container["command"])
        assert "pip install" not in command
        assert "exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main" in command
    assert not any(values_of("enableCache", pipeline.spec))


def test_steps_are_retried_however_long_they_have_run(pipeline):
    for key, task in pipeline.tasks.items():
        if "dag" not in pipeline.component(task) and not re.search("check|audit|results", key):
            assert (task["retryPolicy"]["maxRetryCount"], task["retryPolicy"]["backoffMaxDuration"]) == (3, "2592000s")


def test_no_variable_reaches_the_launcher_and_none_keeps_a_pod_from_starting(pipeline):
    for pod in pipeline.pods.values():
        sources = [*pod["configMapAsEnv"], *pod["secretAsEnv"]]
        assert all(source["optional"] for source in sources)
        assert all(name.startswith(POD_PREFIX) for name in values_of("envVar", sources))
