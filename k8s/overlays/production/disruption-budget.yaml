apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: scanloom-mlflow
  namespace: scanloom-system
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: scanloom-mlflow}
