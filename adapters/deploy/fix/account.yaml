apiVersion: v1
kind: ServiceAccount
metadata:
  name: specdrift-fix
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: specdrift-fix-audit
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: specdrift-audit}
subjects:
  - {kind: ServiceAccount, name: specdrift-fix}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: specdrift-fix-watch
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: specdrift-watch}
subjects:
  - {kind: ServiceAccount, name: specdrift-fix}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: specdrift-fix
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: specdrift-fix}
subjects:
  - {kind: ServiceAccount, name: specdrift-fix}
