# PIPELINE DEFINITION
# Name: prepare-fold
# Description: Super-resolves, plans and preprocesses for all training runs on one fold.
# Inputs:
#    item: str
#    run_folder: str
components:
  comp-prepare-fold:
    executorLabel: exec-prepare-fold
    inputDefinitions:
      parameters:
        item:
          parameterType: STRING
        run_folder:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-prepare-fold:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - prepare_fold
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef prepare_fold(run_folder: str, item: str) -> None:\n    \"\"\"\
          Super-resolves, plans and preprocesses for all training runs on one fold.\"\
          \"\"\n    from scanloom.kubeflow import study_tasks\n\n    study_tasks.prepare_fold(run_folder,\
          \ int(item))\n\n"
        image: scanloom:0.1.0-cuda
pipelineInfo:
  name: prepare-fold
root:
  dag:
    tasks:
      prepare-fold:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-prepare-fold
        inputs:
          parameters:
            item:
              componentInputParameter: item
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: prepare-fold
  inputDefinitions:
    parameters:
      item:
        parameterType: STRING
      run_folder:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
