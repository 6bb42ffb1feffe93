apiVersion: pipelines.kubeflow.org/v2beta1
kind: Pipeline
metadata:
  name: scanloom-compare
spec:
  description: 'Compares settings by cross-validation, with a pod for each training.
    Give `study` or `vary`.

    - `data_uri`: s3://BUCKET/PREFIX of a data set or a case sheet.

    - `model_name`: the model whose test patients are left out. Nothing is registered.

    - `study`: none, oct-paper, acqn-h-paper, or s3://BUCKET/FILE.yaml.

    - `vary`: none, or the settings to compare, as KEY=A,B KEY=A,B.

    - `tune`: none, or the values to choose from on validation, as KEY=A,B.

    - `minutes`: auto, or the time for each training. `folds`: auto, which is 5, or
    a number.

    - `seeds`: auto, or such as 0,1,2. `labels`: auto, which is all, or the numbers
    of the labels to score.

    - `gpu_pool`: auto, cpu, gke, eks, aks or nvidia; KIND:NAME picks one pool.

    - `other_settings`: none, or KEY=VALUE KEY=VALUE. `run_folder`: leave it at auto
    on a cluster.'
  displayName: scanloom-compare
---
apiVersion: pipelines.kubeflow.org/v2beta1
kind: PipelineVersion
metadata:
  name: scanloom-compare-9d876f8ecbe2
