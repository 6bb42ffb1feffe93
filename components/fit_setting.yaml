# PIPELINE DEFINITION
# Name: fit-setting
# Description: Searches, trains and scores one setting on one fold, with one seed.
# Inputs:
#    item: str
#    run_folder: str
components:
  comp-fit-setting:
    executorLabel: exec-fit-setting
    inputDefinitions:
      parameters:
        item:
          parameterType: STRING
        run_folder:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-fit-setting:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - fit_setting
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef fit_setting(run_folder: str, item: str) -> None:\n    \"\"\"\
          Searches, trains and scores one setting on one fold, with one seed.\"\"\"\
          \n    from scanloom.kubeflow import study_tasks\n\n    study_tasks.train_group(run_folder,\
          \ item)\n\n"
        image: scanloom:0.1.0-cuda
pipelineInfo:
  name: fit-setting
root:
  dag:
    tasks:
      fit-setting:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-fit-setting
        inputs:
          parameters:
            item:
              componentInputParameter: item
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: fit-setting
  inputDefinitions:
    parameters:
      item:
        parameterType: STRING
      run_folder:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
