# PIPELINE DEFINITION
# Name: train
# Description: Trains the chosen network on one fold.
# Inputs:
#    item: str
#    run_folder: str
components:
  comp-train:
    executorLabel: exec-train
    inputDefinitions:
      parameters:
        item:
          parameterType: STRING
        run_folder:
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

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train(run_folder: str, item: str) -> None:\n    \"\"\"Trains\
          \ the chosen network on one fold.\"\"\"\n    from scanloom.kubeflow import\
          \ tasks\n\n    tasks.train(run_folder, int(item))\n\n"
        image: scanloom:0.1.0-cuda
pipelineInfo:
  name: train
root:
  dag:
    tasks:
      train:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-train
        inputs:
          parameters:
            item:
              componentInputParameter: item
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: train
  inputDefinitions:
    parameters:
      item:
        parameterType: STRING
      run_folder:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
