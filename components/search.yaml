# PIPELINE DEFINITION
# Name: search
# Description: Searches NAS-Unet's cells, and compares the result with the planned U-Net.
# Inputs:
#    run_folder: str
components:
  comp-search:
    executorLabel: exec-search
    inputDefinitions:
      parameters:
        run_folder:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-search:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - search
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef search(run_folder: str) -> None:\n    \"\"\"Searches NAS-Unet's\
          \ cells, and compares the result with the planned U-Net.\"\"\"\n    from\
          \ scanloom.kubeflow import tasks\n\n    tasks.run_pod(run_folder, \"search\"\
          )\n\n"
        image: scanloom:0.1.0-cuda
pipelineInfo:
  name: search
root:
  dag:
    tasks:
      search:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-search
        inputs:
          parameters:
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: search
  inputDefinitions:
    parameters:
      run_folder:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
