# Table 3 of the ACQN-H paper. In each fold, ACQN-H tries five orders and the others five learning rates.
settings:
  training.weight_decay: 0 # the paper names none, and scanloom's own is tuned for ACQN-H
  search.enabled: false
  plan.members: 1
vary:
  optimizer:
    Adam:
      training.optimizer: adam
      tune: {training.learning_rate: [0.0003, 0.001, 0.003, 0.01, 0.03]}
    SGD:
      training.optimizer: sgd
      tune: {training.learning_rate: [0.01, 0.03, 0.1, 0.3, 1]}
    AdaBound:
      training.optimizer: adabound
      tune: {training.learning_rate: [0.0003, 0.001, 0.003, 0.01, 0.03]}
    Apollo:
      training.optimizer: apollo
      tune: {training.learning_rate: [0.001, 0.003, 0.01, 0.03, 0.1]}
    ACQN-H:
      training.optimizer: acqnh
      tune: {training.order: [2, 4, 6, 8, 10]}
