# PIPELINE DEFINITION
# Name: super-resolve
# Description: Trains SRGAN on the training patients, and enlarges their scans.
# Inputs:
#    run_folder: str
components:
  comp-super-resolve:
    executorLabel: exec-super-resolve
    inputDefinitions:
      parameters:
        run_folder:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-super-resolve:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - super_resolve
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef super_resolve(run_folder: str) -> None:\n    \"\"\"Trains SRGAN\
          \ on the training patients, and enlarges their scans.\"\"\"\n    from scanloom.kubeflow\
          \ import tasks\n\n    tasks.run_pod(run_folder, \"super_resolve\")\n\n"
        image: scanloom:0.1.0-cuda
pipelineInfo:
  name: super-resolve
root:
  dag:
    tasks:
      super-resolve:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-super-resolve
        inputs:
          parameters:
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: super-resolve
  inputDefinitions:
    parameters:
      run_folder:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
