apiVersion: pipelines.kubeflow.org/v2beta1
kind: Pipeline
metadata:
  name: scanloom-train
spec:
  description: 'From scans and labels to an evaluated, registered model. Only `data_uri`
    and `model_name` are needed.

    - `data_uri`: s3://BUCKET/PREFIX of a data set or a case sheet.

    - `model_name`: the name to register.

    - `preset`: auto, full, oct-layers, oct-paper, chest-xray, lung-infection, liver
    or optic-disc.

    - `minutes`: auto, or the time to train for. `folds`: auto, or 1 to 20, each in
    a pod of its own.

    - `optimizer`: auto, acqnh, adamw, adam, sgd, adabound or apollo.

    - `search`: auto, on or off.

    - `super_resolution`: auto, srgan, edsr, wdsr, bicubic or off.

    - `gpu_pool`: auto, cpu, gke, eks, aks or nvidia; KIND:NAME picks one pool. `gpu_count`:
    GPUs for each fold.

    - `start_from_champion`: start training from the current champion''s weights.

    - `retrain_if_unchanged`: train even if the data and the settings are those of
    the last finished run.

    - `other_settings`: none, or KEY=VALUE KEY=VALUE. `run_folder`: leave it at auto
    on a cluster.'
  displayName: scanloom-train
---
apiVersion: pipelines.kubeflow.org/v2beta1
kind: PipelineVersion
metadata:
  name: scanloom-train-01ec8dbddb6a
