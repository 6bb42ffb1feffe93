name: stored-volumes
preset: default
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
  inferred_patterns: x8b4abb17
  task: null
  images:
  - images/{case}.nii.gz
  masks:
  - labels/{case}.nii.gz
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
  method: 'off'
  scale: 2
  shrink_back: false
  share: 0.1
  blocks: null
  width: null
  weights: null
  adversarial_share: 0.4
  perceptual: null
  perceptual_weights: null
morphology:
  operations: []
  size: 5
network:
  kind: null
  encoder: null
  weights: null
  pretrained: true
  neighbours: 1
plan:
  spacing:
  - 1.0
  - 1.0
  - 1.5
  pooling: null
  resize: null
  window: null
  normalisation:
  - zscore
  patch:
  - 16
  - 16
  - 12
  batch: 2
  width: 4
  depth: 2
  blocks: 1
  members: 1
  warped_share: 0.8
  mirror_axes:
  - 0
  suit_layers: false
  layers: 'off'
search:
  enabled: null
  method: gates
  cost_weight: 0.1
  share: 0.1
  trial: true
  trial_share: 0.08
  keep_weights: true
  nodes: 3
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
