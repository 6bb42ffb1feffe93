# PIPELINE DEFINITION
# Name: evaluate
# Description: Validates the model, scores it on the test patients, and compares it with the champion.
# Inputs:
#    run_folder: str
components:
  comp-evaluate:
    executorLabel: exec-evaluate
    inputDefinitions:
      parameters:
        run_folder:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-evaluate:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - evaluate
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef evaluate(run_folder: str) -> None:\n    \"\"\"Validates the model,\
          \ scores it on the test patients, and compares it with the champion.\"\"\
          \"\n    from scanloom.kubeflow import tasks\n\n    tasks.run_pod(run_folder,\
          \ \"evaluate\")\n\n"
        image: scanloom:0.1.0-cuda
pipelineInfo:
  name: evaluate
root:
  dag:
    tasks:
      evaluate:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-evaluate
        inputs:
          parameters:
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: evaluate
  inputDefinitions:
    parameters:
      run_folder:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
