# PIPELINE DEFINITION
# Name: scanloom-train
# Description: From scans and labels to an evaluated, registered model.
# Inputs:
#    data: str
#    minutes: float [Default: 0.0]
#    model_name: str [Default: '']
#    preset: str [Default: '']
#    run_folder: str
#    settings: str [Default: '']
#    steps: int [Default: 0.0]
components:
  comp-assemble:
    executorLabel: exec-assemble
    inputDefinitions:
      parameters:
        folds:
          parameterType: LIST
        prepared:
          parameterType: STRING
        resolved:
          parameterType: STRING
        run_folder:
          parameterType: STRING
        searched:
          parameterType: STRING
        split:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-convert:
    executorLabel: exec-convert
    inputDefinitions:
      parameters:
        listed:
          parameterType: STRING
        run_folder:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-evaluate:
    executorLabel: exec-evaluate
    inputDefinitions:
      parameters:
        assembled:
          parameterType: STRING
        run_folder:
          parameterType: STRING
        split:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-fingerprint:
    executorLabel: exec-fingerprint
    inputDefinitions:
      parameters:
        run_folder:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-for-loop-1:
    dag:
      outputs:
        parameters:
          pipelinechannel--train-Output:
            valueFromParameter:
              outputParameterKey: Output
              producerSubtask: train
      tasks:
        train:
          cachingOptions: {}
          componentRef:
            name: comp-train
          inputs:
            parameters:
              job:
                componentInputParameter: pipelinechannel--list-folds-Output-loop-item
              run_folder:
                componentInputParameter: pipelinechannel--run_folder
          taskInfo:
            name: train
    inputDefinitions:
      parameters:
        pipelinechannel--list-folds-Output:
          parameterType: LIST
        pipelinechannel--list-folds-Output-loop-item:
          parameterType: STRING
        pipelinechannel--run_folder:
          parameterType: STRING
    outputDefinitions:
      parameters:
        pipelinechannel--train-Output:
          parameterType: LIST
  comp-list-folds:
    executorLabel: exec-list-folds
    inputDefinitions:
      parameters:
        prepared:
          parameterType: STRING
        run_folder:
          parameterType: STRING
        searched:
          parameterType: STRING
        split:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: LIST
  comp-plan:
    executorLabel: exec-plan
    inputDefinitions:
      parameters:
        resolved:
          parameterType: STRING
        run_folder:
          parameterType: STRING
        split:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-preprocess:
    executorLabel: exec-preprocess
    inputDefinitions:
      parameters:
        planned:
          parameterType: STRING
        resolved:
          parameterType: STRING
        run_folder:
          parameterType: STRING
        split:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-register:
    executorLabel: exec-register
    inputDefinitions:
      parameters:
        assembled:
          parameterType: STRING
        evaluated:
          parameterType: STRING
        resolved:
          parameterType: STRING
        run_folder:
          parameterType: STRING
        searched:
          parameterType: STRING
        split:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-report:
    executorLabel: exec-report
    inputDefinitions:
      parameters:
        assembled:
          parameterType: STRING
        evaluated:
          parameterType: STRING
        registered:
          parameterType: STRING
        resolved:
          parameterType: STRING
        run_folder:
          parameterType: STRING
        searched:
          parameterType: STRING
        split:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        page:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
        scores:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
  comp-search:
    executorLabel: exec-search
    inputDefinitions:
      parameters:
        prepared:
          parameterType: STRING
        run_folder:
          parameterType: STRING
        split:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-split:
    executorLabel: exec-split
    inputDefinitions:
      parameters:
        converted:
          parameterType: STRING
        run_folder:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-start:
    executorLabel: exec-start
    inputDefinitions:
      parameters:
        data:
          parameterType: STRING
        minutes:
          parameterType: NUMBER_DOUBLE
        model_name:
          parameterType: STRING
        preset:
          parameterType: STRING
        run_folder:
          parameterType: STRING
        settings:
          parameterType: STRING
        steps:
          parameterType: NUMBER_INTEGER
  comp-super-resolve:
    executorLabel: exec-super-resolve
    inputDefinitions:
      parameters:
        run_folder:
          parameterType: STRING
        split:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-train:
    executorLabel: exec-train
    inputDefinitions:
      parameters:
        job:
          parameterType: STRING
        run_folder:
          parameterType: STRING
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
deploymentSpec:
  executors:
    exec-assemble:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - assemble
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef assemble(run_folder: str, split: str, resolved: str, prepared:\
          \ str, searched: str, folds: list) -> str:\n    \"\"\"Joins the folds into\
          \ one model, and settles its post-processing.\"\"\"\n    from scanloom.kubeflow.tasks\
          \ import run_step\n\n    return run_step(\n        \"assemble\", run_folder,\
          \ split=split, resolved=resolved, prepared=prepared, searched=searched,\
          \ folds=folds\n    )\n\n"
        image: scanloom:0.1.0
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

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef convert(run_folder: str, listed: str) -> str:\n    \"\"\"Audits\
          \ every case, and brings it to one form.\"\"\"\n    from scanloom.kubeflow.tasks\
          \ import run_step\n\n    return run_step(\"convert\", run_folder, listed=listed)\n\
          \n"
        image: scanloom:0.1.0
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

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef evaluate(run_folder: str, split: str, assembled: str) -> str:\n\
          \    \"\"\"Scores the model on the test patients.\"\"\"\n    from scanloom.kubeflow.tasks\
          \ import run_step\n\n    return run_step(\"evaluate\", run_folder, split=split,\
          \ assembled=assembled)\n\n"
        image: scanloom:0.1.0
    exec-fingerprint:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - fingerprint
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef fingerprint(run_folder: str) -> str:\n    \"\"\"Lists the data,\
          \ and digests its content.\"\"\"\n    from scanloom.kubeflow.tasks import\
          \ run_step\n\n    return run_step(\"fingerprint\", run_folder)\n\n"
        image: scanloom:0.1.0
    exec-list-folds:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - list_folds
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef list_folds(run_folder: str, split: str, prepared: str, searched:\
          \ str) -> list:\n    \"\"\"Lists a training job for each fold.\"\"\"\n \
          \   from scanloom.kubeflow.tasks import fold_jobs\n\n    return fold_jobs(run_folder,\
          \ split=split, prepared=prepared, searched=searched)\n\n"
        image: scanloom:0.1.0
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

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef plan(run_folder: str, split: str, resolved: str) -> str:\n  \
          \  \"\"\"Infers spacing, normalisation, patch and network size.\"\"\"\n\
          \    from scanloom.kubeflow.tasks import run_step\n\n    return run_step(\"\
          plan\", run_folder, split=split, resolved=resolved)\n\n"
        image: scanloom:0.1.0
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

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef preprocess(run_folder: str, split: str, resolved: str, planned:\
          \ str) -> str:\n    \"\"\"Applies the plan to the training and validation\
          \ cases.\"\"\"\n    from scanloom.kubeflow.tasks import run_step\n\n   \
          \ return run_step(\"preprocess\", run_folder, split=split, resolved=resolved,\
          \ planned=planned)\n\n"
        image: scanloom:0.1.0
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

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef register(run_folder: str, split: str, resolved: str, searched:\
          \ str, assembled: str, evaluated: str) -> str:\n    \"\"\"Records the run\
          \ in MLflow, and registers its model.\"\"\"\n    from scanloom.kubeflow.tasks\
          \ import run_step\n\n    return run_step(\n        \"register\",\n     \
          \   run_folder,\n        split=split,\n        resolved=resolved,\n    \
          \    searched=searched,\n        assembled=assembled,\n        evaluated=evaluated,\n\
          \    )\n\n"
        image: scanloom:0.1.0
    exec-report:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - report
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef report(\n    run_folder: str,\n    split: str,\n    resolved:\
          \ str,\n    searched: str,\n    assembled: str,\n    evaluated: str,\n \
          \   registered: str,\n    page: Output[HTML],\n    scores: Output[Metrics],\n\
          ) -> None:\n    \"\"\"Writes the owner's report, and shows the shared one\
          \ with the test scores.\"\"\"\n    from scanloom.kubeflow.tasks import export_report,\
          \ run_step\n\n    key = run_step(\n        \"report\",\n        run_folder,\n\
          \        split=split,\n        resolved=resolved,\n        searched=searched,\n\
          \        assembled=assembled,\n        evaluated=evaluated,\n        registered=registered,\n\
          \    )\n    for metric, value in export_report(run_folder, key, page.path).items():\n\
          \        scores.log_metric(metric, value)\n\n"
        image: scanloom:0.1.0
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

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef search(run_folder: str, split: str, prepared: str) -> str:\n\
          \    \"\"\"Searches NAS-Unet's cells, and tries the result against the planned\
          \ U-Net.\"\"\"\n    from scanloom.kubeflow.tasks import run_step\n\n   \
          \ return run_step(\"search\", run_folder, split=split, prepared=prepared)\n\
          \n"
        image: scanloom:0.1.0
    exec-split:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - split
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef split(run_folder: str, converted: str) -> str:\n    \"\"\"Gives\
          \ each patient a pseudonym and a side, through the ledger.\"\"\"\n    from\
          \ scanloom.kubeflow.tasks import run_step\n\n    return run_step(\"split\"\
          , run_folder, converted=converted)\n\n"
        image: scanloom:0.1.0
    exec-start:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - start
        - --disable_artifact_previews
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef start(data: str, run_folder: str, model_name: str, preset: str,\
          \ minutes: float, steps: int, settings: str) -> None:\n    \"\"\"Checks\
          \ the settings, and claims the run folder.\"\"\"\n    from scanloom.kubeflow\
          \ import tasks\n\n    options = {\"name\": model_name, \"preset\": preset,\
          \ \"minutes\": minutes, \"steps\": steps}\n    tasks.start(data, run_folder,\
          \ options, settings)\n\n"
        image: scanloom:0.1.0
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

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef super_resolve(run_folder: str, split: str) -> str:\n    \"\"\"\
          Fits SRGAN on the training patients, where the settings ask for it.\"\"\"\
          \n    from scanloom.kubeflow.tasks import run_step\n\n    return run_step(\"\
          super_resolve\", run_folder, split=split)\n\n"
        image: scanloom:0.1.0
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

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train(run_folder: str, job: str) -> str:\n    \"\"\"Trains the\
          \ chosen network on one fold.\"\"\"\n    import json\n\n    from scanloom.kubeflow.tasks\
          \ import run_step\n\n    return run_step(\"train\", run_folder, **json.loads(job),\
          \ in_parallel=True)\n\n"
        image: scanloom:0.1.0
