# PIPELINE DEFINITION
# Name: fingerprint
# Description: Lists the data, and digests its content.
# Inputs:
#    run_folder: str
# Outputs:
#    Output: str
components:
  comp-fingerprint:
    executorLabel: exec-fingerprint
    inputDefinitions:
      parameters:
        run_folder:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-fingerprint:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - fingerprint
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef fingerprint(run_folder: str) -> str:\n    \"\"\"Lists the data,\
          \ and digests its content.\"\"\"\n    from scanloom.kubeflow.tasks import\
          \ run_step\n\n    return run_step(\"fingerprint\", run_folder)\n\n"
        image: scanloom:0.1.0
pipelineInfo:
  name: fingerprint
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: fingerprint
    tasks:
      fingerprint:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-fingerprint
        inputs:
          parameters:
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: fingerprint
  inputDefinitions:
    parameters:
      run_folder:
        parameterType: STRING
  outputDefinitions:
    parameters:
      Output:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
