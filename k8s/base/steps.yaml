# An account for a run's pods, with fewer rights than KFP's default account has. A run works with either.
# The first three rules are for Argo and KFP's launcher.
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
  # The launcher reads the keys of KFP's artifact store from a secret that the operator names in kfp-launcher.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  # scanloom's watchdog sets the run's retries, looks at its pods, and stops the run if one cannot start.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  - apiGroups: [argoproj.io]
    resources: [workflows]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: scanloom
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: scanloom}
subjects:
  - {kind: ServiceAccount, name: scanloom}
