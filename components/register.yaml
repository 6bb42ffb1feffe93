# PIPELINE DEFINITION
# Name: register
# Description: Records the run in MLflow, and registers its model.
# Inputs:
#    assembled: str
#    evaluated: str
#    resolved: str
#    run_folder: str
#    searched: str
#    split: str
# Outputs:
#    Output: str
components:
  comp-register:
    executorLabel: exec-register
    inputDefinitions:
      parameters:
        assembled:
          parameterType: STRING
        evaluated:
          parameterType: STRING
        resolved:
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
    exec-register:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - register
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef register(run_folder: str, split: str, resolved: str, searched:\
          \ str, assembled: str, evaluated: str) -> str:\n    \"\"\"Records the run\
          \ in MLflow, and registers its model.\"\"\"\n    from scanloom.kubeflow.tasks\
          \ import run_step\n\n    return run_step(\n        \"register\",\n     \
          \   run_folder,\n        split=split,\n        resolved=resolved,\n    \
          \    searched=searched,\n        assembled=assembled,\n        evaluated=evaluated,\n\
          \    )\n\n"
        image: scanloom:0.1.0
pipelineInfo:
  name: register
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: register
    tasks:
      register:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-register
        inputs:
          parameters:
            assembled:
              componentInputParameter: assembled
            evaluated:
              componentInputParameter: evaluated
            resolved:
              componentInputParameter: resolved
            run_folder:
              componentInputParameter: run_folder
            searched:
              componentInputParameter: searched
            split:
              componentInputParameter: split
        taskInfo:
          name: register
  inputDefinitions:
    parameters:
      assembled:
        parameterType: STRING
      evaluated:
        parameterType: STRING
      resolved:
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
