# PIPELINE DEFINITION
# Name: check
# Description: Checks the form, the store and MLflow, and lists the scans. The run ends here if nothing has changed.
# Inputs:
#    data: str
#    folds: str
#    gpu_count: str
#    gpu_pool: str
#    kfp_run: str
#    minutes: str
#    model_name: str
#    optimizer: str
#    other_settings: str
#    preset: str
#    retrain_if_unchanged: bool
#    run_folder: str
#    search: str
#    start_from_champion: bool
#    super_resolution: str
# Outputs:
#    Output: str
#    disk: str
#    folds: list
#    gpu_or_disk: str
#    has_gpu: str
#    has_shards: str
#    listing: system.Markdown
#    memory_limit: str
#    memory_request: str
#    node_selector: dict
#    run_folder: str
#    shards: list
#    super_resolves: str
#    tolerations: list
components:
  comp-check:
    executorLabel: exec-check
    inputDefinitions:
      parameters:
        data:
          parameterType: STRING
        folds:
          parameterType: STRING
        gpu_count:
          parameterType: STRING
        gpu_pool:
          parameterType: STRING
        kfp_run:
          parameterType: STRING
        minutes:
          parameterType: STRING
        model_name:
          parameterType: STRING
        optimizer:
          parameterType: STRING
        other_settings:
          parameterType: STRING
        preset:
          parameterType: STRING
        retrain_if_unchanged:
          parameterType: BOOLEAN
        run_folder:
          parameterType: STRING
        search:
          parameterType: STRING
        start_from_champion:
          parameterType: BOOLEAN
        super_resolution:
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
        has_gpu:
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
        super_resolves:
          parameterType: STRING
        tolerations:
          parameterType: LIST
deploymentSpec:
  executors:
    exec-check:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - check
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef check(\n    data: str,\n    model_name: str,\n    preset: str,\n\
          \    minutes: str,\n    folds: str,\n    optimizer: str,\n    search: str,\n\
          \    super_resolution: str,\n    start_from_champion: bool,\n    retrain_if_unchanged:\
          \ bool,\n    other_settings: str,\n    gpu_pool: str,\n    gpu_count: str,\n\
          \    run_folder: str,\n    kfp_run: str,\n    listing: Output[Markdown],\n\
          ) -> NamedTuple(\n    \"Checked\",\n    [\n        (\"Output\", str),\n\
          \        (\"run_folder\", str),\n        (\"folds\", list),\n        (\"\
          has_shards\", str),\n        (\"shards\", list),\n        (\"super_resolves\"\
          , str),\n        (\"has_gpu\", str),\n        (\"gpu_or_disk\", str),\n\
          \        (\"node_selector\", dict),\n        (\"tolerations\", list),\n\
          \        (\"memory_request\", str),\n        (\"memory_limit\", str),\n\
          \        (\"disk\", str),\n    ],\n):\n    \"\"\"Checks the form, the store\
          \ and MLflow, and lists the scans. The run ends here if nothing has changed.\"\
          \"\"\n    from scanloom.kubeflow import first_task\n    from scanloom.kubeflow.form\
          \ import Form\n    from scanloom.kubeflow.outputs import as_outputs\n\n\
          \    form = Form(\n        model_name=model_name,\n        preset=preset,\n\
          \        minutes=minutes,\n        folds=folds,\n        optimizer=optimizer,\n\
          \        search=search,\n        super_resolution=super_resolution,\n  \
          \      start_from_champion=start_from_champion,\n        other_settings=other_settings,\n\
          \    )\n    request = first_task.Request(data, gpu_pool=gpu_pool, gpu_count=gpu_count,\
          \ run_folder=run_folder, kfp_run=kfp_run)\n    return as_outputs(\n    \
          \    check, first_task.check(form, request, even_if_unchanged=retrain_if_unchanged,\
          \ listing=listing.path)\n    )\n\n"
        image: scanloom:0.1.0-cpu
pipelineInfo:
  name: check
root:
  dag:
    outputs:
      artifacts:
        listing:
          artifactSelectors:
          - outputArtifactKey: listing
            producerSubtask: check
      parameters:
        Output:
          valueFromParameter:
            outputParameterKey: Output
            producerSubtask: check
        disk:
          valueFromParameter:
            outputParameterKey: disk
            producerSubtask: check
        folds:
          valueFromParameter:
            outputParameterKey: folds
            producerSubtask: check
        gpu_or_disk:
          valueFromParameter:
            outputParameterKey: gpu_or_disk
            producerSubtask: check
        has_gpu:
          valueFromParameter:
            outputParameterKey: has_gpu
            producerSubtask: check
        has_shards:
          valueFromParameter:
            outputParameterKey: has_shards
            producerSubtask: check
        memory_limit:
          valueFromParameter:
            outputParameterKey: memory_limit
            producerSubtask: check
        memory_request:
          valueFromParameter:
            outputParameterKey: memory_request
            producerSubtask: check
        node_selector:
          valueFromParameter:
            outputParameterKey: node_selector
            producerSubtask: check
        run_folder:
          valueFromParameter:
            outputParameterKey: run_folder
            producerSubtask: check
        shards:
          valueFromParameter:
            outputParameterKey: shards
            producerSubtask: check
        super_resolves:
          valueFromParameter:
            outputParameterKey: super_resolves
            producerSubtask: check
        tolerations:
          valueFromParameter:
            outputParameterKey: tolerations
            producerSubtask: check
    tasks:
      check:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-check
        inputs:
          parameters:
            data:
              componentInputParameter: data
            folds:
              componentInputParameter: folds
            gpu_count:
              componentInputParameter: gpu_count
            gpu_pool:
              componentInputParameter: gpu_pool
            kfp_run:
              componentInputParameter: kfp_run
            minutes:
              componentInputParameter: minutes
            model_name:
              componentInputParameter: model_name
            optimizer:
              componentInputParameter: optimizer
            other_settings:
              componentInputParameter: other_settings
            preset:
              componentInputParameter: preset
            retrain_if_unchanged:
              componentInputParameter: retrain_if_unchanged
            run_folder:
              componentInputParameter: run_folder
            search:
              componentInputParameter: search
            start_from_champion:
              componentInputParameter: start_from_champion
            super_resolution:
              componentInputParameter: super_resolution
        taskInfo:
          name: check
  inputDefinitions:
    parameters:
      data:
        parameterType: STRING
      folds:
        parameterType: STRING
      gpu_count:
        parameterType: STRING
      gpu_pool:
        parameterType: STRING
      kfp_run:
        parameterType: STRING
      minutes:
        parameterType: STRING
      model_name:
        parameterType: STRING
      optimizer:
        parameterType: STRING
      other_settings:
        parameterType: STRING
      preset:
        parameterType: STRING
      retrain_if_unchanged:
        parameterType: BOOLEAN
      run_folder:
        parameterType: STRING
      search:
        parameterType: STRING
      start_from_champion:
        parameterType: BOOLEAN
      super_resolution:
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
      has_gpu:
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
      super_resolves:
        parameterType: STRING
      tolerations:
        parameterType: LIST
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
