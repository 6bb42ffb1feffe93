"""What a run did, in words and figures for its report."""

from scanloom.networks.architecture import Architecture
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.resumable_training import steps_an_epoch
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.steps.assemble import Assembled
from scanloom.pipeline.steps.search import Searched
from scanloom.pipeline.steps.super_resolve import SuperResolved
from scanloom.rendering.pages import format_figure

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
    spec, settings, first = assembled.spec, run.config.training, assembled.folds[0].history
    optimizer = f"{OPTIMIZERS[settings.optimizer]}, at a peak rate of {settings.peak_learning_rate:g}"
    if "share_above_floor" in first.curves:
        most = max(share for _, share in first.curves["share_above_floor"])
        optimizer += f"; at most {most:.1%} of weights were seen with their curvature above its floor"
    operations, size = spec.morphology.operations, spec.morphology.size
    return {
        "task": split.describe_task(),
        "patients": split.describe(),
        "super-resolution": _describe_enlarging(run, split, resolved),
        "morphology": f"{', '.join(operations)}; {size} x {size}" if operations else "off",
        **spec.plan.describe(),
        **({"encoder": _describe_encoder(run, split, spec.architecture)} if spec.architecture.encoder else {}),
        "optimizer": optimizer,
        "training": f"{spec.folds} fold(s) of {first.steps} steps, in {first.seconds / 60:.1f} minutes",
        **({"epochs": _describe_epochs(run, split, searched, assembled)} if run.config.epochs else {}),
        **split.task.describe_prediction(spec),
        f"validation {split.measure}": format_figure(assembled.validation_score)
        + (", before those patients joined the last fit" * (assembled.folds[0].had_last_fit and not split.parent)),
        "data fingerprint": split.fingerprint,
    }


def figures_by_epoch(run: Run, split: Split, assembled: Assembled) -> list[tuple[float, ...]]:
    """Of the first fold, where it trains on a grid of crops."""
    if not run.config.training.crop:
        return []
    curves, steps = assembled.folds[0].history.curves, steps_an_epoch(run.config, split)
    points = zip(*(curves.get(f"validation_{name}", []) for name in ("accuracy", "iou", "dice")), strict=True)
    return [(point[0][0] / steps, *(value for _, value in point)) for point in points]


def _describe_encoder(run: Run, split: Split, network: Architecture) -> str:
    settings = run.config.network
    origin = (
        f"pretrained, from {'a file' if settings.weights else 'the model hub'}" if settings.pretrained else "random"
    )
    raters = f"{network.raters} raters" + ", imagined from their agreement" * (not split.raters)
    parts = [f"{network.encoder}, whose first weights were " + ("the earlier version's" if split.parent else origin)]
    return "; ".join(parts + [raters] * bool(network.raters))


def _describe_enlarging(run: Run, split: Split, resolved: SuperResolved) -> str:
    if not (generator := resolved.generator):
        return "off"
    parts = [generator.title]
    if history := resolved.history:
        parts.append(f"{generator.blocks} blocks of {generator.width} channels, fitted for {history.steps} steps")
        if "discriminator_loss" in history.curves:
            content = run.config.super_resolution.perceptual
            parts.append(
                f"the last of them with the adversarial loss and {f'{content} features' if content else 'pixels'}"
            )
    elif generator.method != "bicubic":
        parts.append("from the version that the run started from" if split.parent else "with the given weights")
    return "; ".join(parts) + "; shrunk back after morphology" * generator.shrink_back


def _describe_epochs(run: Run, split: Split, searched: Searched, assembled: Assembled) -> str:
    config, steps = run.config, steps_an_epoch(run.config, split)
    fits = {"the search": searched.history, "training": assembled.folds[0].history}
    done = " and ".join(f"{history.steps / steps:.1f} for {name}" for name, history in fits.items() if history)
    cut = f" The settings ask for {config.epochs}, which the budget replaced; each schedule was fitted into its share."
    return f"{done}, at {steps:.0f} steps an epoch." + (cut if config.minutes or config.steps else "")
