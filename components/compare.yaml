# PIPELINE DEFINITION
# Name: compare
# Description: Compares the settings, writes the report, and records the study in MLflow.
# Inputs:
#    run_folder: str
components:
  comp-compare:
    executorLabel: exec-compare
    inputDefinitions:
      parameters:
        run_folder:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-compare:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - compare
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef compare(run_folder: str) -> None:\n    \"\"\"Compares the settings,\
          \ writes the report, and records the study in MLflow.\"\"\"\n    from scanloom.kubeflow\
          \ import study_tasks\n\n    study_tasks.compare(run_folder)\n\n"
        image: scanloom:0.1.0-cpu
pipelineInfo:
  name: compare
root:
  dag:
    tasks:
      compare:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-compare
        inputs:
          parameters:
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: compare
  inputDefinitions:
    parameters:
      run_folder:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
