"""The steps as Kubeflow Pipelines components."""
