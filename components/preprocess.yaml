# PIPELINE DEFINITION
# Name: preprocess
# Description: Applies the plan to the training and validation cases. Without a GPU pool, it first makes the plan.
# Inputs:
#    run_folder: str
# Outputs:
#    Output: str
#    amount: str
#    disk: str
#    memory_limit: str
#    memory_request: str
#    training_amount: str
components:
  comp-preprocess:
    executorLabel: exec-preprocess
    inputDefinitions:
      parameters:
        run_folder:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
        amount:
          parameterType: STRING
        disk:
          parameterType: STRING
        memory_limit:
          parameterType: STRING
        memory_request:
          parameterType: STRING
        training_amount:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-preprocess:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - preprocess
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef preprocess(\n    run_folder: str,\n) -> NamedTuple(\n    \"Preprocessed\"\
          ,\n    [\n        (\"Output\", str),\n        (\"training_amount\", str),\n\
          \        (\"memory_request\", str),\n        (\"memory_limit\", str),\n\
          \        (\"disk\", str),\n        (\"amount\", str),\n    ],\n):\n    \"\
          \"\"Applies the plan to the training and validation cases. Without a GPU\
          \ pool, it first makes the plan.\"\"\"\n    from scanloom.kubeflow import\
          \ tasks\n    from scanloom.kubeflow.outputs import as_outputs\n\n    return\
          \ as_outputs(preprocess, tasks.preprocess(run_folder))\n\n"
        image: scanloom:0.1.0-cpu
pipelineInfo:
  name: preprocess
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: preprocess
        amount:
          valueFromParameter:
            outputParameterKey: amount
            producerSubtask: preprocess
        disk:
          valueFromParameter:
            outputParameterKey: disk
            producerSubtask: preprocess
        memory_limit:
          valueFromParameter:
            outputParameterKey: memory_limit
            producerSubtask: preprocess
        memory_request:
          valueFromParameter:
            outputParameterKey: memory_request
            producerSubtask: preprocess
        training_amount:
          valueFromParameter:
            outputParameterKey: training_amount
            producerSubtask: preprocess
    tasks:
      preprocess:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-preprocess
        inputs:
          parameters:
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: preprocess
  inputDefinitions:
    parameters:
      run_folder:
        parameterType: STRING
  outputDefinitions:
    parameters:
      Output:
        parameterType: STRING
      amount:
        parameterType: STRING
      disk:
        parameterType: STRING
      memory_limit:
        parameterType: STRING
      memory_request:
        parameterType: STRING
      training_amount:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
