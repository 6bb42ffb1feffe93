# PIPELINE DEFINITION
# Name: train
# Description: Trains the chosen network on one fold.
# Inputs:
#    fold: int
#    prepared: str
#    run_folder: str
#    searched: str
#    split: str
# Outputs:
#    Output: str
components:
  comp-train:
    executorLabel: exec-train
    inputDefinitions:
      parameters:
        fold:
          parameterType: NUMBER_INTEGER
        prepared:
          parameterType: STRING
        run_folder:
          parameterType: STRING
        searched:
          parameterType: STRING
        split:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-train:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train(run_folder: str, split: str, prepared: str, searched: str,\
          \ fold: int) -> str:\n    \"\"\"Trains the chosen network on one fold.\"\
          \"\"\n    from scanloom.kubeflow.tasks import run_step\n\n    return run_step(\n\
          \        \"train\", run_folder, split=split, prepared=prepared, searched=searched,\
          \ fold=int(fold), in_parallel=True\n    )\n\n"
        image: scanloom:0.1.0
pipelineInfo:
  name: train
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: train
    tasks:
      train:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-train
        inputs:
          parameters:
            fold:
              componentInputParameter: fold
            prepared:
              componentInputParameter: prepared
            run_folder:
              componentInputParameter: run_folder
            searched:
              componentInputParameter: searched
            split:
              componentInputParameter: split
        taskInfo:
          name: train
  inputDefinitions:
    parameters:
      fold:
        parameterType: NUMBER_INTEGER
      prepared:
        parameterType: STRING
      run_folder:
        parameterType: STRING
      searched:
        parameterType: STRING
      split:
        parameterType: STRING
  outputDefinitions:
    parameters:
      Output:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
