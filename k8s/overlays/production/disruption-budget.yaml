apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: scanloom-mlflow
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: scanloom-mlflow}
