# PIPELINE DEFINITION
# Name: start
# Description: Checks the settings, and claims the run folder.
# Inputs:
#    data: str
#    minutes: float
#    model_name: str
#    preset: str
#    run_folder: str
#    settings: str
#    steps: int
components:
  comp-start:
    executorLabel: exec-start
    inputDefinitions:
      parameters:
        data:
          parameterType: STRING
        minutes:
          parameterType: NUMBER_DOUBLE
        model_name:
          parameterType: STRING
        preset:
          parameterType: STRING
        run_folder:
          parameterType: STRING
        settings:
          parameterType: STRING
        steps:
          parameterType: NUMBER_INTEGER
deploymentSpec:
  executors:
    exec-start:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - start
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef start(data: str, run_folder: str, model_name: str, preset: str,\
          \ minutes: float, steps: int, settings: str) -> None:\n    \"\"\"Checks\
          \ the settings, and claims the run folder.\"\"\"\n    from scanloom.kubeflow\
          \ import tasks\n\n    options = {\"name\": model_name, \"preset\": preset,\
          \ \"minutes\": minutes, \"steps\": steps}\n    tasks.start(data, run_folder,\
          \ options, settings)\n\n"
        image: scanloom:0.1.0
pipelineInfo:
  name: start
root:
  dag:
    tasks:
      start:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-start
        inputs:
          parameters:
            data:
              componentInputParameter: data
            minutes:
              componentInputParameter: minutes
            model_name:
              componentInputParameter: model_name
            preset:
              componentInputParameter: preset
            run_folder:
              componentInputParameter: run_folder
            settings:
              componentInputParameter: settings
            steps:
              componentInputParameter: steps
        taskInfo:
          name: start
  inputDefinitions:
    parameters:
      data:
        parameterType: STRING
      minutes:
        parameterType: NUMBER_DOUBLE
      model_name:
        parameterType: STRING
      preset:
        parameterType: STRING
      run_folder:
        parameterType: STRING
      settings:
        parameterType: STRING
      steps:
        parameterType: NUMBER_INTEGER
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
