# KFP's own policy for SeaweedFS admits only its namespace, profiles and Istio. This one adds MLflow.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: scanloom-mlflow-to-seaweedfs
  namespace: kubeflow
spec:
  podSelector:
    matchLabels: {app: seaweedfs}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: scanloom-system}
          podSelector:
            matchLabels: {app: scanloom-mlflow}
      ports:
        - port: 8333
