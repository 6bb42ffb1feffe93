# PIPELINE DEFINITION
# Name: plan
# Description: Chooses spacing, normalisation, patch and network size, by timing the pool's GPU.
# Inputs:
#    run_folder: str
components:
  comp-plan:
    executorLabel: exec-plan
    inputDefinitions:
      parameters:
        run_folder:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-plan:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - plan
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef plan(run_folder: str) -> None:\n    \"\"\"Chooses spacing, normalisation,\
          \ patch and network size, by timing the pool's GPU.\"\"\"\n    from scanloom.kubeflow\
          \ import tasks\n\n    tasks.run_pod(run_folder, \"plan\")\n\n"
        image: scanloom:0.1.0-cuda
pipelineInfo:
  name: plan
root:
  dag:
    tasks:
      plan:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-plan
        inputs:
          parameters:
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: plan
  inputDefinitions:
    parameters:
      run_folder:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
