"""The DAGs. KFP's run form shows only each parameter's name and default, so the descriptions list the choices."""

from kfp.dsl.base_component import BaseComponent

from scanloom.kubeflow.dag import Components, Dag
from scanloom.pipeline.graph import PODS

# For each optional pod: its group's title, and the task and output that say whether it runs.
# The UI cuts a group's title off after 16 characters.
OPTIONAL_PODS = {
    "super_resolve": ("Super-resolution", "check", "super_resolves"),
    "plan": ("Plan on GPU", "check", "has_gpu"),
    "search": ("NAS search", "preprocess", "Output"),
}


def make_train_pipeline(components: Components) -> BaseComponent:
    dag = Dag(components)

    def train_pipeline(
        data_uri: str,
        model_name: str,
        preset: str = "auto",
        minutes: str = "auto",
        folds: str = "auto",
        optimizer: str = "auto",
        search: str = "auto",
        super_resolution: str = "auto",
        gpu_pool: str = "auto",
        gpu_count: str = "1",
        start_from_champion: bool = False,
        retrain_if_unchanged: bool = False,
        other_settings: str = "none",
        run_folder: str = "auto",
    ) -> None:
        """From scans and labels to an evaluated, registered model. Only `data_uri` and `model_name` are needed.

        - `data_uri`: s3://BUCKET/PREFIX of a data set or a case sheet.
        - `model_name`: the name to register.
        - `preset`: auto, full, oct-layers, oct-paper, chest-xray, lung-infection, liver or optic-disc.
        - `minutes`: auto, or the time to train for. `folds`: auto, or 1 to 20, each in a pod of its own.
        - `optimizer`: auto, acqnh, adamw, adam, sgd, adabound or apollo.
        - `search`: auto, on or off.
        - `super_resolution`: auto, srgan, edsr, wdsr, bicubic or off.
        - `gpu_pool`: auto, cpu, gke, eks, aks or nvidia; KIND:NAME picks one pool. `gpu_count`: GPUs for each fold.
        - `start_from_champion`: start training from the current champion's weights.
        - `retrain_if_unchanged`: train even if the data and the settings are those of the last finished run.
        - `other_settings`: none, or KEY=VALUE KEY=VALUE. `run_folder`: leave it at auto on a cluster.
        """
        dag.start(
            "check",
            data=data_uri,
            model_name=model_name,
            preset=preset,
            minutes=minutes,
            folds=folds,
            optimizer=optimizer,
            search=search,
            super_resolution=super_resolution,
            start_from_champion=start_from_champion,
            retrain_if_unchanged=retrain_if_unchanged,
            other_settings=other_settings,
            gpu_pool=gpu_pool,
            gpu_count=gpu_count,
            run_folder=run_folder,
        )
        with dag.work("Train a model", "results", model_name=model_name, run_folder=run_folder):
            _convert_in_shards(dag)
            _add_steps(dag)

    return dag.compile("scanloom-train", train_pipeline)


def make_compare_pipeline(components: Components) -> BaseComponent:
    dag = Dag(components)

    def compare_pipeline(
        data_uri: str,
        model_name: str,
        study: str = "none",
        vary: str = "none",
        tune: str = "none",
        minutes: str = "auto",
        folds: str = "auto",
        seeds: str = "auto",
        labels: str = "auto",
        gpu_pool: str = "auto",
        other_settings: str = "none",
        run_folder: str = "auto",
    ) -> None:
        """Compares settings by cross-validation, with a pod for each training. Give `study` or `vary`.

        - `data_uri`: s3://BUCKET/PREFIX of a data set or a case sheet.
        - `model_name`: the model whose test patients are left out. Nothing is registered.
        - `study`: none, oct-paper, acqn-h-paper, or s3://BUCKET/FILE.yaml.
        - `vary`: none, or the settings to compare, as KEY=A,B KEY=A,B.
        - `tune`: none, or the values to choose from on validation, as KEY=A,B.
        - `minutes`: auto, or the time for each training. `folds`: auto, which is 5, or a number.
        - `seeds`: auto, or such as 0,1,2. `labels`: auto, which is all, or the numbers of the labels to score.
        - `gpu_pool`: auto, cpu, gke, eks, aks or nvidia; KIND:NAME picks one pool.
        - `other_settings`: none, or KEY=VALUE KEY=VALUE. `run_folder`: leave it at auto on a cluster.
        """
        check = dag.start(
            "check_study",
            data=data_uri,
            model_name=model_name,
            study=study,
            vary=vary,
            tune=tune,
            minutes=minutes,
            folds=folds,
            seeds=seeds,
            labels=labels,
            other_settings=other_settings,
            gpu_pool=gpu_pool,
            run_folder=run_folder,
        )
        with dag.work("Run the study", "study_results", model_name=model_name, run_folder=run_folder):
            _convert_in_shards(dag)
            dag.add("audit_study")
            dag.add_each("Prepare folds", "prepare_fold", check.outputs["folds"])
            dag.add_each("Train settings", "fit_setting", dag.add("list_fits").outputs["Output"])
            dag.add("compare")

    return dag.compile("scanloom-compare", compare_pipeline)


def make_predict_pipeline(components: Components) -> BaseComponent:
    dag = Dag(components)

    def predict_pipeline(
        model_name: str, scans_uri: str, masks_uri: str, overwrite_masks: bool = False, gpu_pool: str = "auto"
    ) -> None:
        """Writes a mask for each scan, with a registered model.

        - `model_name`: NAME for its champion, NAME@ALIAS or NAME/VERSION.
        - `scans_uri`: s3://BUCKET/PREFIX of a folder of scans, a case sheet or one scan.
        - `masks_uri`: s3://BUCKET/PREFIX to write to.
        - `overwrite_masks`: replace masks that differ from the prediction.
        - `gpu_pool`: auto, cpu, gke, eks, aks or nvidia; KIND:NAME picks one pool.
        """
        check = dag.start("check_prediction", model=model_name, scans=scans_uri, gpu_pool=gpu_pool)
        with dag.work("Predict scans", "prediction_results"):
            version = check.outputs["version"]
            dag.add("predict", model=version, scans=scans_uri, masks=masks_uri, overwrite=overwrite_masks)

    return dag.compile("scanloom-predict", predict_pipeline)


def _add_steps(dag: Dag) -> None:
    """Add a task for each pod of the step graph, after the first."""
    first, *later = PODS
    tasks = {first.name: dag.first}
    for pod in later:
        if pod.per_fold:
            dag.add_each(f"{pod.title} each fold", pod.name, dag.first.outputs["folds"])
        elif pod.is_optional:
            title, decider, output = OPTIONAL_PODS[pod.name]
            dag.add_optional(title, pod.name, only_if=tasks[decider].outputs[output])
        else:
            tasks[pod.name] = dag.add(pod.name)


def _convert_in_shards(dag: Dag) -> None:
    """Add the conversion pods, which run only if there are many new scans. Otherwise the audit pod converts them."""
    outputs = dag.first.outputs
    dag.add_each("Bulk conversion", "convert", outputs["shards"], only_if=outputs["has_shards"])
