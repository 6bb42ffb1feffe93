# PIPELINE DEFINITION
# Name: convert
# Description: Audits every case, and brings it to one form.
# Inputs:
#    listed: str
#    run_folder: str
# Outputs:
#    Output: str
components:
  comp-convert:
    executorLabel: exec-convert
    inputDefinitions:
      parameters:
        listed:
          parameterType: STRING
        run_folder:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-convert:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - convert
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef convert(run_folder: str, listed: str) -> str:\n    \"\"\"Audits\
          \ every case, and brings it to one form.\"\"\"\n    from scanloom.kubeflow.tasks\
          \ import run_step\n\n    return run_step(\"convert\", run_folder, listed=listed)\n\
          \n"
        image: scanloom:0.1.0
pipelineInfo:
  name: convert
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: convert
    tasks:
      convert:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-convert
        inputs:
          parameters:
            listed:
              componentInputParameter: listed
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: convert
  inputDefinitions:
    parameters:
      listed:
        parameterType: STRING
      run_folder:
        parameterType: STRING
  outputDefinitions:
    parameters:
      Output:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
