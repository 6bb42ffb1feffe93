# The account that a run's pods use. scanloom itself never calls Kubernetes: these rules are for Argo and KFP's launcher.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: scanloom
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: scanloom
rules:
  - apiGroups: [argoproj.io]
    resources: [workflowtaskresults]
    verbs: [create, patch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [kfp-launcher]
    verbs: [get]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [mlpipeline-minio-artifact]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: scanloom
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: scanloom}
subjects:
  - {kind: ServiceAccount, name: scanloom}
