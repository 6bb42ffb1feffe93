# PIPELINE DEFINITION
# Name: convert
# Description: Converts one shard of the new scans.
# Inputs:
#    item: str
#    run_folder: str
components:
  comp-convert:
    executorLabel: exec-convert
    inputDefinitions:
      parameters:
        item:
          parameterType: STRING
        run_folder:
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

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef convert(run_folder: str, item: str) -> None:\n    \"\"\"Converts\
          \ one shard of the new scans.\"\"\"\n    from scanloom.kubeflow import tasks\n\
          \n    tasks.convert(run_folder, item)\n\n"
        image: scanloom:0.1.0-cpu
pipelineInfo:
  name: convert
root:
  dag:
    tasks:
      convert:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-convert
        inputs:
          parameters:
            item:
              componentInputParameter: item
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: convert
  inputDefinitions:
    parameters:
      item:
        parameterType: STRING
      run_folder:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
