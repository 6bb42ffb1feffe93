"""What a run did, in words and figures for its report."""

from scanloom.networks.architecture import Architecture
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.resumable_training import steps_per_epoch
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.steps.assemble import Assembled
from scanloom.pipeline.steps.search import Searched
from scanloom.pipeline.steps.super_resolve import SuperResolved
from scanloom.rendering.pages import format_figure
from scanloom.wording import count

OPTIMIZERS = {
    "acqnh": "ACQN-H",
    "adamw": "AdamW",
    "adam": "Adam",
    "sgd": "SGD",
    "adabound": "AdaBound",
    "apollo": "Apollo",
}


def describe_methods(
    run: Run, split: Split, resolved: SuperResolved, searched: Searched, assembled: Assembled
) -> dict[str, str]:
    spec = assembled.spec
    settings = run.config.training
    first = assembled.folds[0].history
    optimizer = f"{OPTIMIZERS[settings.optimizer]}, at a peak learning rate of {settings.peak_learning_rate:g}"
    if "share_above_floor" in first.curves:
        most = max(share for _, share in first.curves["share_above_floor"])
        optimizer += f"; at most {most:.1%} of weights were seen with their curvature above its floor"
    operations, size = spec.morphology.operations, spec.morphology.size
    methods = {
        "task": split.describe_task(),
        "patients": split.describe(),
        "super-resolution": _describe_super_resolution(run, split, resolved),
        "morphology": f"{', '.join(operations)}; {size} x {size}" if operations else "off",
        **spec.plan.describe(),
    }
    if spec.architecture.encoder:
        methods["encoder"] = _describe_encoder(run, split, spec.architecture)
    methods["optimizer"] = optimizer
    minutes = first.seconds / 60
    methods["training"] = f"{count(spec.folds, 'fold')} of {count(first.steps, 'step')}, in {minutes:.1f} minutes"
    if run.config.epochs:
        methods["epochs"] = _describe_epochs(run, split, searched, assembled)
    methods |= split.task.describe_prediction(spec)
    validation = format_figure(assembled.validation_score)
    if assembled.folds[0].had_last_fit and not split.parent:
        validation += ", measured before those patients joined the end of training"
    methods[f"validation {split.measure}"] = validation
    methods["data fingerprint"] = split.fingerprint
    return methods


def figures_by_epoch(run: Run, split: Split, assembled: Assembled) -> list[tuple[float, ...]]:
    """Rows of epoch and validation accuracy, IoU and Dice, for the first fold. Empty without `training.crop`."""
    if not run.config.training.crop:
        return []
    curves = assembled.folds[0].history.curves
    steps = steps_per_epoch(run.config, split)
    points = zip(*(curves.get(f"validation_{name}", []) for name in ("accuracy", "iou", "dice")), strict=True)
    return [(point[0][0] / steps, *(value for _, value in point)) for point in points]


def _describe_encoder(run: Run, split: Split, network: Architecture) -> str:
    settings = run.config.network
    if split.parent:
        origin = "the earlier version's"
    elif not settings.pretrained:
        origin = "random"
    elif settings.weights:
        origin = "pretrained, from a file"
    else:
        origin = "pretrained, from the model hub"
    text = f"{network.encoder}, whose initial weights were {origin}"
    if network.raters:
        text += f"; {network.raters} raters"
        if not split.raters:
            text += ", simulated from their agreement"
    return text


def _describe_super_resolution(run: Run, split: Split, resolved: SuperResolved) -> str:
    generator, history = resolved.generator, resolved.history
    if not generator:
        return "off"
    parts = [generator.title]
    if history:
        size = f"{count(generator.blocks, 'block')} of {generator.width} channels"
        parts.append(f"{size}, trained for {count(history.steps, 'step')}")
        if "discriminator_loss" in history.curves:
            perceptual = run.config.super_resolution.perceptual
            content = f"{perceptual} features" if perceptual else "pixels"
            parts.append(f"the last of them with the adversarial loss and {content}")
    elif generator.method != "bicubic":
        parts.append("from the version that the run started from" if split.parent else "with the given weights")
    if generator.shrink_back:
        parts.append("shrunk back after morphology")
    return "; ".join(parts)


def _describe_epochs(run: Run, split: Split, searched: Searched, assembled: Assembled) -> str:
    config = run.config
    steps = steps_per_epoch(config, split)
    stages = {"the search": searched.history, "training": assembled.folds[0].history}
    done = " and ".join(f"{history.steps / steps:.1f} for {name}" for name, history in stages.items() if history)
    text = f"{done}, at {steps:.0f} steps an epoch."
    if config.minutes or config.steps:
        text += f" The settings ask for {config.epochs}, which the budget replaced."
        text += " Each schedule was scaled to its share of the budget."
    return text
