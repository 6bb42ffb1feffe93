# PIPELINE DEFINITION
# Name: list-fits
# Description: Joins the folds' lists of training runs.
# Inputs:
#    run_folder: str
# Outputs:
#    Output: list
#    amount: str
#    disk: str
#    memory_limit: str
#    memory_request: str
components:
  comp-list-fits:
    executorLabel: exec-list-fits
    inputDefinitions:
      parameters:
        run_folder:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: LIST
        amount:
          parameterType: STRING
        disk:
          parameterType: STRING
        memory_limit:
          parameterType: STRING
        memory_request:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-list-fits:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - list_fits
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef list_fits(\n    run_folder: str,\n) -> NamedTuple(\n    \"Listed\"\
          , [(\"Output\", list), (\"memory_request\", str), (\"memory_limit\", str),\
          \ (\"disk\", str), (\"amount\", str)]\n):\n    \"\"\"Joins the folds' lists\
          \ of training runs.\"\"\"\n    from scanloom.kubeflow import study_tasks\n\
          \    from scanloom.kubeflow.outputs import as_outputs\n\n    return as_outputs(list_fits,\
          \ study_tasks.list_groups(run_folder))\n\n"
        image: scanloom:0.1.0-cpu
pipelineInfo:
  name: list-fits
root:
  dag:
    outputs:
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: list-fits
        amount:
          valueFromParameter:
            outputParameterKey: amount
            producerSubtask: list-fits
        disk:
          valueFromParameter:
            outputParameterKey: disk
            producerSubtask: list-fits
        memory_limit:
          valueFromParameter:
            outputParameterKey: memory_limit
            producerSubtask: list-fits
        memory_request:
          valueFromParameter:
            outputParameterKey: memory_request
            producerSubtask: list-fits
    tasks:
      list-fits:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-list-fits
        inputs:
          parameters:
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: list-fits
  inputDefinitions:
    parameters:
      run_folder:
        parameterType: STRING
  outputDefinitions:
    parameters:
      Output:
        parameterType: LIST
      amount:
        parameterType: STRING
      disk:
        parameterType: STRING
      memory_limit:
        parameterType: STRING
      memory_request:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
