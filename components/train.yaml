# PIPELINE DEFINITION
# Name: train
# Description: Trains the chosen network on one fold.
# Inputs:
#    job: str
#    run_folder: str
# Outputs:
#    Output: str
components:
  comp-train:
    executorLabel: exec-train
    inputDefinitions:
      parameters:
        job:
          parameterType: STRING
        run_folder:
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
          \ *\n\ndef train(run_folder: str, job: str) -> str:\n    \"\"\"Trains the\
          \ chosen network on one fold.\"\"\"\n    import json\n\n    from scanloom.kubeflow.tasks\
          \ import run_step\n\n    return run_step(\"train\", run_folder, **json.loads(job),\
          \ in_parallel=True)\n\n"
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
            job:
              componentInputParameter: job
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: train
  inputDefinitions:
    parameters:
      job:
        parameterType: STRING
      run_folder:
        parameterType: STRING
  outputDefinitions:
    parameters:
      Output:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
