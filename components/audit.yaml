# PIPELINE DEFINITION
# Name: audit
# Description: Converts any remaining new scans, audits all cases, and gives each patient a pseudonym and a split.
# Inputs:
#    run_folder: str
# Outputs:
#    amount: str
#    audit_findings: system.Markdown
#    disk: str
#    memory_limit: str
#    memory_request: str
components:
  comp-audit:
    executorLabel: exec-audit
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
    exec-audit:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - audit
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef audit(run_folder: str, audit_findings: Output[Markdown]) -> NamedTuple(\n\
          \    \"Size\", [(\"memory_request\", str), (\"memory_limit\", str), (\"\
          disk\", str), (\"amount\", str)]\n):\n    \"\"\"Converts any remaining new\
          \ scans, audits all cases, and gives each patient a pseudonym and a split.\"\
          \"\"\n    from scanloom.kubeflow import tasks\n    from scanloom.kubeflow.outputs\
          \ import as_outputs\n\n    return as_outputs(audit, tasks.audit(run_folder,\
          \ audit_findings.path))\n\n"
        image: scanloom:0.1.0-cpu
pipelineInfo:
  name: audit
root:
  dag:
    outputs:
      artifacts:
        audit_findings:
          artifactSelectors:
          - outputArtifactKey: audit_findings
            producerSubtask: audit
      parameters:
        amount:
          valueFromParameter:
            outputParameterKey: amount
            producerSubtask: audit
        disk:
          valueFromParameter:
            outputParameterKey: disk
            producerSubtask: audit
        memory_limit:
          valueFromParameter:
            outputParameterKey: memory_limit
            producerSubtask: audit
        memory_request:
          valueFromParameter:
            outputParameterKey: memory_request
            producerSubtask: audit
    tasks:
      audit:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-audit
        inputs:
          parameters:
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: audit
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
