apiVersion: v1
kind: ServiceAccount
metadata:
  name: specdrift-watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: specdrift-watch-audit
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: specdrift-audit}
subjects:
  - {kind: ServiceAccount, name: specdrift-watch}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: specdrift-watch
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: specdrift-watch}
subjects:
  - {kind: ServiceAccount, name: specdrift-watch}