spec:
  description: 'Compares settings by cross-validation, with a pod for each training.
    Give `study` or `vary`.

    - `data_uri`: s3://BUCKET/PREFIX of a data set or a case sheet.

    - `model_name`: the model whose test patients are left out. Nothing is registered.

    - `study`: none, oct-paper, acqn-h-paper, or s3://BUCKET/FILE.yaml.

    - `vary`: none, or the settings to compare, as KEY=A,B KEY=A,B.

    - `tune`: none, or the values to choose from on validation, as KEY=A,B.

    - `minutes`: auto, or the time for each training. `folds`: auto, which is 5, or
    a number.

    - `seeds`: auto, or such as 0,1,2. `labels`: auto, which is all, or the numbers
    of the labels to score.

    - `gpu_pool`: auto, cpu, gke, eks, aks or nvidia; KIND:NAME picks one pool.

    - `other_settings`: none, or KEY=VALUE KEY=VALUE. `run_folder`: leave it at auto
    on a cluster.'
  displayName: scanloom-compare-9d876f8ecbe2
  pipelineName: scanloom-compare
  pipelineSpec:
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
      comp-bulk-conversion:
        dag:
          tasks:
            convert:
              cachingOptions: {}
              componentRef:
                name: comp-convert
              inputs:
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-study-disk'']}}'
                  item:
                    componentInputParameter: pipelinechannel--check-study-shards-loop-item
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-study-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-study-memory_request'']}}'
                  pipelinechannel--check-study-disk:
                    componentInputParameter: pipelinechannel--check-study-disk
                  pipelinechannel--check-study-memory_limit:
                    componentInputParameter: pipelinechannel--check-study-memory_limit
                  pipelinechannel--check-study-memory_request:
                    componentInputParameter: pipelinechannel--check-study-memory_request
                  run_folder:
                    componentInputParameter: pipelinechannel--check-study-run_folder
              retryPolicy:
                backoffDuration: 10s
                backoffFactor: 2.0
                backoffMaxDuration: 2592000s
                maxRetryCount: 3
              taskInfo:
                name: Convert scans
        inputDefinitions:
          parameters:
            pipelinechannel--check-study-disk:
              parameterType: STRING
            pipelinechannel--check-study-has_shards:
              parameterType: STRING
            pipelinechannel--check-study-memory_limit:
              parameterType: STRING
            pipelinechannel--check-study-memory_request:
              parameterType: STRING
            pipelinechannel--check-study-run_folder:
              parameterType: STRING
            pipelinechannel--check-study-shards:
              parameterType: LIST
            pipelinechannel--check-study-shards-loop-item:
              parameterType: STRING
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
      comp-compare:
        executorLabel: exec-compare
        inputDefinitions:
          parameters:
            run_folder:
              parameterType: STRING
      comp-convert:
        executorLabel: exec-convert
        inputDefinitions:
          parameters:
            item:
              parameterType: STRING
            run_folder:
              parameterType: STRING
      comp-fit-setting:
        executorLabel: exec-fit-setting
        inputDefinitions:
          parameters:
            item:
              parameterType: STRING
            run_folder:
              parameterType: STRING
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
      comp-prepare-fold:
        executorLabel: exec-prepare-fold
        inputDefinitions:
          parameters:
            item:
              parameterType: STRING
            run_folder:
              parameterType: STRING
      comp-prepare-folds:
        dag:
          tasks:
            prepare-fold:
              cachingOptions: {}
              componentRef:
                name: comp-prepare-fold
              inputs:
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--audit-study-amount'']}}'
                  accelerator_type:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-study-gpu_or_disk'']}}'
                  item:
                    componentInputParameter: pipelinechannel--check-study-folds-loop-item
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--audit-study-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--audit-study-memory_request'']}}'
                  pipelinechannel--audit-study-amount:
                    componentInputParameter: pipelinechannel--audit-study-amount
                  pipelinechannel--audit-study-memory_limit:
                    componentInputParameter: pipelinechannel--audit-study-memory_limit
                  pipelinechannel--audit-study-memory_request:
                    componentInputParameter: pipelinechannel--audit-study-memory_request
                  pipelinechannel--check-study-gpu_or_disk:
                    componentInputParameter: pipelinechannel--check-study-gpu_or_disk
                  run_folder:
                    componentInputParameter: pipelinechannel--check-study-run_folder
              retryPolicy:
                backoffDuration: 10s
                backoffFactor: 2.0
                backoffMaxDuration: 2592000s
                maxRetryCount: 3
              taskInfo:
                name: Plan and preprocess
        inputDefinitions:
          parameters:
            pipelinechannel--audit-study-amount:
              parameterType: STRING
            pipelinechannel--audit-study-memory_limit:
              parameterType: STRING
            pipelinechannel--audit-study-memory_request:
              parameterType: STRING
            pipelinechannel--check-study-folds:
              parameterType: LIST
            pipelinechannel--check-study-folds-loop-item:
              parameterType: STRING
            pipelinechannel--check-study-gpu_or_disk:
              parameterType: STRING
            pipelinechannel--check-study-node_selector:
              parameterType: STRUCT
            pipelinechannel--check-study-run_folder:
              parameterType: STRING
            pipelinechannel--check-study-tolerations:
              parameterType: LIST
      comp-run-the-study:
        dag:
          tasks:
            audit-study:
              cachingOptions: {}
              componentRef:
                name: comp-audit-study
              dependentTasks:
              - bulk-conversion
              inputs:
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-study-disk'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-study-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-study-memory_request'']}}'
                  pipelinechannel--check-study-disk:
                    componentInputParameter: pipelinechannel--check-study-disk
                  pipelinechannel--check-study-memory_limit:
                    componentInputParameter: pipelinechannel--check-study-memory_limit
                  pipelinechannel--check-study-memory_request:
                    componentInputParameter: pipelinechannel--check-study-memory_request
                  run_folder:
                    componentInputParameter: pipelinechannel--check-study-run_folder
              taskInfo:
                name: Audit and split
            bulk-conversion:
              componentRef:
                name: comp-bulk-conversion
              inputs:
                parameters:
                  pipelinechannel--check-study-disk:
                    componentInputParameter: pipelinechannel--check-study-disk
                  pipelinechannel--check-study-has_shards:
                    componentInputParameter: pipelinechannel--check-study-has_shards
                  pipelinechannel--check-study-memory_limit:
                    componentInputParameter: pipelinechannel--check-study-memory_limit
                  pipelinechannel--check-study-memory_request:
                    componentInputParameter: pipelinechannel--check-study-memory_request
                  pipelinechannel--check-study-run_folder:
                    componentInputParameter: pipelinechannel--check-study-run_folder
                  pipelinechannel--check-study-shards:
                    componentInputParameter: pipelinechannel--check-study-shards
              parameterIterator:
                itemInput: pipelinechannel--check-study-shards-loop-item
                items:
                  inputParameter: pipelinechannel--check-study-shards
              taskInfo:
                name: Bulk conversion
              triggerPolicy:
                condition: inputs.parameter_values['pipelinechannel--check-study-has_shards']
                  == 'yes'
            compare:
              cachingOptions: {}
              componentRef:
                name: comp-compare
              dependentTasks:
              - list-fits
              - train-settings
              inputs:
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--list-fits-disk'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--list-fits-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--list-fits-memory_request'']}}'
                  pipelinechannel--list-fits-disk:
                    taskOutputParameter:
                      outputParameterKey: disk
                      producerTask: list-fits
                  pipelinechannel--list-fits-memory_limit:
                    taskOutputParameter:
                      outputParameterKey: memory_limit
                      producerTask: list-fits
                  pipelinechannel--list-fits-memory_request:
                    taskOutputParameter:
                      outputParameterKey: memory_request
                      producerTask: list-fits
                  run_folder:
                    componentInputParameter: pipelinechannel--check-study-run_folder
              retryPolicy:
                backoffDuration: 10s
                backoffFactor: 2.0
                backoffMaxDuration: 2592000s
                maxRetryCount: 3
              taskInfo:
                name: Compare the settings
            list-fits:
              cachingOptions: {}
              componentRef:
                name: comp-list-fits
              dependentTasks:
              - prepare-folds
              inputs:
                parameters:
                  run_folder:
                    componentInputParameter: pipelinechannel--check-study-run_folder
              retryPolicy:
                backoffDuration: 10s
                backoffFactor: 2.0
                backoffMaxDuration: 2592000s
                maxRetryCount: 3
              taskInfo:
                name: List the trainings
            prepare-folds:
              componentRef:
                name: comp-prepare-folds
              dependentTasks:
              - audit-study
              inputs:
                parameters:
                  pipelinechannel--audit-study-amount:
                    taskOutputParameter:
                      outputParameterKey: amount
                      producerTask: audit-study
                  pipelinechannel--audit-study-memory_limit:
                    taskOutputParameter:
                      outputParameterKey: memory_limit
                      producerTask: audit-study
                  pipelinechannel--audit-study-memory_request:
                    taskOutputParameter:
                      outputParameterKey: memory_request
                      producerTask: audit-study
                  pipelinechannel--check-study-folds:
                    componentInputParameter: pipelinechannel--check-study-folds
                  pipelinechannel--check-study-gpu_or_disk:
                    componentInputParameter: pipelinechannel--check-study-gpu_or_disk
                  pipelinechannel--check-study-node_selector:
                    componentInputParameter: pipelinechannel--check-study-node_selector
                  pipelinechannel--check-study-run_folder:
                    componentInputParameter: pipelinechannel--check-study-run_folder
                  pipelinechannel--check-study-tolerations:
                    componentInputParameter: pipelinechannel--check-study-tolerations
              parameterIterator:
                itemInput: pipelinechannel--check-study-folds-loop-item
                items:
                  inputParameter: pipelinechannel--check-study-folds
              taskInfo:
                name: Prepare folds
            train-settings:
              componentRef:
                name: comp-train-settings
              dependentTasks:
              - list-fits
              inputs:
                parameters:
                  pipelinechannel--check-study-gpu_or_disk:
                    componentInputParameter: pipelinechannel--check-study-gpu_or_disk
                  pipelinechannel--check-study-node_selector:
                    componentInputParameter: pipelinechannel--check-study-node_selector
                  pipelinechannel--check-study-run_folder:
                    componentInputParameter: pipelinechannel--check-study-run_folder
                  pipelinechannel--check-study-tolerations:
                    componentInputParameter: pipelinechannel--check-study-tolerations
                  pipelinechannel--list-fits-Output:
                    taskOutputParameter:
                      outputParameterKey: Output
                      producerTask: list-fits
                  pipelinechannel--list-fits-amount:
                    taskOutputParameter:
                      outputParameterKey: amount
                      producerTask: list-fits
                  pipelinechannel--list-fits-memory_limit:
                    taskOutputParameter:
                      outputParameterKey: memory_limit
                      producerTask: list-fits
                  pipelinechannel--list-fits-memory_request:
                    taskOutputParameter:
                      outputParameterKey: memory_request
                      producerTask: list-fits
              parameterIterator:
                itemInput: pipelinechannel--list-fits-Output-loop-item
                items:
                  inputParameter: pipelinechannel--list-fits-Output
              taskInfo:
                name: Train settings
        inputDefinitions:
          parameters:
            pipelinechannel--check-study-disk:
              parameterType: STRING
            pipelinechannel--check-study-folds:
              parameterType: LIST
            pipelinechannel--check-study-gpu_or_disk:
              parameterType: STRING
            pipelinechannel--check-study-has_shards:
              parameterType: STRING
            pipelinechannel--check-study-memory_limit:
              parameterType: STRING
            pipelinechannel--check-study-memory_request:
              parameterType: STRING
            pipelinechannel--check-study-node_selector:
              parameterType: STRUCT
            pipelinechannel--check-study-run_folder:
              parameterType: STRING
            pipelinechannel--check-study-shards:
              parameterType: LIST
            pipelinechannel--check-study-tolerations:
              parameterType: LIST
      comp-study-results:
        executorLabel: exec-study-results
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
            summary:
              artifactType:
                schemaTitle: system.Markdown
                schemaVersion: 0.0.1
      comp-train-settings:
        dag:
          tasks:
            fit-setting:
              cachingOptions: {}
              componentRef:
                name: comp-fit-setting
              inputs:
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--list-fits-amount'']}}'
                  accelerator_type:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-study-gpu_or_disk'']}}'
                  item:
                    componentInputParameter: pipelinechannel--list-fits-Output-loop-item
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--list-fits-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--list-fits-memory_request'']}}'
                  pipelinechannel--check-study-gpu_or_disk:
                    componentInputParameter: pipelinechannel--check-study-gpu_or_disk
                  pipelinechannel--list-fits-amount:
                    componentInputParameter: pipelinechannel--list-fits-amount
                  pipelinechannel--list-fits-memory_limit:
                    componentInputParameter: pipelinechannel--list-fits-memory_limit
                  pipelinechannel--list-fits-memory_request:
                    componentInputParameter: pipelinechannel--list-fits-memory_request
                  run_folder:
                    componentInputParameter: pipelinechannel--check-study-run_folder
              retryPolicy:
                backoffDuration: 10s
                backoffFactor: 2.0
                backoffMaxDuration: 2592000s
                maxRetryCount: 3
              taskInfo:
                name: Train and evaluate
        inputDefinitions:
          parameters:
            pipelinechannel--check-study-gpu_or_disk:
              parameterType: STRING
            pipelinechannel--check-study-node_selector:
              parameterType: STRUCT
            pipelinechannel--check-study-run_folder:
              parameterType: STRING
            pipelinechannel--check-study-tolerations:
              parameterType: LIST
            pipelinechannel--list-fits-Output:
              parameterType: LIST
            pipelinechannel--list-fits-Output-loop-item:
              parameterType: STRING
            pipelinechannel--list-fits-amount:
              parameterType: STRING
            pipelinechannel--list-fits-memory_limit:
              parameterType: STRING
            pipelinechannel--list-fits-memory_request:
              parameterType: STRING
      comp-watch:
        executorLabel: exec-watch
        inputDefinitions:
          parameters:
            kfp_run:
              parameterType: STRING
            model_name:
              parameterType: STRING
            run_folder:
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

              exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment
              kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef audit_study(run_folder: str, audit_findings: Output[Markdown])\
              \ -> NamedTuple(\n    \"Size\", [(\"memory_request\", str), (\"memory_limit\"\
              , str), (\"disk\", str), (\"amount\", str)]\n):\n    \"\"\"Audits and\
              \ splits the cases as the training pipeline does, and checks that the\
              \ study fits the cases.\"\"\"\n    from scanloom.kubeflow import study_tasks\n\
              \    from scanloom.kubeflow.outputs import as_outputs\n\n    return\
              \ as_outputs(audit_study, study_tasks.audit(run_folder, audit_findings.path))\n\
              \n"
            image: scanloom:0.1.0-cpu
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--check-study-disk'']}}'
                resourceType: ephemeral-storage
                type: ephemeral-storage
              cpuLimit: 8.0
              cpuRequest: 2.0
              resourceCpuLimit: '8'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--check-study-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--check-study-memory_request'']}}'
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

              exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment
              kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef check_study(\n    data: str,\n    model_name: str,\n\
              \    study: str,\n    vary: str,\n    tune: str,\n    minutes: str,\n\
              \    folds: str,\n    seeds: str,\n    labels: str,\n    other_settings:\
              \ str,\n    gpu_pool: str,\n    run_folder: str,\n    kfp_run: str,\n\
              \    listing: Output[Markdown],\n) -> NamedTuple(\n    \"Checked\",\n\
              \    [\n        (\"Output\", str),\n        (\"run_folder\", str),\n\
              \        (\"folds\", list),\n        (\"has_shards\", str),\n      \
              \  (\"shards\", list),\n        (\"gpu_or_disk\", str),\n        (\"\
              node_selector\", dict),\n        (\"tolerations\", list),\n        (\"\
              memory_request\", str),\n        (\"memory_limit\", str),\n        (\"\
              disk\", str),\n    ],\n):\n    \"\"\"Checks the form, the store and\
              \ MLflow, and lists the scans.\"\"\"\n    from scanloom.kubeflow import\
              \ first_task\n    from scanloom.kubeflow.form import Form, StudyForm\n\
              \    from scanloom.kubeflow.outputs import as_outputs\n\n    shared\
              \ = Form(model_name, minutes=minutes, folds=folds, other_settings=other_settings)\n\
              \    form = StudyForm(shared, source=study, vary=vary, tune=tune, seeds=seeds,\
              \ labels=labels)\n    request = first_task.Request(data, gpu_pool=gpu_pool,\
              \ run_folder=run_folder, kfp_run=kfp_run)\n    return as_outputs(check_study,\
              \ first_task.check_study(form, request, listing=listing.path))\n\n"
            image: scanloom:0.1.0-cpu
            resources:
              cpuLimit: 2.0
              cpuRequest: 0.5
              memoryLimit: 4.294967296
              memoryRequest: 2.147483648
              resourceCpuLimit: '2'
              resourceCpuRequest: 500m
              resourceMemoryLimit: 4Gi
              resourceMemoryRequest: 2Gi
        exec-compare:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - compare
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment
              kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef compare(run_folder: str) -> None:\n    \"\"\"Compares\
              \ the settings, writes the report, and records the study in MLflow.\"\
              \"\"\n    from scanloom.kubeflow import study_tasks\n\n    study_tasks.compare(run_folder)\n\
              \n"
            image: scanloom:0.1.0-cpu
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--list-fits-disk'']}}'
                resourceType: ephemeral-storage
                type: ephemeral-storage
              cpuLimit: 16.0
              cpuRequest: 2.0
              resourceCpuLimit: '16'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--list-fits-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--list-fits-memory_request'']}}'
        exec-convert:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - convert
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment
              kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef convert(run_folder: str, item: str) -> None:\n   \
              \ \"\"\"Converts one shard of the new scans.\"\"\"\n    from scanloom.kubeflow\
              \ import tasks\n\n    tasks.convert(run_folder, item)\n\n"
            image: scanloom:0.1.0-cpu
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--check-study-disk'']}}'
                resourceType: ephemeral-storage
                type: ephemeral-storage
              cpuLimit: 16.0
              cpuRequest: 2.0
              resourceCpuLimit: '16'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--check-study-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--check-study-memory_request'']}}'
        exec-fit-setting:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - fit_setting
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment
              kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef fit_setting(run_folder: str, item: str) -> None:\n\
              \    \"\"\"Searches, trains and scores one setting on one fold, with\
              \ one seed.\"\"\"\n    from scanloom.kubeflow import study_tasks\n\n\
              \    study_tasks.train_group(run_folder, item)\n\n"
            image: scanloom:0.1.0-cuda
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--list-fits-amount'']}}'
                resourceType: '{{$.inputs.parameters[''pipelinechannel--check-study-gpu_or_disk'']}}'
              cpuLimit: 16.0
              cpuRequest: 2.0
              resourceCpuLimit: '16'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--list-fits-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--list-fits-memory_request'']}}'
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

              exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment
              kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef list_fits(\n    run_folder: str,\n) -> NamedTuple(\n\
              \    \"Listed\", [(\"Output\", list), (\"memory_request\", str), (\"\
              memory_limit\", str), (\"disk\", str), (\"amount\", str)]\n):\n    \"\
              \"\"Joins the folds' lists of training runs.\"\"\"\n    from scanloom.kubeflow\
              \ import study_tasks\n    from scanloom.kubeflow.outputs import as_outputs\n\
              \n    return as_outputs(list_fits, study_tasks.list_groups(run_folder))\n\
              \n"
            image: scanloom:0.1.0-cpu
            resources:
              cpuLimit: 1.0
              cpuRequest: 0.2
              memoryLimit: 2.147483648
              memoryRequest: 1.073741824
              resourceCpuLimit: '1'
              resourceCpuRequest: 200m
              resourceMemoryLimit: 2Gi
              resourceMemoryRequest: 1Gi
        exec-prepare-fold:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - prepare_fold
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment
              kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef prepare_fold(run_folder: str, item: str) -> None:\n\
              \    \"\"\"Super-resolves, plans and preprocesses for all training runs\
              \ on one fold.\"\"\"\n    from scanloom.kubeflow import study_tasks\n\
              \n    study_tasks.prepare_fold(run_folder, int(item))\n\n"
            image: scanloom:0.1.0-cuda
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--audit-study-amount'']}}'
                resourceType: '{{$.inputs.parameters[''pipelinechannel--check-study-gpu_or_disk'']}}'
              cpuLimit: 16.0
              cpuRequest: 2.0
              resourceCpuLimit: '16'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--audit-study-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--audit-study-memory_request'']}}'
        exec-study-results:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - study_results
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment
              kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef study_results(\n    model_name: str,\n    run_folder:\
              \ str,\n    kfp_run: str,\n    status: PipelineTaskFinalStatus,\n  \
              \  summary: Output[Markdown],\n    report: Output[HTML],\n) -> None:\n\
              \    \"\"\"Shows the report, or the cause of a failure.\"\"\"\n    from\
              \ scanloom.kubeflow import last_task\n\n    last_task.show_run(model_name,\
              \ run_folder, kfp_run, summary=summary.path, report=report.path)\n\n"
            image: scanloom:0.1.0-cpu
            resources:
              cpuLimit: 1.0
              cpuRequest: 0.2
              memoryLimit: 2.147483648
              memoryRequest: 1.073741824
              resourceCpuLimit: '1'
              resourceCpuRequest: 200m
              resourceMemoryLimit: 2Gi
              resourceMemoryRequest: 1Gi
        exec-watch:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - watch
            - --disable_artifact_previews
            command:
            - sh
            - -ec
            - 'program_path=$(mktemp -d)


              printf "%s" "$0" > "$program_path/ephemeral_component.py"

              exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment
              kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef watch(run_folder: str, model_name: str, kfp_run: str)\
              \ -> None:\n    \"\"\"Stops the run if one of its pods cannot start.\"\
              \"\"\n    from scanloom.kubeflow import watchdog\n\n    watchdog.watch(run_folder,\
              \ model_name, kfp_run)\n\n"
            image: scanloom:0.1.0-cpu
            resources:
              cpuLimit: 1.0
              cpuRequest: 0.02
              memoryLimit: 0.536870912
              memoryRequest: 0.268435456
              resourceCpuLimit: '1'
              resourceCpuRequest: 20m
              resourceMemoryLimit: 512Mi
              resourceMemoryRequest: 256Mi
    pipelineInfo:
      description: 'Compares settings by cross-validation, with a pod for each training.
        Give `study` or `vary`.

        - `data_uri`: s3://BUCKET/PREFIX of a data set or a case sheet.

        - `model_name`: the model whose test patients are left out. Nothing is registered.

        - `study`: none, oct-paper, acqn-h-paper, or s3://BUCKET/FILE.yaml.

        - `vary`: none, or the settings to compare, as KEY=A,B KEY=A,B.

        - `tune`: none, or the values to choose from on validation, as KEY=A,B.

        - `minutes`: auto, or the time for each training. `folds`: auto, which is
        5, or a number.

        - `seeds`: auto, or such as 0,1,2. `labels`: auto, which is all, or the numbers
        of the labels to score.

        - `gpu_pool`: auto, cpu, gke, eks, aks or nvidia; KIND:NAME picks one pool.

        - `other_settings`: none, or KEY=VALUE KEY=VALUE. `run_folder`: leave it at
        auto on a cluster.'
      name: scanloom-compare
    root:
      dag:
        tasks:
          check-study:
            cachingOptions: {}
            componentRef:
              name: comp-check-study
            inputs:
              parameters:
                data:
                  componentInputParameter: data_uri
                folds:
                  componentInputParameter: folds
                gpu_pool:
                  componentInputParameter: gpu_pool
                kfp_run:
                  runtimeValue:
                    constant: '{{$.pipeline_job_uuid}}'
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
              name: Check form and data
          run-the-study:
            componentRef:
              name: comp-run-the-study
            dependentTasks:
            - check-study
            inputs:
              parameters:
                pipelinechannel--check-study-Output:
                  taskOutputParameter:
                    outputParameterKey: Output
                    producerTask: check-study
                pipelinechannel--check-study-disk:
                  taskOutputParameter:
                    outputParameterKey: disk
                    producerTask: check-study
                pipelinechannel--check-study-folds:
                  taskOutputParameter:
                    outputParameterKey: folds
                    producerTask: check-study
                pipelinechannel--check-study-gpu_or_disk:
                  taskOutputParameter:
                    outputParameterKey: gpu_or_disk
                    producerTask: check-study
                pipelinechannel--check-study-has_shards:
                  taskOutputParameter:
                    outputParameterKey: has_shards
                    producerTask: check-study
                pipelinechannel--check-study-memory_limit:
                  taskOutputParameter:
                    outputParameterKey: memory_limit
                    producerTask: check-study
                pipelinechannel--check-study-memory_request:
                  taskOutputParameter:
                    outputParameterKey: memory_request
                    producerTask: check-study
                pipelinechannel--check-study-node_selector:
                  taskOutputParameter:
                    outputParameterKey: node_selector
                    producerTask: check-study
                pipelinechannel--check-study-run_folder:
                  taskOutputParameter:
                    outputParameterKey: run_folder
                    producerTask: check-study
                pipelinechannel--check-study-shards:
                  taskOutputParameter:
                    outputParameterKey: shards
                    producerTask: check-study
                pipelinechannel--check-study-tolerations:
                  taskOutputParameter:
                    outputParameterKey: tolerations
                    producerTask: check-study
            taskInfo:
              name: Run the study
            triggerPolicy:
              condition: inputs.parameter_values['pipelinechannel--check-study-Output']
                == 'yes'
          study-results:
            cachingOptions: {}
            componentRef:
              name: comp-study-results
            dependentTasks:
            - run-the-study
            inputs:
              parameters:
                kfp_run:
                  runtimeValue:
                    constant: '{{$.pipeline_job_uuid}}'
                model_name:
                  componentInputParameter: model_name
                run_folder:
                  componentInputParameter: run_folder
                status:
                  taskFinalStatus:
                    producerTask: run-the-study
            taskInfo:
              name: Results
            triggerPolicy:
              strategy: ALL_UPSTREAM_TASKS_COMPLETED
          watch:
            cachingOptions: {}
            componentRef:
              name: comp-watch
            dependentTasks:
            - check-study
            inputs:
              parameters:
                kfp_run:
                  runtimeValue:
                    constant: '{{$.pipeline_job_uuid}}'
                model_name:
                  componentInputParameter: model_name
                pipelinechannel--check-study-Output:
                  taskOutputParameter:
                    outputParameterKey: Output
                    producerTask: check-study
                run_folder:
                  taskOutputParameter:
                    outputParameterKey: run_folder
                    producerTask: check-study
            retryPolicy:
              backoffDuration: 10s
              backoffFactor: 2.0
              backoffMaxDuration: 2592000s
              maxRetryCount: 3
            taskInfo:
              name: Watch for stuck pods
            triggerPolicy:
              condition: inputs.parameter_values['pipelinechannel--check-study-Output']
                == 'yes'
      inputDefinitions:
        parameters:
          data_uri:
            parameterType: STRING
          folds:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
          gpu_pool:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
          labels:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
          minutes:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
          model_name:
            parameterType: STRING
          other_settings:
            defaultValue: none
            isOptional: true
            parameterType: STRING
          run_folder:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
          seeds:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
          study:
            defaultValue: none
            isOptional: true
            parameterType: STRING
          tune:
            defaultValue: none
            isOptional: true
            parameterType: STRING
          vary:
            defaultValue: none
            isOptional: true
            parameterType: STRING
    schemaVersion: 2.1.0
    sdkVersion: kfp-2.18.2
  platformSpec:
    platforms:
      kubernetes:
        deploymentSpec:
          executors:
            exec-audit-study:
              configMapAsEnv:
              - configMapName: scanloom
                configMapNameParameter:
                  runtimeValue:
                    constant: scanloom
                keyToEnv:
                - configMapKey: SCANLOOM_STORE
                  envVar: SCANLOOM_POD_SCANLOOM_STORE
                - configMapKey: MLFLOW_TRACKING_URI
                  envVar: SCANLOOM_POD_MLFLOW_TRACKING_URI
                - configMapKey: AWS_ENDPOINT_URL
                  envVar: SCANLOOM_POD_AWS_ENDPOINT_URL
                - configMapKey: AWS_DEFAULT_REGION
                  envVar: SCANLOOM_POD_AWS_DEFAULT_REGION
                - configMapKey: AWS_CA_BUNDLE
                  envVar: SCANLOOM_POD_AWS_CA_BUNDLE
                - configMapKey: AWS_REQUEST_CHECKSUM_CALCULATION
                  envVar: SCANLOOM_POD_AWS_REQUEST_CHECKSUM_CALCULATION
                - configMapKey: AWS_RESPONSE_CHECKSUM_VALIDATION
                  envVar: SCANLOOM_POD_AWS_RESPONSE_CHECKSUM_VALIDATION
                - configMapKey: SCANLOOM_GPU_POOL
                  envVar: SCANLOOM_POD_SCANLOOM_GPU_POOL
                - configMapKey: SCANLOOM_WAIT_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_WAIT_MINUTES
                - configMapKey: SCANLOOM_PENDING_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_PENDING_MINUTES
                - configMapKey: SCANLOOM_MEMORY_GB
                  envVar: SCANLOOM_POD_SCANLOOM_MEMORY_GB
                - configMapKey: SCANLOOM_DISK_GB
                  envVar: SCANLOOM_POD_SCANLOOM_DISK_GB
                optional: true
              fieldPathAsEnv:
              - fieldPath: metadata.annotations['scanloom/cpu-limit']
                name: SCANLOOM_CPU_LIMIT
              - fieldPath: metadata.labels['workflows.argoproj.io/workflow']
                name: SCANLOOM_WORKFLOW
              - fieldPath: metadata.namespace
                name: SCANLOOM_NAMESPACE
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '8'
                labels:
                  scanloom/step: audit_study
              secretAsEnv:
              - keyToEnv:
                - envVar: SCANLOOM_POD_AWS_ACCESS_KEY_ID
                  secretKey: AWS_ACCESS_KEY_ID
                - envVar: SCANLOOM_POD_AWS_SECRET_ACCESS_KEY
                  secretKey: AWS_SECRET_ACCESS_KEY
                - envVar: SCANLOOM_POD_AWS_SESSION_TOKEN
                  secretKey: AWS_SESSION_TOKEN
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_USERNAME
                  secretKey: MLFLOW_TRACKING_USERNAME
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_PASSWORD
                  secretKey: MLFLOW_TRACKING_PASSWORD
                - envVar: SCANLOOM_POD_SCANLOOM_WEBHOOK_URL
                  secretKey: SCANLOOM_WEBHOOK_URL
                optional: true
                secretName: scanloom
                secretNameParameter:
                  runtimeValue:
                    constant: scanloom
            exec-check-study:
              activeDeadlineSeconds: '43200'
              configMapAsEnv:
              - configMapName: scanloom
                configMapNameParameter:
                  runtimeValue:
                    constant: scanloom
                keyToEnv:
                - configMapKey: SCANLOOM_STORE
                  envVar: SCANLOOM_POD_SCANLOOM_STORE
                - configMapKey: MLFLOW_TRACKING_URI
                  envVar: SCANLOOM_POD_MLFLOW_TRACKING_URI
                - configMapKey: AWS_ENDPOINT_URL
                  envVar: SCANLOOM_POD_AWS_ENDPOINT_URL
                - configMapKey: AWS_DEFAULT_REGION
                  envVar: SCANLOOM_POD_AWS_DEFAULT_REGION
                - configMapKey: AWS_CA_BUNDLE
                  envVar: SCANLOOM_POD_AWS_CA_BUNDLE
                - configMapKey: AWS_REQUEST_CHECKSUM_CALCULATION
                  envVar: SCANLOOM_POD_AWS_REQUEST_CHECKSUM_CALCULATION
                - configMapKey: AWS_RESPONSE_CHECKSUM_VALIDATION
                  envVar: SCANLOOM_POD_AWS_RESPONSE_CHECKSUM_VALIDATION
                - configMapKey: SCANLOOM_GPU_POOL
                  envVar: SCANLOOM_POD_SCANLOOM_GPU_POOL
                - configMapKey: SCANLOOM_WAIT_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_WAIT_MINUTES
                - configMapKey: SCANLOOM_PENDING_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_PENDING_MINUTES
                - configMapKey: SCANLOOM_MEMORY_GB
                  envVar: SCANLOOM_POD_SCANLOOM_MEMORY_GB
                - configMapKey: SCANLOOM_DISK_GB
                  envVar: SCANLOOM_POD_SCANLOOM_DISK_GB
                optional: true
              fieldPathAsEnv:
              - fieldPath: metadata.annotations['scanloom/cpu-limit']
                name: SCANLOOM_CPU_LIMIT
              - fieldPath: metadata.labels['workflows.argoproj.io/workflow']
                name: SCANLOOM_WORKFLOW
              - fieldPath: metadata.namespace
                name: SCANLOOM_NAMESPACE
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '2'
                labels:
                  scanloom/step: check_study
              secretAsEnv:
              - keyToEnv:
                - envVar: SCANLOOM_POD_AWS_ACCESS_KEY_ID
                  secretKey: AWS_ACCESS_KEY_ID
                - envVar: SCANLOOM_POD_AWS_SECRET_ACCESS_KEY
                  secretKey: AWS_SECRET_ACCESS_KEY
                - envVar: SCANLOOM_POD_AWS_SESSION_TOKEN
                  secretKey: AWS_SESSION_TOKEN
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_USERNAME
                  secretKey: MLFLOW_TRACKING_USERNAME
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_PASSWORD
                  secretKey: MLFLOW_TRACKING_PASSWORD
                - envVar: SCANLOOM_POD_SCANLOOM_WEBHOOK_URL
                  secretKey: SCANLOOM_WEBHOOK_URL
                optional: true
                secretName: scanloom
                secretNameParameter:
                  runtimeValue:
                    constant: scanloom
            exec-compare:
              configMapAsEnv:
              - configMapName: scanloom
                configMapNameParameter:
                  runtimeValue:
                    constant: scanloom
                keyToEnv:
                - configMapKey: SCANLOOM_STORE
                  envVar: SCANLOOM_POD_SCANLOOM_STORE
                - configMapKey: MLFLOW_TRACKING_URI
                  envVar: SCANLOOM_POD_MLFLOW_TRACKING_URI
                - configMapKey: AWS_ENDPOINT_URL
                  envVar: SCANLOOM_POD_AWS_ENDPOINT_URL
                - configMapKey: AWS_DEFAULT_REGION
                  envVar: SCANLOOM_POD_AWS_DEFAULT_REGION
                - configMapKey: AWS_CA_BUNDLE
                  envVar: SCANLOOM_POD_AWS_CA_BUNDLE
                - configMapKey: AWS_REQUEST_CHECKSUM_CALCULATION
                  envVar: SCANLOOM_POD_AWS_REQUEST_CHECKSUM_CALCULATION
                - configMapKey: AWS_RESPONSE_CHECKSUM_VALIDATION
                  envVar: SCANLOOM_POD_AWS_RESPONSE_CHECKSUM_VALIDATION
                - configMapKey: SCANLOOM_GPU_POOL
                  envVar: SCANLOOM_POD_SCANLOOM_GPU_POOL
                - configMapKey: SCANLOOM_WAIT_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_WAIT_MINUTES
                - configMapKey: SCANLOOM_PENDING_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_PENDING_MINUTES
                - configMapKey: SCANLOOM_MEMORY_GB
                  envVar: SCANLOOM_POD_SCANLOOM_MEMORY_GB
                - configMapKey: SCANLOOM_DISK_GB
                  envVar: SCANLOOM_POD_SCANLOOM_DISK_GB
                optional: true
              fieldPathAsEnv:
              - fieldPath: metadata.annotations['scanloom/cpu-limit']
                name: SCANLOOM_CPU_LIMIT
              - fieldPath: metadata.labels['workflows.argoproj.io/workflow']
                name: SCANLOOM_WORKFLOW
              - fieldPath: metadata.namespace
                name: SCANLOOM_NAMESPACE
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '16'
                labels:
                  scanloom/step: compare
              secretAsEnv:
              - keyToEnv:
                - envVar: SCANLOOM_POD_AWS_ACCESS_KEY_ID
                  secretKey: AWS_ACCESS_KEY_ID
                - envVar: SCANLOOM_POD_AWS_SECRET_ACCESS_KEY
                  secretKey: AWS_SECRET_ACCESS_KEY
                - envVar: SCANLOOM_POD_AWS_SESSION_TOKEN
                  secretKey: AWS_SESSION_TOKEN
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_USERNAME
                  secretKey: MLFLOW_TRACKING_USERNAME
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_PASSWORD
                  secretKey: MLFLOW_TRACKING_PASSWORD
                - envVar: SCANLOOM_POD_SCANLOOM_WEBHOOK_URL
                  secretKey: SCANLOOM_WEBHOOK_URL
                optional: true
                secretName: scanloom
                secretNameParameter:
                  runtimeValue:
                    constant: scanloom
            exec-convert:
              configMapAsEnv:
              - configMapName: scanloom
                configMapNameParameter:
                  runtimeValue:
                    constant: scanloom
                keyToEnv:
                - configMapKey: SCANLOOM_STORE
                  envVar: SCANLOOM_POD_SCANLOOM_STORE
                - configMapKey: MLFLOW_TRACKING_URI
                  envVar: SCANLOOM_POD_MLFLOW_TRACKING_URI
                - configMapKey: AWS_ENDPOINT_URL
                  envVar: SCANLOOM_POD_AWS_ENDPOINT_URL
                - configMapKey: AWS_DEFAULT_REGION
                  envVar: SCANLOOM_POD_AWS_DEFAULT_REGION
                - configMapKey: AWS_CA_BUNDLE
                  envVar: SCANLOOM_POD_AWS_CA_BUNDLE
                - configMapKey: AWS_REQUEST_CHECKSUM_CALCULATION
                  envVar: SCANLOOM_POD_AWS_REQUEST_CHECKSUM_CALCULATION
                - configMapKey: AWS_RESPONSE_CHECKSUM_VALIDATION
                  envVar: SCANLOOM_POD_AWS_RESPONSE_CHECKSUM_VALIDATION
                - configMapKey: SCANLOOM_GPU_POOL
                  envVar: SCANLOOM_POD_SCANLOOM_GPU_POOL
                - configMapKey: SCANLOOM_WAIT_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_WAIT_MINUTES
                - configMapKey: SCANLOOM_PENDING_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_PENDING_MINUTES
                - configMapKey: SCANLOOM_MEMORY_GB
                  envVar: SCANLOOM_POD_SCANLOOM_MEMORY_GB
                - configMapKey: SCANLOOM_DISK_GB
                  envVar: SCANLOOM_POD_SCANLOOM_DISK_GB
                optional: true
              fieldPathAsEnv:
              - fieldPath: metadata.annotations['scanloom/cpu-limit']
                name: SCANLOOM_CPU_LIMIT
              - fieldPath: metadata.labels['workflows.argoproj.io/workflow']
                name: SCANLOOM_WORKFLOW
              - fieldPath: metadata.namespace
                name: SCANLOOM_NAMESPACE
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '16'
                labels:
                  scanloom/step: convert
              secretAsEnv:
              - keyToEnv:
                - envVar: SCANLOOM_POD_AWS_ACCESS_KEY_ID
                  secretKey: AWS_ACCESS_KEY_ID
                - envVar: SCANLOOM_POD_AWS_SECRET_ACCESS_KEY
                  secretKey: AWS_SECRET_ACCESS_KEY
                - envVar: SCANLOOM_POD_AWS_SESSION_TOKEN
                  secretKey: AWS_SESSION_TOKEN
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_USERNAME
                  secretKey: MLFLOW_TRACKING_USERNAME
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_PASSWORD
                  secretKey: MLFLOW_TRACKING_PASSWORD
                - envVar: SCANLOOM_POD_SCANLOOM_WEBHOOK_URL
                  secretKey: SCANLOOM_WEBHOOK_URL
                optional: true
                secretName: scanloom
                secretNameParameter:
                  runtimeValue:
                    constant: scanloom
            exec-fit-setting:
              configMapAsEnv:
              - configMapName: scanloom
                configMapNameParameter:
                  runtimeValue:
                    constant: scanloom
                keyToEnv:
                - configMapKey: SCANLOOM_STORE
                  envVar: SCANLOOM_POD_SCANLOOM_STORE
                - configMapKey: MLFLOW_TRACKING_URI
                  envVar: SCANLOOM_POD_MLFLOW_TRACKING_URI
                - configMapKey: AWS_ENDPOINT_URL
                  envVar: SCANLOOM_POD_AWS_ENDPOINT_URL
                - configMapKey: AWS_DEFAULT_REGION
                  envVar: SCANLOOM_POD_AWS_DEFAULT_REGION
                - configMapKey: AWS_CA_BUNDLE
                  envVar: SCANLOOM_POD_AWS_CA_BUNDLE
                - configMapKey: AWS_REQUEST_CHECKSUM_CALCULATION
                  envVar: SCANLOOM_POD_AWS_REQUEST_CHECKSUM_CALCULATION
                - configMapKey: AWS_RESPONSE_CHECKSUM_VALIDATION
                  envVar: SCANLOOM_POD_AWS_RESPONSE_CHECKSUM_VALIDATION
                - configMapKey: SCANLOOM_GPU_POOL
                  envVar: SCANLOOM_POD_SCANLOOM_GPU_POOL
                - configMapKey: SCANLOOM_WAIT_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_WAIT_MINUTES
                - configMapKey: SCANLOOM_PENDING_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_PENDING_MINUTES
                - configMapKey: SCANLOOM_MEMORY_GB
                  envVar: SCANLOOM_POD_SCANLOOM_MEMORY_GB
                - configMapKey: SCANLOOM_DISK_GB
                  envVar: SCANLOOM_POD_SCANLOOM_DISK_GB
                optional: true
              emptyDirMounts:
              - medium: Memory
                mountPath: /dev/shm
                sizeLimit: 2Gi
                volumeName: shm
              fieldPathAsEnv:
              - fieldPath: metadata.annotations['scanloom/cpu-limit']
                name: SCANLOOM_CPU_LIMIT
              - fieldPath: metadata.labels['workflows.argoproj.io/workflow']
                name: SCANLOOM_WORKFLOW
              - fieldPath: metadata.namespace
                name: SCANLOOM_NAMESPACE
              nodeSelector:
                nodeSelectorJson:
                  componentInputParameter: pipelinechannel--check-study-node_selector
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '16'
                labels:
                  scanloom/step: fit_setting
              secretAsEnv:
              - keyToEnv:
                - envVar: SCANLOOM_POD_AWS_ACCESS_KEY_ID
                  secretKey: AWS_ACCESS_KEY_ID
                - envVar: SCANLOOM_POD_AWS_SECRET_ACCESS_KEY
                  secretKey: AWS_SECRET_ACCESS_KEY
                - envVar: SCANLOOM_POD_AWS_SESSION_TOKEN
                  secretKey: AWS_SESSION_TOKEN
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_USERNAME
                  secretKey: MLFLOW_TRACKING_USERNAME
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_PASSWORD
                  secretKey: MLFLOW_TRACKING_PASSWORD
                - envVar: SCANLOOM_POD_SCANLOOM_WEBHOOK_URL
                  secretKey: SCANLOOM_WEBHOOK_URL
                optional: true
                secretName: scanloom
                secretNameParameter:
                  runtimeValue:
                    constant: scanloom
              tolerations:
              - tolerationJson:
                  componentInputParameter: pipelinechannel--check-study-tolerations
            exec-list-fits:
              configMapAsEnv:
              - configMapName: scanloom
                configMapNameParameter:
                  runtimeValue:
                    constant: scanloom
                keyToEnv:
                - configMapKey: SCANLOOM_STORE
                  envVar: SCANLOOM_POD_SCANLOOM_STORE
                - configMapKey: MLFLOW_TRACKING_URI
                  envVar: SCANLOOM_POD_MLFLOW_TRACKING_URI
                - configMapKey: AWS_ENDPOINT_URL
                  envVar: SCANLOOM_POD_AWS_ENDPOINT_URL
                - configMapKey: AWS_DEFAULT_REGION
                  envVar: SCANLOOM_POD_AWS_DEFAULT_REGION
                - configMapKey: AWS_CA_BUNDLE
                  envVar: SCANLOOM_POD_AWS_CA_BUNDLE
                - configMapKey: AWS_REQUEST_CHECKSUM_CALCULATION
                  envVar: SCANLOOM_POD_AWS_REQUEST_CHECKSUM_CALCULATION
                - configMapKey: AWS_RESPONSE_CHECKSUM_VALIDATION
                  envVar: SCANLOOM_POD_AWS_RESPONSE_CHECKSUM_VALIDATION
                - configMapKey: SCANLOOM_GPU_POOL
                  envVar: SCANLOOM_POD_SCANLOOM_GPU_POOL
                - configMapKey: SCANLOOM_WAIT_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_WAIT_MINUTES
                - configMapKey: SCANLOOM_PENDING_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_PENDING_MINUTES
                - configMapKey: SCANLOOM_MEMORY_GB
                  envVar: SCANLOOM_POD_SCANLOOM_MEMORY_GB
                - configMapKey: SCANLOOM_DISK_GB
                  envVar: SCANLOOM_POD_SCANLOOM_DISK_GB
                optional: true
              fieldPathAsEnv:
              - fieldPath: metadata.annotations['scanloom/cpu-limit']
                name: SCANLOOM_CPU_LIMIT
              - fieldPath: metadata.labels['workflows.argoproj.io/workflow']
                name: SCANLOOM_WORKFLOW
              - fieldPath: metadata.namespace
                name: SCANLOOM_NAMESPACE
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '1'
                labels:
                  scanloom/step: list_fits
              secretAsEnv:
              - keyToEnv:
                - envVar: SCANLOOM_POD_AWS_ACCESS_KEY_ID
                  secretKey: AWS_ACCESS_KEY_ID
                - envVar: SCANLOOM_POD_AWS_SECRET_ACCESS_KEY
                  secretKey: AWS_SECRET_ACCESS_KEY
                - envVar: SCANLOOM_POD_AWS_SESSION_TOKEN
                  secretKey: AWS_SESSION_TOKEN
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_USERNAME
                  secretKey: MLFLOW_TRACKING_USERNAME
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_PASSWORD
                  secretKey: MLFLOW_TRACKING_PASSWORD
                - envVar: SCANLOOM_POD_SCANLOOM_WEBHOOK_URL
                  secretKey: SCANLOOM_WEBHOOK_URL
                optional: true
                secretName: scanloom
                secretNameParameter:
                  runtimeValue:
                    constant: scanloom
            exec-prepare-fold:
              configMapAsEnv:
              - configMapName: scanloom
                configMapNameParameter:
                  runtimeValue:
                    constant: scanloom
                keyToEnv:
                - configMapKey: SCANLOOM_STORE
                  envVar: SCANLOOM_POD_SCANLOOM_STORE
                - configMapKey: MLFLOW_TRACKING_URI
                  envVar: SCANLOOM_POD_MLFLOW_TRACKING_URI
                - configMapKey: AWS_ENDPOINT_URL
                  envVar: SCANLOOM_POD_AWS_ENDPOINT_URL
                - configMapKey: AWS_DEFAULT_REGION
                  envVar: SCANLOOM_POD_AWS_DEFAULT_REGION
                - configMapKey: AWS_CA_BUNDLE
                  envVar: SCANLOOM_POD_AWS_CA_BUNDLE
                - configMapKey: AWS_REQUEST_CHECKSUM_CALCULATION
                  envVar: SCANLOOM_POD_AWS_REQUEST_CHECKSUM_CALCULATION
                - configMapKey: AWS_RESPONSE_CHECKSUM_VALIDATION
                  envVar: SCANLOOM_POD_AWS_RESPONSE_CHECKSUM_VALIDATION
                - configMapKey: SCANLOOM_GPU_POOL
                  envVar: SCANLOOM_POD_SCANLOOM_GPU_POOL
                - configMapKey: SCANLOOM_WAIT_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_WAIT_MINUTES
                - configMapKey: SCANLOOM_PENDING_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_PENDING_MINUTES
                - configMapKey: SCANLOOM_MEMORY_GB
                  envVar: SCANLOOM_POD_SCANLOOM_MEMORY_GB
                - configMapKey: SCANLOOM_DISK_GB
                  envVar: SCANLOOM_POD_SCANLOOM_DISK_GB
                optional: true
              emptyDirMounts:
              - medium: Memory
                mountPath: /dev/shm
                sizeLimit: 2Gi
                volumeName: shm
              fieldPathAsEnv:
              - fieldPath: metadata.annotations['scanloom/cpu-limit']
                name: SCANLOOM_CPU_LIMIT
              - fieldPath: metadata.labels['workflows.argoproj.io/workflow']
                name: SCANLOOM_WORKFLOW
              - fieldPath: metadata.namespace
                name: SCANLOOM_NAMESPACE
              nodeSelector:
                nodeSelectorJson:
                  componentInputParameter: pipelinechannel--check-study-node_selector
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '16'
                labels:
                  scanloom/step: prepare_fold
              secretAsEnv:
              - keyToEnv:
                - envVar: SCANLOOM_POD_AWS_ACCESS_KEY_ID
                  secretKey: AWS_ACCESS_KEY_ID
                - envVar: SCANLOOM_POD_AWS_SECRET_ACCESS_KEY
                  secretKey: AWS_SECRET_ACCESS_KEY
                - envVar: SCANLOOM_POD_AWS_SESSION_TOKEN
                  secretKey: AWS_SESSION_TOKEN
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_USERNAME
                  secretKey: MLFLOW_TRACKING_USERNAME
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_PASSWORD
                  secretKey: MLFLOW_TRACKING_PASSWORD
                - envVar: SCANLOOM_POD_SCANLOOM_WEBHOOK_URL
                  secretKey: SCANLOOM_WEBHOOK_URL
                optional: true
                secretName: scanloom
                secretNameParameter:
                  runtimeValue:
                    constant: scanloom
              tolerations:
              - tolerationJson:
                  componentInputParameter: pipelinechannel--check-study-tolerations
            exec-study-results:
              activeDeadlineSeconds: '3600'
              configMapAsEnv:
              - configMapName: scanloom
                configMapNameParameter:
                  runtimeValue:
                    constant: scanloom
                keyToEnv:
                - configMapKey: SCANLOOM_STORE
                  envVar: SCANLOOM_POD_SCANLOOM_STORE
                - configMapKey: MLFLOW_TRACKING_URI
                  envVar: SCANLOOM_POD_MLFLOW_TRACKING_URI
                - configMapKey: AWS_ENDPOINT_URL
                  envVar: SCANLOOM_POD_AWS_ENDPOINT_URL
                - configMapKey: AWS_DEFAULT_REGION
                  envVar: SCANLOOM_POD_AWS_DEFAULT_REGION
                - configMapKey: AWS_CA_BUNDLE
                  envVar: SCANLOOM_POD_AWS_CA_BUNDLE
                - configMapKey: AWS_REQUEST_CHECKSUM_CALCULATION
                  envVar: SCANLOOM_POD_AWS_REQUEST_CHECKSUM_CALCULATION
                - configMapKey: AWS_RESPONSE_CHECKSUM_VALIDATION
                  envVar: SCANLOOM_POD_AWS_RESPONSE_CHECKSUM_VALIDATION
                - configMapKey: SCANLOOM_GPU_POOL
                  envVar: SCANLOOM_POD_SCANLOOM_GPU_POOL
                - configMapKey: SCANLOOM_WAIT_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_WAIT_MINUTES
                - configMapKey: SCANLOOM_PENDING_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_PENDING_MINUTES
                - configMapKey: SCANLOOM_MEMORY_GB
                  envVar: SCANLOOM_POD_SCANLOOM_MEMORY_GB
                - configMapKey: SCANLOOM_DISK_GB
                  envVar: SCANLOOM_POD_SCANLOOM_DISK_GB
                optional: true
              fieldPathAsEnv:
              - fieldPath: metadata.annotations['scanloom/cpu-limit']
                name: SCANLOOM_CPU_LIMIT
              - fieldPath: metadata.labels['workflows.argoproj.io/workflow']
                name: SCANLOOM_WORKFLOW
              - fieldPath: metadata.namespace
                name: SCANLOOM_NAMESPACE
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '1'
                labels:
                  scanloom/step: study_results
              secretAsEnv:
              - keyToEnv:
                - envVar: SCANLOOM_POD_AWS_ACCESS_KEY_ID
                  secretKey: AWS_ACCESS_KEY_ID
                - envVar: SCANLOOM_POD_AWS_SECRET_ACCESS_KEY
                  secretKey: AWS_SECRET_ACCESS_KEY
                - envVar: SCANLOOM_POD_AWS_SESSION_TOKEN
                  secretKey: AWS_SESSION_TOKEN
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_USERNAME
                  secretKey: MLFLOW_TRACKING_USERNAME
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_PASSWORD
                  secretKey: MLFLOW_TRACKING_PASSWORD
                - envVar: SCANLOOM_POD_SCANLOOM_WEBHOOK_URL
                  secretKey: SCANLOOM_WEBHOOK_URL
                optional: true
                secretName: scanloom
                secretNameParameter:
                  runtimeValue:
                    constant: scanloom
            exec-watch:
              configMapAsEnv:
              - configMapName: scanloom
                configMapNameParameter:
                  runtimeValue:
                    constant: scanloom
                keyToEnv:
                - configMapKey: SCANLOOM_STORE
                  envVar: SCANLOOM_POD_SCANLOOM_STORE
                - configMapKey: MLFLOW_TRACKING_URI
                  envVar: SCANLOOM_POD_MLFLOW_TRACKING_URI
                - configMapKey: AWS_ENDPOINT_URL
                  envVar: SCANLOOM_POD_AWS_ENDPOINT_URL
                - configMapKey: AWS_DEFAULT_REGION
                  envVar: SCANLOOM_POD_AWS_DEFAULT_REGION
                - configMapKey: AWS_CA_BUNDLE
                  envVar: SCANLOOM_POD_AWS_CA_BUNDLE
                - configMapKey: AWS_REQUEST_CHECKSUM_CALCULATION
                  envVar: SCANLOOM_POD_AWS_REQUEST_CHECKSUM_CALCULATION
                - configMapKey: AWS_RESPONSE_CHECKSUM_VALIDATION
                  envVar: SCANLOOM_POD_AWS_RESPONSE_CHECKSUM_VALIDATION
                - configMapKey: SCANLOOM_GPU_POOL
                  envVar: SCANLOOM_POD_SCANLOOM_GPU_POOL
                - configMapKey: SCANLOOM_WAIT_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_WAIT_MINUTES
                - configMapKey: SCANLOOM_PENDING_MINUTES
                  envVar: SCANLOOM_POD_SCANLOOM_PENDING_MINUTES
                - configMapKey: SCANLOOM_MEMORY_GB
                  envVar: SCANLOOM_POD_SCANLOOM_MEMORY_GB
                - configMapKey: SCANLOOM_DISK_GB
                  envVar: SCANLOOM_POD_SCANLOOM_DISK_GB
                optional: true
              fieldPathAsEnv:
              - fieldPath: metadata.annotations['scanloom/cpu-limit']
                name: SCANLOOM_CPU_LIMIT
              - fieldPath: metadata.labels['workflows.argoproj.io/workflow']
                name: SCANLOOM_WORKFLOW
              - fieldPath: metadata.namespace
                name: SCANLOOM_NAMESPACE
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '1'
                labels:
                  scanloom/step: watch
              secretAsEnv:
              - keyToEnv:
                - envVar: SCANLOOM_POD_AWS_ACCESS_KEY_ID
                  secretKey: AWS_ACCESS_KEY_ID
                - envVar: SCANLOOM_POD_AWS_SECRET_ACCESS_KEY
                  secretKey: AWS_SECRET_ACCESS_KEY
                - envVar: SCANLOOM_POD_AWS_SESSION_TOKEN
                  secretKey: AWS_SESSION_TOKEN
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_USERNAME
                  secretKey: MLFLOW_TRACKING_USERNAME
                - envVar: SCANLOOM_POD_MLFLOW_TRACKING_PASSWORD
                  secretKey: MLFLOW_TRACKING_PASSWORD
                - envVar: SCANLOOM_POD_SCANLOOM_WEBHOOK_URL
                  secretKey: SCANLOOM_WEBHOOK_URL
                optional: true
                secretName: scanloom
                secretNameParameter:
                  runtimeValue:
                    constant: scanloom