pipelineInfo:
  description: From scans and labels to an evaluated, registered model.
  name: scanloom-train
root:
  dag:
    tasks:
      assemble:
        cachingOptions: {}
        componentRef:
          name: comp-assemble
        dependentTasks:
        - for-loop-1
        - preprocess
        - search
        - split
        - super-resolve
        inputs:
          parameters:
            folds:
              taskOutputParameter:
                outputParameterKey: pipelinechannel--train-Output
                producerTask: for-loop-1
            prepared:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: preprocess
            resolved:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: super-resolve
            run_folder:
              componentInputParameter: run_folder
            searched:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: search
            split:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: split
        taskInfo:
          name: assemble
      convert:
        cachingOptions: {}
        componentRef:
          name: comp-convert
        dependentTasks:
        - fingerprint
        inputs:
          parameters:
            listed:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: fingerprint
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: convert
      evaluate:
        cachingOptions: {}
        componentRef:
          name: comp-evaluate
        dependentTasks:
        - assemble
        - split
        inputs:
          parameters:
            assembled:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: assemble
            run_folder:
              componentInputParameter: run_folder
            split:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: split
        taskInfo:
          name: evaluate
      fingerprint:
        cachingOptions: {}
        componentRef:
          name: comp-fingerprint
        dependentTasks:
        - start
        inputs:
          parameters:
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: fingerprint
      for-loop-1:
        componentRef:
          name: comp-for-loop-1
        dependentTasks:
        - list-folds
        inputs:
          parameters:
            pipelinechannel--list-folds-Output:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: list-folds
            pipelinechannel--run_folder:
              componentInputParameter: run_folder
        parameterIterator:
          itemInput: pipelinechannel--list-folds-Output-loop-item
          items:
            inputParameter: pipelinechannel--list-folds-Output
        taskInfo:
          name: for-loop-1
      list-folds:
        cachingOptions: {}
        componentRef:
          name: comp-list-folds
        dependentTasks:
        - preprocess
        - search
        - split
        inputs:
          parameters:
            prepared:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: preprocess
            run_folder:
              componentInputParameter: run_folder
            searched:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: search
            split:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: split
        taskInfo:
          name: list-folds
      plan:
        cachingOptions: {}
        componentRef:
          name: comp-plan
        dependentTasks:
        - split
        - super-resolve
        inputs:
          parameters:
            resolved:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: super-resolve
            run_folder:
              componentInputParameter: run_folder
            split:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: split
        taskInfo:
          name: plan
      preprocess:
        cachingOptions: {}
        componentRef:
          name: comp-preprocess
        dependentTasks:
        - plan
        - split
        - super-resolve
        inputs:
          parameters:
            planned:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: plan
            resolved:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: super-resolve
            run_folder:
              componentInputParameter: run_folder
            split:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: split
        taskInfo:
          name: preprocess
      register:
        cachingOptions: {}
        componentRef:
          name: comp-register
        dependentTasks:
        - assemble
        - evaluate
        - search
        - split
        - super-resolve
        inputs:
          parameters:
            assembled:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: assemble
            evaluated:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: evaluate
            resolved:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: super-resolve
            run_folder:
              componentInputParameter: run_folder
            searched:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: search
            split:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: split
        taskInfo:
          name: register
      report:
        cachingOptions: {}
        componentRef:
          name: comp-report
        dependentTasks:
        - assemble
        - evaluate
        - register
        - search
        - split
        - super-resolve
        inputs:
          parameters:
            assembled:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: assemble
            evaluated:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: evaluate
            registered:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: register
            resolved:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: super-resolve
            run_folder:
              componentInputParameter: run_folder
            searched:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: search
            split:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: split
        taskInfo:
          name: report
      search:
        cachingOptions: {}
        componentRef:
          name: comp-search
        dependentTasks:
        - preprocess
        - split
        inputs:
          parameters:
            prepared:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: preprocess
            run_folder:
              componentInputParameter: run_folder
            split:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: split
        taskInfo:
          name: search
      split:
        cachingOptions: {}
        componentRef:
          name: comp-split
        dependentTasks:
        - convert
        inputs:
          parameters:
            converted:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: convert
            run_folder:
              componentInputParameter: run_folder
        taskInfo:
          name: split
      start:
        cachingOptions: {}
        componentRef:
          name: comp-start
        inputs:
          parameters:
            data:
              componentInputParameter: data
            minutes:
              componentInputParameter: minutes
            model_name:
              componentInputParameter: model_name
            preset:
              componentInputParameter: preset
            run_folder:
              componentInputParameter: run_folder
            settings:
              componentInputParameter: settings
            steps:
              componentInputParameter: steps
        taskInfo:
          name: start
      super-resolve:
        cachingOptions: {}
        componentRef:
          name: comp-super-resolve
        dependentTasks:
        - split
        inputs:
          parameters:
            run_folder:
              componentInputParameter: run_folder
            split:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: split
        taskInfo:
          name: super-resolve
  inputDefinitions:
    parameters:
      data:
        description: A case sheet or data folder, at a path that every pod sees.
        parameterType: STRING
      minutes:
        defaultValue: 0.0
        description: 'Wall time for all fitting. 0: steps, or else a budget that follows
          from the data.'
        isOptional: true
        parameterType: NUMBER_DOUBLE
      model_name:
        defaultValue: ''
        description: 'The name to register. Empty: the data folder''s.'
        isOptional: true
        parameterType: STRING
      preset:
        defaultValue: ''
        description: Empty, or full for SRGAN, morphology, the searched network and
          ACQN-H.
        isOptional: true
        parameterType: STRING
      run_folder:
        description: Where the steps keep their results, at a path that every pod
          sees.
        parameterType: STRING
      settings:
        defaultValue: ''
        description: Further settings, as KEY=VALUE with spaces between them.
        isOptional: true
        parameterType: STRING
      steps:
        defaultValue: 0.0
        description: Steps for all fitting, for a run that repeats exactly.
        isOptional: true
        parameterType: NUMBER_INTEGER
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
