name: stored-pictures
preset: full
minutes: null
steps: 250
epochs: null
seed: 0
device: auto
folds: 1
share_pictures: false
warm_start: false
data:
  # Until you edit the patterns below, each run infers them again.
  inferred_patterns: xc11f1a3d
  task: null
  images:
  - images/{case}.png
  masks:
  - labels/{case}.png
  ignore_files: []
  series: []
  phase: null
  structures: []
  empty_if_missing: []
  ignore_label: null
  background: null
  exclude: []
  skip_bad_cases: false
  patient_column: null
  new_patients: false
  patient_pattern: null
  relabelled: []
  test_share: 0.2
  validation_share: 0.1
  fill_nan: null
  settle_minutes: 5.0
super_resolution:
  method: srgan
  scale: 2
  shrink_back: false
  share: 0.1
  blocks: 1
  width: 4
  weights: null
  adversarial_share: 0.4
  perceptual: null
  perceptual_weights: null
morphology:
  operations:
  - erosion
  - closing
  size: 3
network:
  kind: null
  encoder: null
  weights: null
  pretrained: true
  neighbours: 1
plan:
  spacing: null
  pooling: null
  resize: null
  window: null
  normalisation:
  - zscore
  patch:
  - 64
  - 64
  batch: 3
  width: 4
  depth: 2
  blocks: 1
  members: 1
  warped_share: 0.8
  mirror_axes: []
  suit_layers: false
  layers: 'off'
search:
  enabled: true
  method: gates
  cost_weight: 0.1
  share: 0.1
  trial: false
  trial_share: 0.08
  keep_weights: true
  nodes: 1
  architecture_rate: 0.05
  architecture_every: 3
training:
  optimizer: acqnh
  learning_rate: null
  encoder_rate: 0.05
  weight_decay: null
  as_published: false
  curvature: true
  order: 2.0
  entropy_weight: 1.0
  crop: null
  vary_intensities: true
  last_fit: 0.5
gate:
  patients: 10
  margin: 0.01
  label_margin: 0.03
