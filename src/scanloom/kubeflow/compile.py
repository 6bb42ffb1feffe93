"""The pipelines and their components as YAML."""

import hashlib
from pathlib import Path

from kfp.compiler import Compiler
from kfp.compiler.compiler_utils import KubernetesManifestOptions

from scanloom.kubeflow.pipeline import make_compare_pipeline, make_predict_pipeline, make_train_pipeline
from scanloom.kubeflow.pods import Images, make_components


def compile_all(out: Path, images: Images) -> None:
    """Write components/, pipelines/ for uploading, and the same pipelines as resources in k8s/pipelines/."""
    components = make_components(images)
    for folder in "components", "pipelines", "k8s/pipelines":
        (out / folder).mkdir(parents=True, exist_ok=True)
    for name, component in components.items():
        Compiler().compile(component, str(out / "components" / f"{name}.yaml"))
    makers = {"train": make_train_pipeline, "predict": make_predict_pipeline, "compare": make_compare_pipeline}
    for name, make in makers.items():
        pipeline = make(components)
        file = out / "pipelines" / f"{name}.yaml"
        Compiler().compile(pipeline, str(file))
        options = KubernetesManifestOptions(
            pipeline_name=pipeline.name, pipeline_version_name=version_name(file), include_pipeline_manifest=True
        )
        resource = str(out / "k8s" / "pipelines" / file.name)
        Compiler().compile(pipeline, resource, kubernetes_manifest_format=True, kubernetes_manifest_options=options)


def version_name(file: Path) -> str:
    """Name a pipeline version after a hash of its file, because KFP cannot change an uploaded version."""
    return f"scanloom-{file.stem}-{hashlib.sha256(file.read_bytes()).hexdigest()[:12]}"
