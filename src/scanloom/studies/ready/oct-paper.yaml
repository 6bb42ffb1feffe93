# Table 2 of the OCT paper, with the controls that it lacks: bicubic enlargement, and morphology on its own.
settings:
  preset: oct-paper
  # Fixed, because the planner would derive them from the budget left for training, which differs between arms.
  plan.width: 32
  plan.blocks: 2
vary:
  network:
    U-Net: {search.enabled: false}
    NAS-Unet: {search.enabled: true}
  enlargement:
    not enlarged: {super_resolution.method: "off"}
    bicubic: {super_resolution.method: bicubic}
    SRGAN: {super_resolution.method: srgan}
  morphology:
    no morphology: {morphology.operations: []}
    morphology: {morphology.operations: [erosion, closing]}
