"""The training DAG."""

from collections.abc import Callable, Mapping

from kfp import dsl
from kfp.dsl.base_component import BaseComponent

from scanloom.kubeflow.components import FUNCTIONS


def make_components(image: str) -> dict[str, BaseComponent]:
    """`image` must hold scanloom: nothing is installed at run time."""
    # Previews would copy parts of artifacts into KFP's own store.
    wrap: Callable = dsl.component(base_image=image, install_kfp_package=False, artifact_previews=False)
    return {function.__name__: wrap(function) for function in FUNCTIONS}


def make_train_pipeline(components: Mapping[str, BaseComponent]) -> BaseComponent:
    @dsl.pipeline(name="scanloom-train", pipeline_config=dsl.PipelineConfig(artifact_previews=False))
    def train_pipeline(
        data: str,
        run_folder: str,
        model_name: str = "",
        preset: str = "",
        minutes: float = 0.0,
        steps: int = 0,
        settings: str = "",
    ) -> None:
        """From scans and labels to an evaluated, registered model.

        Args:
            data: A case sheet or data folder, at a path that every pod sees.
            run_folder: Where the steps keep their results, at a path that every pod sees.
            model_name: The name to register. Empty: the data folder's.
            preset: Empty, or full for SRGAN, morphology, the searched network and ACQN-H.
            minutes: Wall time for all fitting. 0: steps, or else a budget that follows from the data.
            steps: Steps for all fitting, for a run that repeats exactly.
            settings: Further settings, as KEY=VALUE with spaces between them.
        """

        def task(name: str, **inputs: object) -> dsl.PipelineTask:
            # KFP's cache sees neither data nor code. The steps reuse their own results.
            return components[name](run_folder=run_folder, **inputs).set_caching_options(False)

        start = task(
            "start", data=data, model_name=model_name, preset=preset, minutes=minutes, steps=steps, settings=settings
        )
        listed = task("fingerprint").after(start).output
        split = task("split", converted=task("convert", listed=listed).output).output
        resolved = task("super_resolve", split=split).output
        planned = task("plan", split=split, resolved=resolved).output
        prepared = task("preprocess", split=split, resolved=resolved, planned=planned).output
        searched = task("search", split=split, prepared=prepared).output
        with dsl.ParallelFor(task("list_folds", split=split, prepared=prepared, searched=searched).output) as job:
            trained = task("train", job=job).output
        fitted = {"split": split, "resolved": resolved, "searched": searched}
        assembled = task("assemble", **fitted, prepared=prepared, folds=dsl.Collected(trained)).output
        evaluated = task("evaluate", split=split, assembled=assembled).output
        registered = task("register", **fitted, assembled=assembled, evaluated=evaluated).output
        task("report", **fitted, assembled=assembled, evaluated=evaluated, registered=registered)

    return train_pipeline
