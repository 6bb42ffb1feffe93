# PIPELINE DEFINITION
# Name: check-study
# Description: Checks the form, the store and MLflow, and lists the scans.
# Inputs:
#    data: str
#    folds: str
#    gpu_pool: str
#    kfp_run: str
#    labels: str
#    minutes: str
#    model_name: str
#    other_settings: str
#    run_folder: str
#    seeds: str
#    study: str
#    tune: str
#    vary: str
# Outputs:
#    Output: str
#    disk: str
#    folds: list
#    gpu_or_disk: str
#    has_shards: str
#    listing: system.Markdown
#    memory_limit: str
#    memory_request: str
#    node_selector: dict
#    run_folder: str
#    shards: list
#    tolerations: list
components:
  comp-check-study:
    executorLabel: exec-check-study
    inputDefinitions:
      parameters:
        data:
          parameterType: STRING
        folds:
          parameterType: STRING
        gpu_pool:
          parameterType: STRING
        kfp_run:
          parameterType: STRING
        labels:
          parameterType: STRING
        minutes:
          parameterType: STRING
        model_name:
          parameterType: STRING
        other_settings:
          parameterType: STRING
        run_folder:
          parameterType: STRING
        seeds:
          parameterType: STRING
        study:
          parameterType: STRING
        tune:
          parameterType: STRING
        vary:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        listing:
          artifactType:
            schemaTitle: system.Markdown
            schemaVersion: 0.0.1
      parameters:
        Output:
          parameterType: STRING
        disk:
          parameterType: STRING
        folds:
          parameterType: LIST
        gpu_or_disk:
          parameterType: STRING
        has_shards:
          parameterType: STRING
        memory_limit:
          parameterType: STRING
        memory_request:
          parameterType: STRING
        node_selector:
          parameterType: STRUCT
        run_folder:
          parameterType: STRING
        shards:
          parameterType: LIST
        tolerations:
          parameterType: LIST
deploymentSpec:
  executors:
    exec-check-study:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - check_study
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef check_study(\n    data: str,\n    model_name: str,\n    study:\
          \ str,\n    vary: str,\n    tune: str,\n    minutes: str,\n    folds: str,\n\
          \    seeds: str,\n    labels: str,\n    other_settings: str,\n    gpu_pool:\
          \ str,\n    run_folder: str,\n    kfp_run: str,\n    listing: Output[Markdown],\n\
          ) -> NamedTuple(\n    \"Checked\",\n    [\n        (\"Output\", str),\n\
          \        (\"run_folder\", str),\n        (\"folds\", list),\n        (\"\
          has_shards\", str),\n        (\"shards\", list),\n        (\"gpu_or_disk\"\
          , str),\n        (\"node_selector\", dict),\n        (\"tolerations\", list),\n\
          \        (\"memory_request\", str),\n        (\"memory_limit\", str),\n\
          \        (\"disk\", str),\n    ],\n):\n    \"\"\"Checks the form, the store\
          \ and MLflow, and lists the scans.\"\"\"\n    from scanloom.kubeflow import\
          \ first_task\n    from scanloom.kubeflow.form import Form, StudyForm\n \
          \   from scanloom.kubeflow.outputs import as_outputs\n\n    shared = Form(model_name,\
          \ minutes=minutes, folds=folds, other_settings=other_settings)\n    form\
          \ = StudyForm(shared, source=study, vary=vary, tune=tune, seeds=seeds, labels=labels)\n\
          \    request = first_task.Request(data, gpu_pool=gpu_pool, run_folder=run_folder,\
          \ kfp_run=kfp_run)\n    return as_outputs(check_study, first_task.check_study(form,\
          \ request, listing=listing.path))\n\n"
        image: scanloom:0.1.0-cpu
pipelineInfo:
  name: check-study
root:
  dag:
    outputs:
      artifacts:
        listing:
          artifactSelectors:
          - outputArtifactKey: listing
            producerSubtask: check-study
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: check-study
        disk:
          valueFromParameter:
            outputParameterKey: disk
            producerSubtask: check-study
        folds:
          valueFromParameter:
            outputParameterKey: folds
            producerSubtask: check-study
        gpu_or_disk:
          valueFromParameter:
            outputParameterKey: gpu_or_disk
            producerSubtask: check-study
        has_shards:
          valueFromParameter:
            outputParameterKey: has_shards
            producerSubtask: check-study
        memory_limit:
          valueFromParameter:
            outputParameterKey: memory_limit
            producerSubtask: check-study
        memory_request:
          valueFromParameter:
            outputParameterKey: memory_request
            producerSubtask: check-study
        node_selector:
          valueFromParameter:
            outputParameterKey: node_selector
            producerSubtask: check-study
        run_folder:
          valueFromParameter:
            outputParameterKey: run_folder
            producerSubtask: check-study
        shards:
          valueFromParameter:
            outputParameterKey: shards
            producerSubtask: check-study
        tolerations:
          valueFromParameter:
            outputParameterKey: tolerations
            producerSubtask: check-study
    tasks:
      check-study:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-check-study
        inputs:
          parameters:
            data:
              componentInputParameter: data
            folds:
              componentInputParameter: folds
            gpu_pool:
              componentInputParameter: gpu_pool
            kfp_run:
              componentInputParameter: kfp_run
            labels:
              componentInputParameter: labels
            minutes:
              componentInputParameter: minutes
            model_name:
              componentInputParameter: model_name
            other_settings:
              componentInputParameter: other_settings
            run_folder:
              componentInputParameter: run_folder
            seeds:
              componentInputParameter: seeds
            study:
              componentInputParameter: study
            tune:
              componentInputParameter: tune
            vary:
              componentInputParameter: vary
        taskInfo:
          name: check-study
  inputDefinitions:
    parameters:
      data:
        parameterType: STRING
      folds:
        parameterType: STRING
      gpu_pool:
        parameterType: STRING
      kfp_run:
        parameterType: STRING
      labels:
        parameterType: STRING
      minutes:
        parameterType: STRING
      model_name:
        parameterType: STRING
      other_settings:
        parameterType: STRING
      run_folder:
        parameterType: STRING
      seeds:
        parameterType: STRING
      study:
        parameterType: STRING
      tune:
        parameterType: STRING
      vary:
        parameterType: STRING
  outputDefinitions:
    artifacts:
      listing:
        artifactType:
          schemaTitle: system.Markdown
          schemaVersion: 0.0.1
    parameters:
      Output:
        parameterType: STRING
      disk:
        parameterType: STRING
      folds:
        parameterType: LIST
      gpu_or_disk:
        parameterType: STRING
      has_shards:
        parameterType: STRING
      memory_limit:
        parameterType: STRING
      memory_request:
        parameterType: STRING
      node_selector:
        parameterType: STRUCT
      run_folder:
        parameterType: STRING
      shards:
        parameterType: LIST
      tolerations:
        parameterType: LIST
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
