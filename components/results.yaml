# PIPELINE DEFINITION
# Name: results
# Description: Shows the scores and the report, or the cause of a failure.
# Inputs:
#    kfp_run: str
#    model_name: str
#    run_folder: str
#    status: PipelineTaskFinalStatus
# Outputs:
#    report: system.HTML
#    scores: system.Metrics
#    summary: system.Markdown
components:
  comp-results:
    executorLabel: exec-results
    inputDefinitions:
      parameters:
        kfp_run:
          parameterType: STRING
        model_name:
          parameterType: STRING
        run_folder:
          parameterType: STRING
        status:
          isOptional: true
          parameterType: TASK_FINAL_STATUS
    outputDefinitions:
      artifacts:
        report:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
        scores:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
        summary:
          artifactType:
            schemaTitle: system.Markdown
            schemaVersion: 0.0.1
deploymentSpec:
  executors:
    exec-results:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - results
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef results(\n    model_name: str,\n    run_folder: str,\n    kfp_run:\
          \ str,\n    status: PipelineTaskFinalStatus,\n    summary: Output[Markdown],\n\
          \    scores: Output[Metrics],\n    report: Output[HTML],\n) -> None:\n \
          \   \"\"\"Shows the scores and the report, or the cause of a failure.\"\"\
          \"\n    # `status` is unused, but kfp.local recognises an exit task by that\
          \ parameter.\n    from scanloom.kubeflow import last_task\n\n    shown =\
          \ last_task.show_run(model_name, run_folder, kfp_run, summary=summary.path,\
          \ report=report.path)\n    scores.metadata.update(shown)\n\n"
        image: scanloom:0.1.0-cpu
pipelineInfo:
  name: results
root:
  dag:
    outputs:
      artifacts:
        report:
          artifactSelectors:
          - outputArtifactKey: report
            producerSubtask: results
        scores:
          artifactSelectors:
          - outputArtifactKey: scores
            producerSubtask: results
        summary:
          artifactSelectors:
          - outputArtifactKey: summary
            producerSubtask: results
    tasks:
      results:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-results
        inputs:
          parameters:
            kfp_run:
              componentInputParameter: kfp_run
            model_name:
              componentInputParameter: model_name
            run_folder:
              componentInputParameter: run_folder
            status:
              componentInputParameter: status
        taskInfo:
          name: results
  inputDefinitions:
    parameters:
      kfp_run:
        parameterType: STRING
      model_name:
        parameterType: STRING
      run_folder:
        parameterType: STRING
      status:
        isOptional: true
        parameterType: TASK_FINAL_STATUS
  outputDefinitions:
    artifacts:
      report:
        artifactType:
          schemaTitle: system.HTML
          schemaVersion: 0.0.1
      scores:
        artifactType:
          schemaTitle: system.Metrics
          schemaVersion: 0.0.1
      summary:
        artifactType:
          schemaTitle: system.Markdown
          schemaVersion: 0.0.1
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
