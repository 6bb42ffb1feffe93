# PIPELINE DEFINITION
# Name: prediction-results
# Description: Shows how many scans were predicted, or the cause of a failure.
# Inputs:
#    kfp_run: str
#    status: PipelineTaskFinalStatus
# Outputs:
#    summary: system.Markdown
components:
  comp-prediction-results:
    executorLabel: exec-prediction-results
    inputDefinitions:
      parameters:
        kfp_run:
          parameterType: STRING
        status:
          isOptional: true
          parameterType: TASK_FINAL_STATUS
    outputDefinitions:
      artifacts:
        summary:
          artifactType:
            schemaTitle: system.Markdown
            schemaVersion: 0.0.1
deploymentSpec:
  executors:
    exec-prediction-results:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - prediction_results
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef prediction_results(kfp_run: str, status: PipelineTaskFinalStatus,\
          \ summary: Output[Markdown]) -> None:\n    \"\"\"Shows how many scans were\
          \ predicted, or the cause of a failure.\"\"\"\n    from scanloom.kubeflow\
          \ import last_task\n\n    last_task.show_prediction(kfp_run, summary=summary.path)\n\
          \n"
        image: scanloom:0.1.0-cpu
pipelineInfo:
  name: prediction-results
root:
  dag:
    outputs:
      artifacts:
        summary:
          artifactSelectors:
          - outputArtifactKey: summary
            producerSubtask: prediction-results
    tasks:
      prediction-results:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-prediction-results
        inputs:
          parameters:
            kfp_run:
              componentInputParameter: kfp_run
            status:
              componentInputParameter: status
        taskInfo:
          name: prediction-results
  inputDefinitions:
    parameters:
      kfp_run:
        parameterType: STRING
      status:
        isOptional: true
        parameterType: TASK_FINAL_STATUS
  outputDefinitions:
    artifacts:
      summary:
        artifactType:
          schemaTitle: system.Markdown
          schemaVersion: 0.0.1
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
