# MLflow with sign-in, on PostgreSQL and S3. It does not start until the secret scanloom-mlflow has been made.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: scanloom-mlflow
  namespace: scanloom-system
automountServiceAccountToken: false
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: scanloom-mlflow
  namespace: scanloom-system
spec:
  selector:
    matchLabels: {app: scanloom-mlflow}
  template:
    metadata:
      # Kubeflow's Istio denies all traffic to a pod that has a sidecar and no policy of its own.
      labels: {app: scanloom-mlflow, sidecar.istio.io/inject: "false"}
    spec:
      serviceAccountName: scanloom-mlflow
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: mlflow
          image: scanloom:0.1.0-mlflow
          command:
            - sh
            - -ec
            # Users are kept in the same database. The password comes from PGPASSWORD, so it is in no file or argument.
            - |
              printf '[mlflow]\ndefault_permission = READ\nadmin_username = admin\ndatabase_uri = %s\n' \
                "$DATABASE_URI" > "$MLFLOW_AUTH_CONFIG_PATH"
              exec mlflow server --app-name basic-auth --workers 1 \
                --backend-store-uri "$DATABASE_URI" --artifacts-destination "$ARTIFACTS_URI"
          envFrom:
            - configMapRef: {name: scanloom-mlflow}
            - secretRef: {name: scanloom-mlflow}
          env:
            - {name: MLFLOW_HOST, value: 0.0.0.0}
            - {name: MLFLOW_PORT, value: "5000"}
            - {name: MLFLOW_AUTH_CONFIG_PATH, value: /tmp/auth.ini}
            # Its job runner takes 2 GB, and scanloom uses none of it.
            - {name: MLFLOW_SERVER_ENABLE_JOB_EXECUTION, value: "false"}
            # boto3's own default fails on GCS and several other stores.
            - {name: AWS_REQUEST_CHECKSUM_CALCULATION, value: when_required}
          ports:
            - {name: http, containerPort: 5000}
          startupProbe:
            httpGet: {path: /health, port: http}
            failureThreshold: 30
          readinessProbe:
            httpGet: {path: /health, port: http}
          resources:
            requests: {cpu: 250m, memory: 768Mi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: scanloom-mlflow
  namespace: scanloom-system
spec:
  selector: {app: scanloom-mlflow}
  ports:
    - {name: http, port: 5000, targetPort: http}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: scanloom-mlflow
  namespace: scanloom-system
spec:
  podSelector:
    matchLabels: {app: scanloom-mlflow}
  policyTypes: [Ingress]
  ingress:
    - from:
        # The pods of runs, whichever service account they have.
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kubeflow}
          podSelector:
            matchExpressions:
              - {key: workflows.argoproj.io/workflow, operator: Exists}
        # Profiles, an ingress controller, and systems that look up models.
        - namespaceSelector:
            matchLabels: {scanloom/mlflow-client: "true"}
      ports:
        - port: http
