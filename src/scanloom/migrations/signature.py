"""The run digest that release 0.1 stored in a ledger. It tells whether a scheduled run has anything new to train on."""

from collections.abc import Iterable

# Release 0.1's digest of its own source.
CODE_VERSION = "7c89c3960709b1fb"
# Release 0.1's settings by section, in the order in which they were hashed.
SETTINGS = {
    "": "name preset minutes steps epochs seed device folds share_pictures warm_start",
    "data": (
        "task series phase structures empty_if_missing ignore_label exclude skip_bad_cases patient_pattern "
        "test_share validation_share fill_nan settle_minutes"
    ),
    "super_resolution": (
        "method scale shrink_back share blocks width weights adversarial_share perceptual perceptual_weights"
    ),
    "morphology": "operations size",
    "network": "kind encoder weights pretrained neighbours",
    "plan": (
        "spacing pooling resize window normalisation patch batch width depth blocks members warped_share "
        "mirror_axes suit_layers layers"
    ),
    "search": (
        "enabled method cost_weight share trial trial_share keep_weights nodes architecture_rate architecture_every"
    ),
    "training": (
        "optimizer learning_rate encoder_rate weight_decay as_published curvature order entropy_weight crop "
        "vary_intensities last_fit"
    ),
    "gate": "patients margin label_margin",
}


def settings_in_release_0_1(settings: dict[str, object], changed: Iterable[str]) -> dict[str, object] | None:
    """Turn settings by dotted key into the tree that release 0.1 digested.

    `changed` lists the settings that differ from their defaults. The result is None if release 0.1 lacked any of them.
    """
    for key in changed:
        section, _, name = key.rpartition(".")
        if name not in SETTINGS.get(section, "").split():
            return None
    tree: dict[str, object] = {}
    for section, names in SETTINGS.items():
        if section:
            tree[section] = {name: settings[f"{section}.{name}"] for name in names.split()}
        else:
            tree |= {name: settings[name] for name in names.split()}
    return tree
