# For production: your own PostgreSQL and buckets, and two MLflow pods. Replace every example value.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - disruption-budget.yaml
images:
  # `scanloom kubeflow build` prints this image. Put its repository and digest here, as newName and digest.
  - name: scanloom
generatorOptions:
  disableNameSuffixHash: true  # the compiled pipelines name the first one
configMapGenerator:
  - name: scanloom
    namespace: kubeflow
    literals:
      - SCANLOOM_STORE=s3://example-private/scanloom
      - SCANLOOM_GPU_POOL=nvidia
      - MLFLOW_TRACKING_URI=http://scanloom-mlflow.scanloom-system.svc.cluster.local:5000
      - AWS_DEFAULT_REGION=us-east-1
  - name: scanloom-mlflow
    namespace: scanloom-system
    literals:
      - DATABASE_URI=postgresql+psycopg2://mlflow@postgres.example/mlflow?sslmode=require
      - ARTIFACTS_URI=s3://example-mlflow/artifacts
      - MLFLOW_SERVER_ALLOWED_HOSTS=scanloom-mlflow.scanloom-system.svc.cluster.local:5000,localhost:*,127.0.0.1:*,mlflow.example
      - AWS_DEFAULT_REGION=us-east-1
      - MLFLOW_SERVER_CORS_ALLOWED_ORIGINS=https://mlflow.example
replicas:
  - {name: scanloom-mlflow, count: 2}
