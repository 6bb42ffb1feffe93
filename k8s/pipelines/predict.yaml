apiVersion: pipelines.kubeflow.org/v2beta1
kind: Pipeline
metadata:
  name: scanloom-predict
spec:
  description: 'Writes a mask for each scan, with a registered model.

    - `model_name`: NAME for its champion, NAME@ALIAS or NAME/VERSION.

    - `scans_uri`: s3://BUCKET/PREFIX of a folder of scans, a case sheet or one scan.

    - `masks_uri`: s3://BUCKET/PREFIX to write to.

    - `overwrite_masks`: replace masks that differ from the prediction.

    - `gpu_pool`: auto, cpu, gke, eks, aks or nvidia; KIND:NAME picks one pool.'
  displayName: scanloom-predict
---
apiVersion: pipelines.kubeflow.org/v2beta1
kind: PipelineVersion
metadata:
  name: scanloom-predict-bc35aa47230a
spec:
  description: 'Writes a mask for each scan, with a registered model.

    - `model_name`: NAME for its champion, NAME@ALIAS or NAME/VERSION.

    - `scans_uri`: s3://BUCKET/PREFIX of a folder of scans, a case sheet or one scan.

    - `masks_uri`: s3://BUCKET/PREFIX to write to.

    - `overwrite_masks`: replace masks that differ from the prediction.

    - `gpu_pool`: auto, cpu, gke, eks, aks or nvidia; KIND:NAME picks one pool.'
  displayName: scanloom-predict-bc35aa47230a
  pipelineName: scanloom-predict
  pipelineSpec:
    components:
      comp-check-prediction:
        executorLabel: exec-check-prediction
        inputDefinitions:
          parameters:
            gpu_pool:
              parameterType: STRING
            kfp_run:
              parameterType: STRING
            model:
              parameterType: STRING
            scans:
              parameterType: STRING
        outputDefinitions:
          parameters:
            Output:
              parameterType: STRING
            amount:
              parameterType: STRING
            disk:
              parameterType: STRING
            gpu_or_disk:
              parameterType: STRING
            memory_limit:
              parameterType: STRING
            memory_request:
              parameterType: STRING
            node_selector:
              parameterType: STRUCT
            run_folder:
              parameterType: STRING
            tolerations:
              parameterType: LIST
            version:
              parameterType: STRING
      comp-predict:
        executorLabel: exec-predict
        inputDefinitions:
          parameters:
            masks:
              parameterType: STRING
            model:
              parameterType: STRING
            overwrite:
              parameterType: BOOLEAN
            run_folder:
              parameterType: STRING
            scans:
              parameterType: STRING
      comp-predict-scans:
        dag:
          tasks:
            predict:
              cachingOptions: {}
              componentRef:
                name: comp-predict
              inputs:
                parameters:
                  accelerator_count:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-prediction-amount'']}}'
                  accelerator_type:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-prediction-gpu_or_disk'']}}'
                  masks:
                    componentInputParameter: pipelinechannel--masks_uri
                  memory_limit:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-prediction-memory_limit'']}}'
                  memory_request:
                    runtimeValue:
                      constant: '{{$.inputs.parameters[''pipelinechannel--check-prediction-memory_request'']}}'
                  model:
                    componentInputParameter: pipelinechannel--check-prediction-version
                  overwrite:
                    componentInputParameter: pipelinechannel--overwrite_masks
                  pipelinechannel--check-prediction-amount:
                    componentInputParameter: pipelinechannel--check-prediction-amount
                  pipelinechannel--check-prediction-gpu_or_disk:
                    componentInputParameter: pipelinechannel--check-prediction-gpu_or_disk
                  pipelinechannel--check-prediction-memory_limit:
                    componentInputParameter: pipelinechannel--check-prediction-memory_limit
                  pipelinechannel--check-prediction-memory_request:
                    componentInputParameter: pipelinechannel--check-prediction-memory_request
                  run_folder:
                    componentInputParameter: pipelinechannel--check-prediction-run_folder
                  scans:
                    componentInputParameter: pipelinechannel--scans_uri
              retryPolicy:
                backoffDuration: 10s
                backoffFactor: 2.0
                backoffMaxDuration: 2592000s
                maxRetryCount: 3
              taskInfo:
                name: Predict
        inputDefinitions:
          parameters:
            pipelinechannel--check-prediction-amount:
              parameterType: STRING
            pipelinechannel--check-prediction-gpu_or_disk:
              parameterType: STRING
            pipelinechannel--check-prediction-memory_limit:
              parameterType: STRING
            pipelinechannel--check-prediction-memory_request:
              parameterType: STRING
            pipelinechannel--check-prediction-node_selector:
              parameterType: STRUCT
            pipelinechannel--check-prediction-run_folder:
              parameterType: STRING
            pipelinechannel--check-prediction-tolerations:
              parameterType: LIST
            pipelinechannel--check-prediction-version:
              parameterType: STRING
            pipelinechannel--masks_uri:
              parameterType: STRING
            pipelinechannel--overwrite_masks:
              parameterType: BOOLEAN
            pipelinechannel--scans_uri:
              parameterType: STRING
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
        exec-check-prediction:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - check_prediction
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
              \ import *\n\ndef check_prediction(model: str, scans: str, gpu_pool:\
              \ str, kfp_run: str) -> NamedTuple(\n    \"Checked\",\n    [\n     \
              \   (\"Output\", str),\n        (\"run_folder\", str),\n        (\"\
              version\", str),\n        (\"gpu_or_disk\", str),\n        (\"node_selector\"\
              , dict),\n        (\"tolerations\", list),\n        (\"memory_request\"\
              , str),\n        (\"memory_limit\", str),\n        (\"disk\", str),\n\
              \        (\"amount\", str),\n    ],\n):\n    \"\"\"Checks the form and\
              \ the store, and looks up the model's version.\"\"\"\n    from scanloom.kubeflow\
              \ import predict_tasks\n    from scanloom.kubeflow.outputs import as_outputs\n\
              \n    return as_outputs(check_prediction, predict_tasks.check(model,\
              \ scans, gpu_pool=gpu_pool, kfp_run=kfp_run))\n\n"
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
        exec-predict:
          container:
            args:
            - --executor_input
            - '{{$}}'
            - --function_to_execute
            - predict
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
              \ import *\n\ndef predict(run_folder: str, model: str, scans: str, masks:\
              \ str, overwrite: bool) -> None:\n    \"\"\"Writes a mask for each scan.\"\
              \"\"\n    from scanloom.kubeflow import predict_tasks\n\n    predict_tasks.predict(run_folder,\
              \ model=model, scans=scans, masks=masks, overwrite=overwrite)\n\n"
            image: scanloom:0.1.0-cuda
            resources:
              accelerator:
                resourceCount: '{{$.inputs.parameters[''pipelinechannel--check-prediction-amount'']}}'
                resourceType: '{{$.inputs.parameters[''pipelinechannel--check-prediction-gpu_or_disk'']}}'
              cpuLimit: 16.0
              cpuRequest: 2.0
              resourceCpuLimit: '16'
              resourceCpuRequest: '2'
              resourceMemoryLimit: '{{$.inputs.parameters[''pipelinechannel--check-prediction-memory_limit'']}}'
              resourceMemoryRequest: '{{$.inputs.parameters[''pipelinechannel--check-prediction-memory_request'']}}'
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

              exec env _KFP_RUNTIME=true python3 -m scanloom.kubeflow.environment
              kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

              '
            - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing\
              \ import *\n\ndef prediction_results(kfp_run: str, status: PipelineTaskFinalStatus,\
              \ summary: Output[Markdown]) -> None:\n    \"\"\"Shows how many scans\
              \ were predicted, or the cause of a failure.\"\"\"\n    from scanloom.kubeflow\
              \ import last_task\n\n    last_task.show_prediction(kfp_run, summary=summary.path)\n\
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
      description: 'Writes a mask for each scan, with a registered model.

        - `model_name`: NAME for its champion, NAME@ALIAS or NAME/VERSION.

        - `scans_uri`: s3://BUCKET/PREFIX of a folder of scans, a case sheet or one
        scan.

        - `masks_uri`: s3://BUCKET/PREFIX to write to.

        - `overwrite_masks`: replace masks that differ from the prediction.

        - `gpu_pool`: auto, cpu, gke, eks, aks or nvidia; KIND:NAME picks one pool.'
      name: scanloom-predict
    root:
      dag:
        tasks:
          check-prediction:
            cachingOptions: {}
            componentRef:
              name: comp-check-prediction
            inputs:
              parameters:
                gpu_pool:
                  componentInputParameter: gpu_pool
                kfp_run:
                  runtimeValue:
                    constant: '{{$.pipeline_job_uuid}}'
                model:
                  componentInputParameter: model_name
                scans:
                  componentInputParameter: scans_uri
            taskInfo:
              name: Check form and model
          predict-scans:
            componentRef:
              name: comp-predict-scans
            dependentTasks:
            - check-prediction
            inputs:
              parameters:
                pipelinechannel--check-prediction-Output:
                  taskOutputParameter:
                    outputParameterKey: Output
                    producerTask: check-prediction
                pipelinechannel--check-prediction-amount:
                  taskOutputParameter:
                    outputParameterKey: amount
                    producerTask: check-prediction
                pipelinechannel--check-prediction-gpu_or_disk:
                  taskOutputParameter:
                    outputParameterKey: gpu_or_disk
                    producerTask: check-prediction
                pipelinechannel--check-prediction-memory_limit:
                  taskOutputParameter:
                    outputParameterKey: memory_limit
                    producerTask: check-prediction
                pipelinechannel--check-prediction-memory_request:
                  taskOutputParameter:
                    outputParameterKey: memory_request
                    producerTask: check-prediction
                pipelinechannel--check-prediction-node_selector:
                  taskOutputParameter:
                    outputParameterKey: node_selector
                    producerTask: check-prediction
                pipelinechannel--check-prediction-run_folder:
                  taskOutputParameter:
                    outputParameterKey: run_folder
                    producerTask: check-prediction
                pipelinechannel--check-prediction-tolerations:
                  taskOutputParameter:
                    outputParameterKey: tolerations
                    producerTask: check-prediction
                pipelinechannel--check-prediction-version:
                  taskOutputParameter:
                    outputParameterKey: version
                    producerTask: check-prediction
                pipelinechannel--masks_uri:
                  componentInputParameter: masks_uri
                pipelinechannel--overwrite_masks:
                  componentInputParameter: overwrite_masks
                pipelinechannel--scans_uri:
                  componentInputParameter: scans_uri
            taskInfo:
              name: Predict scans
            triggerPolicy:
              condition: inputs.parameter_values['pipelinechannel--check-prediction-Output']
                == 'yes'
          prediction-results:
            cachingOptions: {}
            componentRef:
              name: comp-prediction-results
            dependentTasks:
            - predict-scans
            inputs:
              parameters:
                kfp_run:
                  runtimeValue:
                    constant: '{{$.pipeline_job_uuid}}'
                status:
                  taskFinalStatus:
                    producerTask: predict-scans
            taskInfo:
              name: Results
            triggerPolicy:
              strategy: ALL_UPSTREAM_TASKS_COMPLETED
          watch:
            cachingOptions: {}
            componentRef:
              name: comp-watch
            dependentTasks:
            - check-prediction
            inputs:
              parameters:
                kfp_run:
                  runtimeValue:
                    constant: '{{$.pipeline_job_uuid}}'
                model_name:
                  runtimeValue:
                    constant: ''
                pipelinechannel--check-prediction-Output:
                  taskOutputParameter:
                    outputParameterKey: Output
                    producerTask: check-prediction
                run_folder:
                  taskOutputParameter:
                    outputParameterKey: run_folder
                    producerTask: check-prediction
            retryPolicy:
              backoffDuration: 10s
              backoffFactor: 2.0
              backoffMaxDuration: 2592000s
              maxRetryCount: 3
            taskInfo:
              name: Watch for stuck pods
            triggerPolicy:
              condition: inputs.parameter_values['pipelinechannel--check-prediction-Output']
                == 'yes'
      inputDefinitions:
        parameters:
          gpu_pool:
            defaultValue: auto
            isOptional: true
            parameterType: STRING
          masks_uri:
            parameterType: STRING
          model_name:
            parameterType: STRING
          overwrite_masks:
            defaultValue: false
            isOptional: true
            parameterType: BOOLEAN
          scans_uri:
            parameterType: STRING
    schemaVersion: 2.1.0
    sdkVersion: kfp-2.18.2
  platformSpec:
    platforms:
      kubernetes:
        deploymentSpec:
          executors:
            exec-check-prediction:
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
                  scanloom/step: check_prediction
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
            exec-predict:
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
                  componentInputParameter: pipelinechannel--check-prediction-node_selector
              podMetadata:
                annotations:
                  cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
                  scanloom/cpu-limit: '16'
                labels:
                  scanloom/step: predict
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
                  componentInputParameter: pipelinechannel--check-prediction-tolerations
            exec-prediction-results:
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
                  scanloom/step: prediction_results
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
