# PIPELINE DEFINITION
# Name: check-prediction
# Description: Checks the form and the store, and looks up the model's version.
# Inputs:
#    gpu_pool: str
#    kfp_run: str
#    model: str
#    scans: str
# Outputs:
#    Output: str
#    amount: str
#    disk: str
#    gpu_or_disk: str
#    memory_limit: str
#    memory_request: str
#    node_selector: dict
#    run_folder: str
#    tolerations: list
#    version: str
components:
  comp-check-prediction:
    executorLabel: exec-check-prediction
    inputDefinitions:
      parameters:
        gpu_pool:
          parameterType: STRING
        kfp_run:
          parameterType: STRING
        model:
          parameterType: STRING
        scans:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
        amount:
          parameterType: STRING
        disk:
          parameterType: STRING
        gpu_or_disk:
          parameterType: STRING
        memory_limit:
          parameterType: STRING
        memory_request:
          parameterType: STRING
        node_selector:
          parameterType: STRUCT
        run_folder:
          parameterType: STRING
        tolerations:
          parameterType: LIST
        version:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-check-prediction:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - check_prediction
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef check_prediction(model: str, scans: str, gpu_pool: str, kfp_run:\
          \ str) -> NamedTuple(\n    \"Checked\",\n    [\n        (\"Output\", str),\n\
          \        (\"run_folder\", str),\n        (\"version\", str),\n        (\"\
          gpu_or_disk\", str),\n        (\"node_selector\", dict),\n        (\"tolerations\"\
          , list),\n        (\"memory_request\", str),\n        (\"memory_limit\"\
          , str),\n        (\"disk\", str),\n        (\"amount\", str),\n    ],\n\
          ):\n    \"\"\"Checks the form and the store, and looks up the model's version.\"\
          \"\"\n    from scanloom.kubeflow import predict_tasks\n    from scanloom.kubeflow.outputs\
          \ import as_outputs\n\n    return as_outputs(check_prediction, predict_tasks.check(model,\
          \ scans, gpu_pool=gpu_pool, kfp_run=kfp_run))\n\n"
        image: scanloom:0.1.0-cpu
pipelineInfo:
  name: check-prediction
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: check-prediction
        amount:
          valueFromParameter:
            outputParameterKey: amount
            producerSubtask: check-prediction
        disk:
          valueFromParameter:
            outputParameterKey: disk
            producerSubtask: check-prediction
        gpu_or_disk:
          valueFromParameter:
            outputParameterKey: gpu_or_disk
            producerSubtask: check-prediction
        memory_limit:
          valueFromParameter:
            outputParameterKey: memory_limit
            producerSubtask: check-prediction
        memory_request:
          valueFromParameter:
            outputParameterKey: memory_request
            producerSubtask: check-prediction
        node_selector:
          valueFromParameter:
            outputParameterKey: node_selector
            producerSubtask: check-prediction
        run_folder:
          valueFromParameter:
            outputParameterKey: run_folder
            producerSubtask: check-prediction
        tolerations:
          valueFromParameter:
            outputParameterKey: tolerations
            producerSubtask: check-prediction
        version:
          valueFromParameter:
            outputParameterKey: version
            producerSubtask: check-prediction
    tasks:
      check-prediction:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-check-prediction
        inputs:
          parameters:
            gpu_pool:
              componentInputParameter: gpu_pool
            kfp_run:
              componentInputParameter: kfp_run
            model:
              componentInputParameter: model
            scans:
              componentInputParameter: scans
        taskInfo:
          name: check-prediction
  inputDefinitions:
    parameters:
      gpu_pool:
        parameterType: STRING
      kfp_run:
        parameterType: STRING
      model:
        parameterType: STRING
      scans:
        parameterType: STRING
  outputDefinitions:
    parameters:
      Output:
        parameterType: STRING
      amount:
        parameterType: STRING
      disk:
        parameterType: STRING
      gpu_or_disk:
        parameterType: STRING
      memory_limit:
        parameterType: STRING
      memory_request:
        parameterType: STRING
      node_selector:
        parameterType: STRUCT
      run_folder:
        parameterType: STRING
      tolerations:
        parameterType: LIST
      version:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
