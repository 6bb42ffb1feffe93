# PIPELINE DEFINITION
# Name: watch
# Description: Stops the run if one of its pods cannot start.
# Inputs:
#    kfp_run: str
#    model_name: str
#    run_folder: str
components:
  comp-watch:
    executorLabel: exec-watch
    inputDefinitions:
      parameters:
        kfp_run:
          parameterType: STRING
        model_name:
          parameterType: STRING
        run_folder:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-watch:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - watch
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef watch(run_folder: str, model_name: str, kfp_run: str) -> None:\n\
          \    \"\"\"Stops the run if one of its pods cannot start.\"\"\"\n    from\
          \ scanloom.kubeflow import watchdog\n\n    watchdog.watch(run_folder, model_name,\
          \ kfp_run)\n\n"
        image: scanloom:0.1.0-cpu
pipelineInfo:
  name: watch
root:
  dag:
    tasks:
      watch:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-watch
        inputs:
          parameters:
            kfp_run:
              componentInputParameter: kfp_run
            model_name:
              componentInputParameter: model_name
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: watch
  inputDefinitions:
    parameters:
      kfp_run:
        parameterType: STRING
      model_name:
        parameterType: STRING
      run_folder:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
