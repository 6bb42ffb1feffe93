# PIPELINE DEFINITION
# Name: predict
# Description: Writes a mask for each scan.
# Inputs:
#    masks: str
#    model: str
#    overwrite: bool
#    run_folder: str
#    scans: str
components:
  comp-predict:
    executorLabel: exec-predict
    inputDefinitions:
      parameters:
        masks:
          parameterType: STRING
        model:
          parameterType: STRING
        overwrite:
          parameterType: BOOLEAN
        run_folder:
          parameterType: STRING
        scans:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-predict:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - predict
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef predict(run_folder: str, model: str, scans: str, masks: str,\
          \ overwrite: bool) -> None:\n    \"\"\"Writes a mask for each scan.\"\"\"\
          \n    from scanloom.kubeflow import predict_tasks\n\n    predict_tasks.predict(run_folder,\
          \ model=model, scans=scans, masks=masks, overwrite=overwrite)\n\n"
        image: scanloom:0.1.0-cuda
pipelineInfo:
  name: predict
root:
  dag:
    tasks:
      predict:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-predict
        inputs:
          parameters:
            masks:
              componentInputParameter: masks
            model:
              componentInputParameter: model
            overwrite:
              componentInputParameter: overwrite
            run_folder:
              componentInputParameter: run_folder
            scans:
              componentInputParameter: scans
        taskInfo:
          name: predict
  inputDefinitions:
    parameters:
      masks:
        parameterType: STRING
      model:
        parameterType: STRING
      overwrite:
        parameterType: BOOLEAN
      run_folder:
        parameterType: STRING
      scans:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
