apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - steps.yaml
  - mlflow.yaml
patches:
  # steps.yaml names no namespace, so that it can also be applied by itself to a profile's.
  - target: {name: scanloom}
    patch: |
      - {op: add, path: /metadata/namespace, value: kubeflow}
