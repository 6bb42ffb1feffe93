# MLflow and its database live apart from KFP. In the namespace kubeflow, Istio would deny all their traffic,
# Kubeflow's network policy would open them to every pod, and KFP's default account could read their secret.
# No kustomization lists this file, so that `kubectl delete -k` cannot delete the database's volume with the namespace.
apiVersion: v1
kind: Namespace
metadata:
  name: scanloom-system
  labels:
    istio-injection: disabled
    istio.io/dataplane-mode: none
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
