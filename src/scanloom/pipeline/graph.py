"""The steps of a run, in order. The local runner, the Kubeflow pipeline and studies all follow this list."""

from scanloom.pipeline.step import ALL_SETTINGS, Pod, Step

CHECK = Pod("check", "Check form and data")
AUDIT = Pod("audit", "Audit and split")
SUPER_RESOLVE = Pod("super_resolve", "Super-resolve", uses_gpu=True, is_optional=True)
PLAN = Pod("plan", "Plan", uses_gpu=True, is_optional=True)
PREPROCESS = Pod("preprocess", "Preprocess")
SEARCH = Pod("search", "Search NAS-Unet", uses_gpu=True, is_optional=True)
TRAIN = Pod("train", "Train", uses_gpu=True, per_fold=True)
EVALUATE = Pod("evaluate", "Evaluate and gate", uses_gpu=True)
REGISTER = Pod("register", "Register and report")

# The settings that budgets are computed from. A step's cache key holds the computed budget, not these settings.
# A study's arms can then share that step, as long as their budgets are equal.
BUDGET = (
    "minutes",
    "steps",
    "epochs",
    "folds",
    "device",
    "plan.batch",
    "training.crop",
    "search.enabled",
    "search.method",
    "search.share",
    "search.trial",
    "search.trial_share",
    "super_resolution",
)
# The settings that `supervised_objective` reads.
TRAINING = ("training", "seed", "device", "folds", "network.pretrained", "network.weights")
CHECKED_BY_SPLIT = (
    "preset",
    "warm_start",
    "super_resolution",
    "morphology",
    "plan",
    "network",
    "search.enabled",
    "training.crop",
)

STEPS = (
    # `fingerprint` compares all settings with those of the last finished run.
    Step("fingerprint", CHECK, version=2, settings=("data",), unkeyed_settings=(ALL_SETTINGS,)),
    Step("convert", AUDIT, version=2, inputs=("fingerprint",), settings=("data",), unkeyed_settings=("name",)),
    Step(
        "split",
        AUDIT,
        version=1,
        inputs=("convert",),
        settings=("data", "folds"),
        # `split` checks these settings against the data and the champion. On a warm start, the parent's version is
        # added to the cache key.
        unkeyed_settings=CHECKED_BY_SPLIT,
    ),
    Step(
        "super_resolve",
        SUPER_RESOLVE,
        version=1,
        inputs=("split",),
        settings=("super_resolution", "seed", "device"),
        unkeyed_settings=BUDGET,
    ),
    Step(
        "plan",
        PLAN,
        version=2,
        inputs=("split", "super_resolve"),
        settings=("plan", "network", "morphology", "device", "search.enabled"),
        # `plan` reads `training` and `search` only to time a step. Leaving them out of the key lets a study compare
        # optimizers on the same plan.
        unkeyed_settings=(*BUDGET, "training", "search"),
    ),
    Step("preprocess", PREPROCESS, version=1, inputs=("split", "super_resolve", "plan"), settings=("morphology",)),
    Step(
        "record_split",
        PREPROCESS,
        version=1,
        inputs=("convert", "split"),
        unkeyed_settings=("data", "folds", *CHECKED_BY_SPLIT),
    ),
    Step("search", SEARCH, version=1, inputs=("split", "preprocess"), settings=("search", *TRAINING)),
    Step(
        "train",
        TRAIN,
        version=1,
        inputs=("split", "preprocess", "search"),
        settings=(*TRAINING, "search.keep_weights"),
        unkeyed_settings=BUDGET,
    ),
    Step(
        "assemble",
        EVALUATE,
        version=2,
        inputs=("split", "super_resolve", "preprocess", "search", "train"),
        settings=("data.series", "data.phase", "data.fill_nan", "morphology", "device"),
    ),
    Step("evaluate", EVALUATE, version=2, inputs=("split", "assemble"), settings=("device",)),
    Step("gate", EVALUATE, version=2, inputs=("split", "assemble", "evaluate"), settings=("gate", "device")),
    Step(
        "register",
        REGISTER,
        version=1,
        inputs=("split", "super_resolve", "search", "assemble", "evaluate", "gate"),
        unkeyed_settings=(ALL_SETTINGS,),  # `register` runs every time, and records the public settings
    ),
    Step(
        "report",
        REGISTER,
        version=1,
        inputs=("split", "super_resolve", "search", "assemble", "evaluate", "register"),
        settings=("share_pictures",),
        unkeyed_settings=(ALL_SETTINGS,),  # `report` runs every time, and describes the settings
    ),
)

PODS = tuple(dict.fromkeys(step.pod for step in STEPS))


def step_named(name: str) -> Step:
    for step in STEPS:
        if step.name == name:
            return step
    raise LookupError(f"There is no step {name!r}. The steps are {', '.join(step.name for step in STEPS)}.")


def steps_until(name: str) -> tuple[Step, ...]:
    """All steps up to and including this one."""
    return STEPS[: STEPS.index(step_named(name)) + 1]


def model_versions() -> dict[str, int]:
    """The versions of the steps that the trained model depends on. Those still at version 1 are left out."""
    needed = {"assemble"}
    for step in reversed(STEPS):
        if step.name in needed:
            needed.update(step.inputs)
    return {step.name: step.version for step in STEPS if step.name in needed and step.version > 1}