spec:
  description: 'From scans and labels to an evaluated, registered model. Only `data_uri`
    and `model_name` are needed.

    - `data_uri`: s3://BUCKET/PREFIX of a data set or a case sheet.

    - `model_name`: the name to register.

    - `preset`: auto, full, oct-layers, oct-paper, chest-xray, lung-infection, liver
    or optic-disc.

    - `minutes`: auto, or the time to train for. `folds`: auto, or 1 to 20, each in
    a pod of its own.

    - `optimizer`: auto, acqnh, adamw, adam, sgd, adabound or apollo.

    - `search`: auto, on or off.

    - `super_resolution`: auto, srgan, edsr, wdsr, bicubic or off.

    - `gpu_pool`: auto, cpu, gke, eks, aks or nvidia; KIND:NAME picks one pool. `gpu_count`:
    GPUs for each fold.

    - `start_from_champion`: start training from the current champion''s weights.

    - `retrain_if_unchanged`: train even if the data and the settings are those of
    the last finished run.

    - `other_settings`: none, or KEY=VALUE KEY=VALUE. `run_folder`: leave it at auto
    on a cluster.'
  displayName: scanloom-train-01ec8dbddb6a
  pipelineName: scanloom-train
  pipelineSpec:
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
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-disk'']}}'
                  item:
                    componentInputParameter: pipelinechannel--check-shards-loop-item
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-memory_request'']}}'
                  pipelinechannel--check-disk:
                    componentInputParameter: pipelinechannel--check-disk
                  pipelinechannel--check-memory_limit:
                    componentInputParameter: pipelinechannel--check-memory_limit
                  pipelinechannel--check-memory_request:
                    componentInputParameter: pipelinechannel--check-memory_request
                  run_folder:
                    componentInputParameter: pipelinechannel--check-run_folder
              retryPolicy:
                backoffDuration: 10s
                backoffFactor: 2.0
                backoffMaxDuration: 2592000s
                maxRetryCount: 3
              taskInfo:
                name: Convert scans
        inputDefinitions:
          parameters:
            pipelinechannel--check-disk:
              parameterType: STRING
            pipelinechannel--check-has_shards:
              parameterType: STRING
            pipelinechannel--check-memory_limit:
              parameterType: STRING
            pipelinechannel--check-memory_request:
              parameterType: STRING
            pipelinechannel--check-run_folder:
              parameterType: STRING
            pipelinechannel--check-shards:
              parameterType: LIST
            pipelinechannel--check-shards-loop-item:
              parameterType: STRING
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
      comp-convert:
        executorLabel: exec-convert
        inputDefinitions:
          parameters:
            item:
              parameterType: STRING
            run_folder:
              parameterType: STRING
      comp-evaluate:
        executorLabel: exec-evaluate
        inputDefinitions:
          parameters:
            run_folder:
              parameterType: STRING
      comp-nas-search:
        dag:
          tasks:
            search:
              cachingOptions: {}
              componentRef:
                name: comp-search
              inputs:
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--preprocess-amount'']}}'
                  accelerator_type:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-gpu_or_disk'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_request'']}}'
                  pipelinechannel--check-gpu_or_disk:
                    componentInputParameter: pipelinechannel--check-gpu_or_disk
                  pipelinechannel--preprocess-amount:
                    componentInputParameter: pipelinechannel--preprocess-amount
                  pipelinechannel--preprocess-memory_limit:
                    componentInputParameter: pipelinechannel--preprocess-memory_limit
                  pipelinechannel--preprocess-memory_request:
                    componentInputParameter: pipelinechannel--preprocess-memory_request
                  run_folder:
                    componentInputParameter: pipelinechannel--check-run_folder
              retryPolicy:
                backoffDuration: 10s
                backoffFactor: 2.0
                backoffMaxDuration: 2592000s
                maxRetryCount: 3
              taskInfo:
                name: Search NAS-Unet
        inputDefinitions:
          parameters:
            pipelinechannel--check-gpu_or_disk:
              parameterType: STRING
            pipelinechannel--check-node_selector:
              parameterType: STRUCT
            pipelinechannel--check-run_folder:
              parameterType: STRING
            pipelinechannel--check-tolerations:
              parameterType: LIST
            pipelinechannel--loop-item-param-7:
              defaultValue: once
              parameterType: STRING
            pipelinechannel--preprocess-Output:
              parameterType: STRING
            pipelinechannel--preprocess-amount:
              parameterType: STRING
            pipelinechannel--preprocess-memory_limit:
              parameterType: STRING
            pipelinechannel--preprocess-memory_request:
              parameterType: STRING
      comp-plan:
        executorLabel: exec-plan
        inputDefinitions:
          parameters:
            run_folder:
              parameterType: STRING
      comp-plan-on-gpu:
        dag:
          tasks:
            plan:
              cachingOptions: {}
              componentRef:
                name: comp-plan
              inputs:
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--audit-amount'']}}'
                  accelerator_type:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-gpu_or_disk'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--audit-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--audit-memory_request'']}}'
                  pipelinechannel--audit-amount:
                    componentInputParameter: pipelinechannel--audit-amount
                  pipelinechannel--audit-memory_limit:
                    componentInputParameter: pipelinechannel--audit-memory_limit
                  pipelinechannel--audit-memory_request:
                    componentInputParameter: pipelinechannel--audit-memory_request
                  pipelinechannel--check-gpu_or_disk:
                    componentInputParameter: pipelinechannel--check-gpu_or_disk
                  run_folder:
                    componentInputParameter: pipelinechannel--check-run_folder
              retryPolicy:
                backoffDuration: 10s
                backoffFactor: 2.0
                backoffMaxDuration: 2592000s
                maxRetryCount: 3
              taskInfo:
                name: Plan
        inputDefinitions:
          parameters:
            pipelinechannel--audit-amount:
              parameterType: STRING
            pipelinechannel--audit-memory_limit:
              parameterType: STRING
            pipelinechannel--audit-memory_request:
              parameterType: STRING
            pipelinechannel--check-gpu_or_disk:
              parameterType: STRING
            pipelinechannel--check-has_gpu:
              parameterType: STRING
            pipelinechannel--check-node_selector:
              parameterType: STRUCT
            pipelinechannel--check-run_folder:
              parameterType: STRING
            pipelinechannel--check-tolerations:
              parameterType: LIST
            pipelinechannel--loop-item-param-5:
              defaultValue: once
              parameterType: STRING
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
      comp-register:
        executorLabel: exec-register
        inputDefinitions:
          parameters:
            run_folder:
              parameterType: STRING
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
      comp-search:
        executorLabel: exec-search
        inputDefinitions:
          parameters:
            run_folder:
              parameterType: STRING
      comp-super-resolution:
        dag:
          tasks:
            super-resolve:
              cachingOptions: {}
              componentRef:
                name: comp-super-resolve
              inputs:
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--audit-amount'']}}'
                  accelerator_type:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-gpu_or_disk'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--audit-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--audit-memory_request'']}}'
                  pipelinechannel--audit-amount:
                    componentInputParameter: pipelinechannel--audit-amount
                  pipelinechannel--audit-memory_limit:
                    componentInputParameter: pipelinechannel--audit-memory_limit
                  pipelinechannel--audit-memory_request:
                    componentInputParameter: pipelinechannel--audit-memory_request
                  pipelinechannel--check-gpu_or_disk:
                    componentInputParameter: pipelinechannel--check-gpu_or_disk
                  run_folder:
                    componentInputParameter: pipelinechannel--check-run_folder
              retryPolicy:
                backoffDuration: 10s
                backoffFactor: 2.0
                backoffMaxDuration: 2592000s
                maxRetryCount: 3
              taskInfo:
                name: Super-resolve
        inputDefinitions:
          parameters:
            pipelinechannel--audit-amount:
              parameterType: STRING
            pipelinechannel--audit-memory_limit:
              parameterType: STRING
            pipelinechannel--audit-memory_request:
              parameterType: STRING
            pipelinechannel--check-gpu_or_disk:
              parameterType: STRING
            pipelinechannel--check-node_selector:
              parameterType: STRUCT
            pipelinechannel--check-run_folder:
              parameterType: STRING
            pipelinechannel--check-super_resolves:
              parameterType: STRING
            pipelinechannel--check-tolerations:
              parameterType: LIST
            pipelinechannel--loop-item-param-3:
              defaultValue: once
              parameterType: STRING
      comp-super-resolve:
        executorLabel: exec-super-resolve
        inputDefinitions:
          parameters:
            run_folder:
              parameterType: STRING
      comp-train:
        executorLabel: exec-train
        inputDefinitions:
          parameters:
            item:
              parameterType: STRING
            run_folder:
              parameterType: STRING
      comp-train-a-model:
        dag:
          tasks:
            audit:
              cachingOptions: {}
              componentRef:
                name: comp-audit
              dependentTasks:
              - bulk-conversion
              inputs:
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-disk'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-memory_request'']}}'
                  pipelinechannel--check-disk:
                    componentInputParameter: pipelinechannel--check-disk
                  pipelinechannel--check-memory_limit:
                    componentInputParameter: pipelinechannel--check-memory_limit
                  pipelinechannel--check-memory_request:
                    componentInputParameter: pipelinechannel--check-memory_request
                  run_folder:
                    componentInputParameter: pipelinechannel--check-run_folder
              taskInfo:
                name: Audit and split
            bulk-conversion:
              componentRef:
                name: comp-bulk-conversion
              inputs:
                parameters:
                  pipelinechannel--check-disk:
                    componentInputParameter: pipelinechannel--check-disk
                  pipelinechannel--check-has_shards:
                    componentInputParameter: pipelinechannel--check-has_shards
                  pipelinechannel--check-memory_limit:
                    componentInputParameter: pipelinechannel--check-memory_limit
                  pipelinechannel--check-memory_request:
                    componentInputParameter: pipelinechannel--check-memory_request
                  pipelinechannel--check-run_folder:
                    componentInputParameter: pipelinechannel--check-run_folder
                  pipelinechannel--check-shards:
                    componentInputParameter: pipelinechannel--check-shards
              parameterIterator:
                itemInput: pipelinechannel--check-shards-loop-item
                items:
                  inputParameter: pipelinechannel--check-shards
              taskInfo:
                name: Bulk conversion
              triggerPolicy:
                condition: inputs.parameter_values['pipelinechannel--check-has_shards']
                  == 'yes'
            evaluate:
              cachingOptions: {}
              componentRef:
                name: comp-evaluate
              dependentTasks:
              - preprocess
              - train-each-fold
              inputs:
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--preprocess-amount'']}}'
                  accelerator_type:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-gpu_or_disk'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_request'']}}'
                  pipelinechannel--check-gpu_or_disk:
                    componentInputParameter: pipelinechannel--check-gpu_or_disk
                  pipelinechannel--preprocess-amount:
                    taskOutputParameter:
                      outputParameterKey: amount
                      producerTask: preprocess
                  pipelinechannel--preprocess-memory_limit:
                    taskOutputParameter:
                      outputParameterKey: memory_limit
                      producerTask: preprocess
                  pipelinechannel--preprocess-memory_request:
                    taskOutputParameter:
                      outputParameterKey: memory_request
                      producerTask: preprocess
                  run_folder:
                    componentInputParameter: pipelinechannel--check-run_folder
              retryPolicy:
                backoffDuration: 10s
                backoffFactor: 2.0
                backoffMaxDuration: 2592000s
                maxRetryCount: 3
              taskInfo:
                name: Evaluate and gate
            nas-search:
              componentRef:
                name: comp-nas-search
              dependentTasks:
              - preprocess
              inputs:
                parameters:
                  pipelinechannel--check-gpu_or_disk:
                    componentInputParameter: pipelinechannel--check-gpu_or_disk
                  pipelinechannel--check-node_selector:
                    componentInputParameter: pipelinechannel--check-node_selector
                  pipelinechannel--check-run_folder:
                    componentInputParameter: pipelinechannel--check-run_folder
                  pipelinechannel--check-tolerations:
                    componentInputParameter: pipelinechannel--check-tolerations
                  pipelinechannel--preprocess-Output:
                    taskOutputParameter:
                      outputParameterKey: Output
                      producerTask: preprocess
                  pipelinechannel--preprocess-amount:
                    taskOutputParameter:
                      outputParameterKey: amount
                      producerTask: preprocess
                  pipelinechannel--preprocess-memory_limit:
                    taskOutputParameter:
                      outputParameterKey: memory_limit
                      producerTask: preprocess
                  pipelinechannel--preprocess-memory_request:
                    taskOutputParameter:
                      outputParameterKey: memory_request
                      producerTask: preprocess
              parameterIterator:
                itemInput: pipelinechannel--loop-item-param-7
                items:
                  raw: '["once"]'
              taskInfo:
                name: NAS search
              triggerPolicy:
                condition: inputs.parameter_values['pipelinechannel--preprocess-Output']
                  == 'yes'
            plan-on-gpu:
              componentRef:
                name: comp-plan-on-gpu
              dependentTasks:
              - audit
              - super-resolution
              inputs:
                parameters:
                  pipelinechannel--audit-amount:
                    taskOutputParameter:
                      outputParameterKey: amount
                      producerTask: audit
                  pipelinechannel--audit-memory_limit:
                    taskOutputParameter:
                      outputParameterKey: memory_limit
                      producerTask: audit
                  pipelinechannel--audit-memory_request:
                    taskOutputParameter:
                      outputParameterKey: memory_request
                      producerTask: audit
                  pipelinechannel--check-gpu_or_disk:
                    componentInputParameter: pipelinechannel--check-gpu_or_disk
                  pipelinechannel--check-has_gpu:
                    componentInputParameter: pipelinechannel--check-has_gpu
                  pipelinechannel--check-node_selector:
                    componentInputParameter: pipelinechannel--check-node_selector
                  pipelinechannel--check-run_folder:
                    componentInputParameter: pipelinechannel--check-run_folder
                  pipelinechannel--check-tolerations:
                    componentInputParameter: pipelinechannel--check-tolerations
              parameterIterator:
                itemInput: pipelinechannel--loop-item-param-5
                items:
                  raw: '["once"]'
              taskInfo:
                name: Plan on GPU
              triggerPolicy:
                condition: inputs.parameter_values['pipelinechannel--check-has_gpu']
                  == 'yes'
            preprocess:
              cachingOptions: {}
              componentRef:
                name: comp-preprocess
              dependentTasks:
              - audit
              - plan-on-gpu
              inputs:
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--audit-disk'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--audit-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--audit-memory_request'']}}'
                  pipelinechannel--audit-disk:
                    taskOutputParameter:
                      outputParameterKey: disk
                      producerTask: audit
                  pipelinechannel--audit-memory_limit:
                    taskOutputParameter:
                      outputParameterKey: memory_limit
                      producerTask: audit
                  pipelinechannel--audit-memory_request:
                    taskOutputParameter:
                      outputParameterKey: memory_request
                      producerTask: audit
                  run_folder:
                    componentInputParameter: pipelinechannel--check-run_folder
              retryPolicy:
                backoffDuration: 10s
                backoffFactor: 2.0
                backoffMaxDuration: 2592000s
                maxRetryCount: 3
              taskInfo:
                name: Preprocess
            register:
              cachingOptions: {}
              componentRef:
                name: comp-register
              dependentTasks:
              - evaluate
              - preprocess
              inputs:
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--preprocess-disk'']}}'
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_request'']}}'
                  pipelinechannel--preprocess-disk:
                    taskOutputParameter:
                      outputParameterKey: disk
                      producerTask: preprocess
                  pipelinechannel--preprocess-memory_limit:
                    taskOutputParameter:
                      outputParameterKey: memory_limit
                      producerTask: preprocess
                  pipelinechannel--preprocess-memory_request:
                    taskOutputParameter:
                      outputParameterKey: memory_request
                      producerTask: preprocess
                  run_folder:
                    componentInputParameter: pipelinechannel--check-run_folder
              retryPolicy:
                backoffDuration: 10s
                backoffFactor: 2.0
                backoffMaxDuration: 2592000s
                maxRetryCount: 3
              taskInfo:
                name: Register and report
            super-resolution:
              componentRef:
                name: comp-super-resolution
              dependentTasks:
              - audit
              inputs:
                parameters:
                  pipelinechannel--audit-amount:
                    taskOutputParameter:
                      outputParameterKey: amount
                      producerTask: audit
                  pipelinechannel--audit-memory_limit:
                    taskOutputParameter:
                      outputParameterKey: memory_limit
                      producerTask: audit
                  pipelinechannel--audit-memory_request:
                    taskOutputParameter:
                      outputParameterKey: memory_request
                      producerTask: audit
                  pipelinechannel--check-gpu_or_disk:
                    componentInputParameter: pipelinechannel--check-gpu_or_disk
                  pipelinechannel--check-node_selector:
                    componentInputParameter: pipelinechannel--check-node_selector
                  pipelinechannel--check-run_folder:
                    componentInputParameter: pipelinechannel--check-run_folder
                  pipelinechannel--check-super_resolves:
                    componentInputParameter: pipelinechannel--check-super_resolves
                  pipelinechannel--check-tolerations:
                    componentInputParameter: pipelinechannel--check-tolerations
              parameterIterator:
                itemInput: pipelinechannel--loop-item-param-3
                items:
                  raw: '["once"]'
              taskInfo:
                name: Super-resolution
              triggerPolicy:
                condition: inputs.parameter_values['pipelinechannel--check-super_resolves']
                  == 'yes'
            train-each-fold:
              componentRef:
                name: comp-train-each-fold
              dependentTasks:
              - nas-search
              - preprocess
              inputs:
                parameters:
                  pipelinechannel--check-folds:
                    componentInputParameter: pipelinechannel--check-folds
                  pipelinechannel--check-gpu_or_disk:
                    componentInputParameter: pipelinechannel--check-gpu_or_disk
                  pipelinechannel--check-node_selector:
                    componentInputParameter: pipelinechannel--check-node_selector
                  pipelinechannel--check-run_folder:
                    componentInputParameter: pipelinechannel--check-run_folder
                  pipelinechannel--check-tolerations:
                    componentInputParameter: pipelinechannel--check-tolerations
                  pipelinechannel--preprocess-memory_limit:
                    taskOutputParameter:
                      outputParameterKey: memory_limit
                      producerTask: preprocess
                  pipelinechannel--preprocess-memory_request:
                    taskOutputParameter:
                      outputParameterKey: memory_request
                      producerTask: preprocess
                  pipelinechannel--preprocess-training_amount:
                    taskOutputParameter:
                      outputParameterKey: training_amount
                      producerTask: preprocess
              parameterIterator:
                itemInput: pipelinechannel--check-folds-loop-item
                items:
                  inputParameter: pipelinechannel--check-folds
              taskInfo:
                name: Train each fold
        inputDefinitions:
          parameters:
            pipelinechannel--check-disk:
              parameterType: STRING
            pipelinechannel--check-folds:
              parameterType: LIST
            pipelinechannel--check-gpu_or_disk:
              parameterType: STRING
            pipelinechannel--check-has_gpu:
              parameterType: STRING
            pipelinechannel--check-has_shards:
              parameterType: STRING
            pipelinechannel--check-memory_limit:
              parameterType: STRING
            pipelinechannel--check-memory_request:
              parameterType: STRING
            pipelinechannel--check-node_selector:
              parameterType: STRUCT
            pipelinechannel--check-run_folder:
              parameterType: STRING
            pipelinechannel--check-shards:
              parameterType: LIST
            pipelinechannel--check-super_resolves:
              parameterType: STRING
            pipelinechannel--check-tolerations:
              parameterType: LIST
      comp-train-each-fold:
        dag:
          tasks:
            train:
              cachingOptions: {}
              componentRef:
                name: comp-train
              inputs:
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--preprocess-training_amount'']}}'
                  accelerator_type:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-gpu_or_disk'']}}'
                  item:
                    componentInputParameter: pipelinechannel--check-folds-loop-item
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_request'']}}'
                  pipelinechannel--check-gpu_or_disk:
                    componentInputParameter: pipelinechannel--check-gpu_or_disk
                  pipelinechannel--preprocess-memory_limit:
                    componentInputParameter: pipelinechannel--preprocess-memory_limit
                  pipelinechannel--preprocess-memory_request:
                    componentInputParameter: pipelinechannel--preprocess-memory_request
                  pipelinechannel--preprocess-training_amount:
                    componentInputParameter: pipelinechannel--preprocess-training_amount
                  run_folder:
                    componentInputParameter: pipelinechannel--check-run_folder
              retryPolicy:
                backoffDuration: 10s
                backoffFactor: 2.0
                backoffMaxDuration: 2592000s
                maxRetryCount: 3
              taskInfo:
                name: Train
        inputDefinitions:
          parameters:
            pipelinechannel--check-folds:
              parameterType: LIST
            pipelinechannel--check-folds-loop-item:
              parameterType: STRING
            pipelinechannel--check-gpu_or_disk:
              parameterType: STRING
            pipelinechannel--check-node_selector:
              parameterType: STRUCT
            pipelinechannel--check-run_folder:
              parameterType: STRING
            pipelinechannel--check-tolerations:
              parameterType: LIST
            pipelinechannel--preprocess-memory_limit:
              parameterType: STRING
            pipelinechannel--preprocess-memory_request:
              parameterType: STRING
            pipelinechannel--preprocess-training_amount:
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

              exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment
              kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef audit(run_folder: str, audit_findings: Output[Markdown])\
              \ -> NamedTuple(\n    \"Size\", [(\"memory_request\", str), (\"memory_limit\"\
              , str), (\"disk\", str), (\"amount\", str)]\n):\n    \"\"\"Converts\
              \ any remaining new scans, audits all cases, and gives each patient\
              \ a pseudonym and a split.\"\"\"\n    from scanloom.kubeflow import\
              \ tasks\n    from scanloom.kubeflow.outputs import as_outputs\n\n  \
              \  return as_outputs(audit, tasks.audit(run_folder, audit_findings.path))\n\
              \n"
            image: scanloom:0.1.0-cpu
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--check-disk'']}}'
                resourceType: ephemeral-storage
                type: ephemeral-storage
              cpuLimit: 8.0
              cpuRequest: 2.0
              resourceCpuLimit: '8'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--check-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--check-memory_request'']}}'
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

              exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment
              kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef check(\n    data: str,\n    model_name: str,\n   \
              \ preset: str,\n    minutes: str,\n    folds: str,\n    optimizer: str,\n\
              \    search: str,\n    super_resolution: str,\n    start_from_champion:\
              \ bool,\n    retrain_if_unchanged: bool,\n    other_settings: str,\n\
              \    gpu_pool: str,\n    gpu_count: str,\n    run_folder: str,\n   \
              \ kfp_run: str,\n    listing: Output[Markdown],\n) -> NamedTuple(\n\
              \    \"Checked\",\n    [\n        (\"Output\", str),\n        (\"run_folder\"\
              , str),\n        (\"folds\", list),\n        (\"has_shards\", str),\n\
              \        (\"shards\", list),\n        (\"super_resolves\", str),\n \
              \       (\"has_gpu\", str),\n        (\"gpu_or_disk\", str),\n     \
              \   (\"node_selector\", dict),\n        (\"tolerations\", list),\n \
              \       (\"memory_request\", str),\n        (\"memory_limit\", str),\n\
              \        (\"disk\", str),\n    ],\n):\n    \"\"\"Checks the form, the\
              \ store and MLflow, and lists the scans. The run ends here if nothing\
              \ has changed.\"\"\"\n    from scanloom.kubeflow import first_task\n\
              \    from scanloom.kubeflow.form import Form\n    from scanloom.kubeflow.outputs\
              \ import as_outputs\n\n    form = Form(\n        model_name=model_name,\n\
              \        preset=preset,\n        minutes=minutes,\n        folds=folds,\n\
              \        optimizer=optimizer,\n        search=search,\n        super_resolution=super_resolution,\n\
              \        start_from_champion=start_from_champion,\n        other_settings=other_settings,\n\
              \    )\n    request = first_task.Request(data, gpu_pool=gpu_pool, gpu_count=gpu_count,\
              \ run_folder=run_folder, kfp_run=kfp_run)\n    return as_outputs(\n\
              \        check, first_task.check(form, request, even_if_unchanged=retrain_if_unchanged,\
              \ listing=listing.path)\n    )\n\n"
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
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--check-disk'']}}'
                resourceType: ephemeral-storage
                type: ephemeral-storage
              cpuLimit: 16.0
              cpuRequest: 2.0
              resourceCpuLimit: '16'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--check-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--check-memory_request'']}}'
        exec-evaluate:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - evaluate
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
              \ import *\n\ndef evaluate(run_folder: str) -> None:\n    \"\"\"Validates\
              \ the model, scores it on the test patients, and compares it with the\
              \ champion.\"\"\"\n    from scanloom.kubeflow import tasks\n\n    tasks.run_pod(run_folder,\
              \ \"evaluate\")\n\n"
            image: scanloom:0.1.0-cuda
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--preprocess-amount'']}}'
                resourceType: '{{$.inputs.parameters[''pipelinechannel--check-gpu_or_disk'']}}'
              cpuLimit: 16.0
              cpuRequest: 2.0
              resourceCpuLimit: '16'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_request'']}}'
        exec-plan:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - plan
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
              \ import *\n\ndef plan(run_folder: str) -> None:\n    \"\"\"Chooses\
              \ spacing, normalisation, patch and network size, by timing the pool's\
              \ GPU.\"\"\"\n    from scanloom.kubeflow import tasks\n\n    tasks.run_pod(run_folder,\
              \ \"plan\")\n\n"
            image: scanloom:0.1.0-cuda
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--audit-amount'']}}'
                resourceType: '{{$.inputs.parameters[''pipelinechannel--check-gpu_or_disk'']}}'
              cpuLimit: 16.0
              cpuRequest: 2.0
              resourceCpuLimit: '16'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--audit-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--audit-memory_request'']}}'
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

              exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment
              kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef preprocess(\n    run_folder: str,\n) -> NamedTuple(\n\
              \    \"Preprocessed\",\n    [\n        (\"Output\", str),\n        (\"\
              training_amount\", str),\n        (\"memory_request\", str),\n     \
              \   (\"memory_limit\", str),\n        (\"disk\", str),\n        (\"\
              amount\", str),\n    ],\n):\n    \"\"\"Applies the plan to the training\
              \ and validation cases. Without a GPU pool, it first makes the plan.\"\
              \"\"\n    from scanloom.kubeflow import tasks\n    from scanloom.kubeflow.outputs\
              \ import as_outputs\n\n    return as_outputs(preprocess, tasks.preprocess(run_folder))\n\
              \n"
            image: scanloom:0.1.0-cpu
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--audit-disk'']}}'
                resourceType: ephemeral-storage
                type: ephemeral-storage
              cpuLimit: 16.0
              cpuRequest: 2.0
              resourceCpuLimit: '16'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--audit-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--audit-memory_request'']}}'
        exec-register:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - register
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
              \ import *\n\ndef register(run_folder: str) -> None:\n    \"\"\"Records\
              \ the run in MLflow, registers its model, promotes it if the gate says\
              \ so, and writes the report.\"\"\"\n    from scanloom.kubeflow import\
              \ tasks\n\n    tasks.register(run_folder)\n\n"
            image: scanloom:0.1.0-cpu
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--preprocess-disk'']}}'
                resourceType: ephemeral-storage
                type: ephemeral-storage
              cpuLimit: 16.0
              cpuRequest: 2.0
              resourceCpuLimit: '16'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_request'']}}'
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

              exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment
              kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef results(\n    model_name: str,\n    run_folder: str,\n\
              \    kfp_run: str,\n    status: PipelineTaskFinalStatus,\n    summary:\
              \ Output[Markdown],\n    scores: Output[Metrics],\n    report: Output[HTML],\n\
              ) -> None:\n    \"\"\"Shows the scores and the report, or the cause\
              \ of a failure.\"\"\"\n    # `status` is unused, but kfp.local recognises\
              \ an exit task by that parameter.\n    from scanloom.kubeflow import\
              \ last_task\n\n    shown = last_task.show_run(model_name, run_folder,\
              \ kfp_run, summary=summary.path, report=report.path)\n    scores.metadata.update(shown)\n\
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
        exec-search:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - search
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
              \ import *\n\ndef search(run_folder: str) -> None:\n    \"\"\"Searches\
              \ NAS-Unet's cells, and compares the result with the planned U-Net.\"\
              \"\"\n    from scanloom.kubeflow import tasks\n\n    tasks.run_pod(run_folder,\
              \ \"search\")\n\n"
            image: scanloom:0.1.0-cuda
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--preprocess-amount'']}}'
                resourceType: '{{$.inputs.parameters[''pipelinechannel--check-gpu_or_disk'']}}'
              cpuLimit: 16.0
              cpuRequest: 2.0
              resourceCpuLimit: '16'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_request'']}}'
        exec-super-resolve:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - super_resolve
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
              \ import *\n\ndef super_resolve(run_folder: str) -> None:\n    \"\"\"\
              Trains SRGAN on the training patients, and enlarges their scans.\"\"\
              \"\n    from scanloom.kubeflow import tasks\n\n    tasks.run_pod(run_folder,\
              \ \"super_resolve\")\n\n"
            image: scanloom:0.1.0-cuda
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--audit-amount'']}}'
                resourceType: '{{$.inputs.parameters[''pipelinechannel--check-gpu_or_disk'']}}'
              cpuLimit: 16.0
              cpuRequest: 2.0
              resourceCpuLimit: '16'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--audit-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--audit-memory_request'']}}'
        exec-train:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - train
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
              \ import *\n\ndef train(run_folder: str, item: str) -> None:\n    \"\
              \"\"Trains the chosen network on one fold.\"\"\"\n    from scanloom.kubeflow\
              \ import tasks\n\n    tasks.train(run_folder, int(item))\n\n"
            image: scanloom:0.1.0-cuda
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--preprocess-training_amount'']}}'
                resourceType: '{{$.inputs.parameters[''pipelinechannel--check-gpu_or_disk'']}}'
              cpuLimit: 16.0
              cpuRequest: 2.0
              resourceCpuLimit: '16'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--preprocess-memory_request'']}}'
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
      description: 'From scans and labels to an evaluated, registered model. Only
        `data_uri` and `model_name` are needed.

        - `data_uri`: s3://BUCKET/PREFIX of a data set or a case sheet.

        - `model_name`: the name to register.

        - `preset`: auto, full, oct-layers, oct-paper, chest-xray, lung-infection,
        liver or optic-disc.

        - `minutes`: auto, or the time to train for. `folds`: auto, or 1 to 20, each
        in a pod of its own.

        - `optimizer`: auto, acqnh, adamw, adam, sgd, adabound or apollo.

        - `search`: auto, on or off.

        - `super_resolution`: auto, srgan, edsr, wdsr, bicubic or off.

        - `gpu_pool`: auto, cpu, gke, eks, aks or nvidia; KIND:NAME picks one pool.
        `gpu_count`: GPUs for each fold.

        - `start_from_champion`: start training from the current champion''s weights.

        - `retrain_if_unchanged`: train even if the data and the settings are those
        of the last finished run.

        - `other_settings`: none, or KEY=VALUE KEY=VALUE. `run_folder`: leave it at
        auto on a cluster.'
      name: scanloom-train
    root:
      dag:
        tasks:
          check:
            cachingOptions: {}
            componentRef:
              name: comp-check
            inputs:
              parameters:
                data:
                  componentInputParameter: data_uri
                folds:
                  componentInputParameter: folds
                gpu_count:
                  componentInputParameter: gpu_count
                gpu_pool:
                  componentInputParameter: gpu_pool
                kfp_run:
                  runtimeValue:
                    constant: '{{$.pipeline_job_uuid}}'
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
              name: Check form and data
          results:
            cachingOptions: {}
            componentRef:
              name: comp-results
            dependentTasks:
            - train-a-model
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
                    producerTask: train-a-model
            taskInfo:
              name: Results
            triggerPolicy:
              strategy: ALL_UPSTREAM_TASKS_COMPLETED
          train-a-model:
            componentRef:
              name: comp-train-a-model
            dependentTasks:
            - check
            inputs:
              parameters:
                pipelinechannel--check-Output:
                  taskOutputParameter:
                    outputParameterKey: Output
                    producerTask: check
                pipelinechannel--check-disk:
                  taskOutputParameter:
                    outputParameterKey: disk
                    producerTask: check
                pipelinechannel--check-folds:
                  taskOutputParameter:
                    outputParameterKey: folds
                    producerTask: check
                pipelinechannel--check-gpu_or_disk:
                  taskOutputParameter:
                    outputParameterKey: gpu_or_disk
                    producerTask: check
                pipelinechannel--check-has_gpu:
                  taskOutputParameter:
                    outputParameterKey: has_gpu
                    producerTask: check
                pipelinechannel--check-has_shards:
                  taskOutputParameter:
                    outputParameterKey: has_shards
                    producerTask: check
                pipelinechannel--check-memory_limit:
                  taskOutputParameter:
                    outputParameterKey: memory_limit
                    producerTask: check
                pipelinechannel--check-memory_request:
                  taskOutputParameter:
                    outputParameterKey: memory_request
                    producerTask: check
                pipelinechannel--check-node_selector:
                  taskOutputParameter:
                    outputParameterKey: node_selector
                    producerTask: check
                pipelinechannel--check-run_folder:
                  taskOutputParameter:
                    outputParameterKey: run_folder
                    producerTask: check
                pipelinechannel--check-shards:
                  taskOutputParameter:
                    outputParameterKey: shards
                    producerTask: check
                pipelinechannel--check-super_resolves:
                  taskOutputParameter:
                    outputParameterKey: super_resolves
                    producerTask: check
                pipelinechannel--check-tolerations:
                  taskOutputParameter:
                    outputParameterKey: tolerations
                    producerTask: check
            taskInfo:
              name: Train a model
            triggerPolicy:
              condition: inputs.parameter_values['pipelinechannel--check-Output']
                == 'yes'
          watch:
            cachingOptions: {}
            componentRef:
              name: comp-watch
            dependentTasks:
            - check
            inputs:
              parameters:
                kfp_run:
                  runtimeValue:
                    constant: '{{$.pipeline_job_uuid}}'
                model_name:
                  componentInputParameter: model_name
                pipelinechannel--check-Output:
                  taskOutputParameter:
                    outputParameterKey: Output
                    producerTask: check
                run_folder:
                  taskOutputParameter:
                    outputParameterKey: run_folder
                    producerTask: check
            retryPolicy:
              backoffDuration: 10s
              backoffFactor: 2.0
              backoffMaxDuration: 2592000s
              maxRetryCount: 3
            taskInfo:
              name: Watch for stuck pods
            triggerPolicy:
              condition: inputs.parameter_values['pipelinechannel--check-Output']
                == 'yes'
      inputDefinitions:
        parameters:
          data_uri:
            parameterType: STRING
          folds:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
          gpu_count:
            defaultValue: '1'
            isOptional: true
            parameterType: STRING
          gpu_pool:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
          minutes:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
          model_name:
            parameterType: STRING
          optimizer:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
          other_settings:
            defaultValue: none
            isOptional: true
            parameterType: STRING
          preset:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
          retrain_if_unchanged:
            defaultValue: false
            isOptional: true
            parameterType: BOOLEAN
          run_folder:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
          search:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
          start_from_champion:
            defaultValue: false
            isOptional: true
            parameterType: BOOLEAN
          super_resolution:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
    schemaVersion: 2.1.0
    sdkVersion: kfp-2.18.2
  platformSpec:
    platforms:
      kubernetes:
        deploymentSpec:
          executors:
            exec-audit:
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
                  scanloom/step: audit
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
            exec-check:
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
                  scanloom/step: check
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
            exec-evaluate:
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
                  componentInputParameter: pipelinechannel--check-node_selector
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '16'
                labels:
                  scanloom/step: evaluate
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
                  componentInputParameter: pipelinechannel--check-tolerations
            exec-plan:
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
                  componentInputParameter: pipelinechannel--check-node_selector
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '16'
                labels:
                  scanloom/step: plan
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
                  componentInputParameter: pipelinechannel--check-tolerations
            exec-preprocess:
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
                  scanloom/step: preprocess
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
            exec-register:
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
                  scanloom/step: register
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
            exec-results:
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
                  scanloom/step: results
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
            exec-search:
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
                  componentInputParameter: pipelinechannel--check-node_selector
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '16'
                labels:
                  scanloom/step: search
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
                  componentInputParameter: pipelinechannel--check-tolerations
            exec-super-resolve:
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
                  componentInputParameter: pipelinechannel--check-node_selector
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '16'
                labels:
                  scanloom/step: super_resolve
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
                  componentInputParameter: pipelinechannel--check-tolerations
            exec-train:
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
                  componentInputParameter: pipelinechannel--check-node_selector
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '16'
                labels:
                  scanloom/step: train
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
                  componentInputParameter: pipelinechannel--check-tolerations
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
