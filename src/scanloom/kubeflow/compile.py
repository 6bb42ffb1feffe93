"""The pipeline and its components as YAML."""

from pathlib import Path

from kfp.compiler import Compiler

from scanloom.kubeflow.pipeline import make_components, make_train_pipeline


def compile_all(out: Path, image: str) -> None:
    components = make_components(image)
    targets = {out / "components" / f"{name}.yaml": component for name, component in components.items()}
    targets[out / "pipelines" / "train.yaml"] = make_train_pipeline(components)
    for path, component in targets.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        Compiler().compile(component, str(path))
