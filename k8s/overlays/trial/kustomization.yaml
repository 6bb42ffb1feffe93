# For a first trial: one PostgreSQL pod, KFP's own object store, and no GPU.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - postgres.yaml
  - store-access.yaml
images:
  # `scanloom kubeflow build` prints this image. Put its repository and digest here, as newName and digest.
  - name: scanloom
generatorOptions:
  disableNameSuffixHash: true  # the compiled pipelines name the first one
configMapGenerator:
  - name: scanloom
    namespace: kubeflow
    literals:
      - SCANLOOM_STORE=s3://mlpipeline/scanloom
      - SCANLOOM_GPU_POOL=cpu
      - MLFLOW_TRACKING_URI=http://scanloom-mlflow.scanloom-system.svc.cluster.local:5000
      - AWS_ENDPOINT_URL=http://seaweedfs.kubeflow.svc.cluster.local:8333
      - AWS_DEFAULT_REGION=us-east-1
  - name: scanloom-mlflow
    namespace: scanloom-system
    literals:
      - DATABASE_URI=postgresql+psycopg2://mlflow@scanloom-postgres/mlflow
      - ARTIFACTS_URI=s3://mlpipeline/scanloom-mlflow
      - MLFLOW_SERVER_ALLOWED_HOSTS=scanloom-mlflow.scanloom-system.svc.cluster.local:5000,localhost:*,127.0.0.1:*
      - AWS_ENDPOINT_URL=http://seaweedfs.kubeflow.svc.cluster.local:8333
      - AWS_DEFAULT_REGION=us-east-1
