"""Named sets of settings to start from."""

CHEST_XRAY = {"data.task": "classes", "network.encoder": "densenet121.tv_in1k", "plan.resize": [224, 224]}
LUNG_INFECTION = {
    "network.kind": "resunet",
    "network.encoder": "resnet34.tv_in1k",
    "training.encoder_rate": 0.2,
    "plan.resize": [352, 352],
    "plan.patch": [256, 256],
    "plan.batch": 4,
}
LIVER = {"data.task": "nested", "network.kind": "resunet", "plan.window": [-200, 250]}
OPTIC_DISC = {
    "data.task": "regions",
    "network.kind": "mrnet",
    "network.encoder": "resnet34.tv_in1k",
    "plan.resize": [512, 512],
    "plan.patch": [224, 224],
    "plan.batch": 4,
}
# The training settings that the ACQN-H paper states.
AS_PUBLISHED = {
    "plan.members": 1,
    "training.as_published": True,
    "training.learning_rate": 0.1,
    "training.encoder_rate": 1,
    "training.weight_decay": 0,
    "training.last_fit": 0,
}

PRESETS: dict[str, dict[str, object]] = {
    "default": {},
    "full": {
        "super_resolution.method": "srgan",
        "morphology.operations": ["erosion", "closing"],
        "search.enabled": True,
        "search.trial": False,
        "training.optimizer": "acqnh",
    },
    "oct-paper": {
        "epochs": 300,
        "super_resolution.method": "srgan",
        "super_resolution.scale": 4,
        "super_resolution.perceptual": "vgg16.tv_in1k",
        # The paper's crops are at the scans' original resolution. SRGAN adds only an eighth to its training time.
        "super_resolution.shrink_back": True,
        "morphology.operations": ["erosion", "closing"],
        "plan.patch": [304, 304],  # the crop, padded so that it can be halved four times
        "plan.batch": 2,
        "plan.depth": 4,
        "plan.members": 1,
        "plan.warped_share": 0,
        "plan.suit_layers": False,
        "plan.pooling": "auto",  # no pooling, even if an earlier config.yaml sets some
        "plan.layers": "measure",
        "search.enabled": True,
        "search.nodes": 7,
        "search.share": 0.45,  # the same share as training gets
        "search.cost_weight": 0,
        "search.architecture_every": 1,
        "search.architecture_rate": 0.001,
        "search.trial": False,
        "search.keep_weights": False,
        "training.crop": [300, 300],
        "training.vary_intensities": False,
        "training.entropy_weight": 0,
        "training.optimizer": "adam",
        "training.learning_rate": 3e-4,
        "training.weight_decay": 5e-5,
        "training.last_fit": 0,
    },
    "oct-layers": {
        "plan.suit_layers": True,
        "plan.layers": "order",
    },
    "chest-xray": {**CHEST_XRAY},
    "chest-xray-paper": {**CHEST_XRAY, **AS_PUBLISHED, "network.encoder": "vgg16.tv_in1k"},
    "lung-infection": {**LUNG_INFECTION},
    "lung-infection-paper": {
        **LUNG_INFECTION,
        **AS_PUBLISHED,
        "network.kind": "inf-net",
        "network.encoder": "res2net50_26w_4s.in1k",
        "plan.patch": [352, 352],
    },
    "liver": {**LIVER},
    "liver-paper": {**LIVER, **AS_PUBLISHED},
    "optic-disc": {**OPTIC_DISC},
    "optic-disc-paper": {**OPTIC_DISC, **AS_PUBLISHED},
}
