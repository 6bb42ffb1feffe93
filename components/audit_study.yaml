# PIPELINE DEFINITION
# Name: audit-study
# Description: Audits and splits the cases as the training pipeline does, and checks that the study fits the cases.
# Inputs:
#    run_folder: str
# Outputs:
#    amount: str
#    audit_findings: system.Markdown
#    disk: str
#    memory_limit: str
#    memory_request: str
components:
  comp-audit-study:
    executorLabel: exec-audit-study
    inputDefinitions:
      parameters:
        run_folder:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        audit_findings:
          artifactType:
            schemaTitle: system.Markdown
            schemaVersion: 0.0.1
      parameters:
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
    exec-audit-study:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - audit_study
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef audit_study(run_folder: str, audit_findings: Output[Markdown])\
          \ -> NamedTuple(\n    \"Size\", [(\"memory_request\", str), (\"memory_limit\"\
          , str), (\"disk\", str), (\"amount\", str)]\n):\n    \"\"\"Audits and splits\
          \ the cases as the training pipeline does, and checks that the study fits\
          \ the cases.\"\"\"\n    from scanloom.kubeflow import study_tasks\n    from\
          \ scanloom.kubeflow.outputs import as_outputs\n\n    return as_outputs(audit_study,\
          \ study_tasks.audit(run_folder, audit_findings.path))\n\n"
        image: scanloom:0.1.0-cpu
pipelineInfo:
  name: audit-study
root:
  dag:
    outputs:
      artifacts:
        audit_findings:
          artifactSelectors:
          - outputArtifactKey: audit_findings
            producerSubtask: audit-study
      parameters:
        amount:
          valueFromParameter:
            outputParameterKey: amount
            producerSubtask: audit-study
        disk:
          valueFromParameter:
            outputParameterKey: disk
            producerSubtask: audit-study
        memory_limit:
          valueFromParameter:
            outputParameterKey: memory_limit
            producerSubtask: audit-study
        memory_request:
          valueFromParameter:
            outputParameterKey: memory_request
            producerSubtask: audit-study
    tasks:
      audit-study:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-audit-study
        inputs:
          parameters:
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: audit-study
  inputDefinitions:
    parameters:
      run_folder:
        parameterType: STRING
  outputDefinitions:
    artifacts:
      audit_findings:
        artifactType:
          schemaTitle: system.Markdown
          schemaVersion: 0.0.1
    parameters:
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
