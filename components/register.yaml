# PIPELINE DEFINITION
# Name: register
# Description: Records the run in MLflow, registers its model, promotes it if the gate says so, and writes the report.
# Inputs:
#    run_folder: str
components:
  comp-register:
    executorLabel: exec-register
    inputDefinitions:
      parameters:
        run_folder:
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

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef register(run_folder: str) -> None:\n    \"\"\"Records the run\
          \ in MLflow, registers its model, promotes it if the gate says so, and writes\
          \ the report.\"\"\"\n    from scanloom.kubeflow import tasks\n\n    tasks.register(run_folder)\n\
          \n"
        image: scanloom:0.1.0-cpu
pipelineInfo:
  name: register
root:
  dag:
    tasks:
      register:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-register
        inputs:
          parameters:
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: register
  inputDefinitions:
    parameters:
      run_folder:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
