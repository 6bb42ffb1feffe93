# For a KFP server that keeps its pipelines in Kubernetes. `scanloom kubeflow compile` writes the files.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kubeflow
resources:
  - train.yaml
  - predict.yaml
  - compare.yaml
