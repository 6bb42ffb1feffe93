apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: scanloom-postgres
  namespace: scanloom-system
  labels: {app: scanloom-postgres}
spec:
  serviceName: scanloom-postgres
  selector:
    matchLabels: {app: scanloom-postgres}
  template:
    metadata:
      labels: {app: scanloom-postgres, sidecar.istio.io/inject: "false"}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: postgres
          image: postgres:17.6-bookworm@sha256:f3bd19c606e442c3d7bdfa8002e03fe260a1023351e0ea4598032022b68dd6e3
          env:
            - {name: POSTGRES_USER, value: mlflow}
            - {name: PGDATA, value: /var/lib/postgresql/data/cluster}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: scanloom-mlflow, key: PGPASSWORD}
          ports:
            - {name: sql, containerPort: 5432}
          readinessProbe:
            exec: {command: [pg_isready, -U, mlflow]}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "1", memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: scratch, mountPath: /var/run/postgresql, subPath: run}
            - {name: scratch, mountPath: /tmp, subPath: tmp}
      volumes:
        - {name: scratch, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: scanloom-postgres
  namespace: scanloom-system
  labels: {app: scanloom-postgres}
spec:
  selector: {app: scanloom-postgres}
  ports:
    - {name: sql, port: 5432, targetPort: sql}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: scanloom-postgres
  namespace: scanloom-system
  labels: {app: scanloom-postgres}
spec:
  podSelector:
    matchLabels: {app: scanloom-postgres}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: scanloom-mlflow}
      ports:
        - port: sql
