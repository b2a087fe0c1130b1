apiVersion: v1
kind: ServiceAccount
metadata:
  name: specdrift
---
# All that `specdrift audit` reads with the built-in specs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: specdrift-audit
rules:
  # The registries.
  - {apiGroups: [registry.devfile.io], resources: [devfileregistries], verbs: [get, list]}
  - {apiGroups: [registry.apicur.io], resources: [apicurioregistries, apicurioregistries3], verbs: [get, list]}
  - {apiGroups: [modelregistry.opendatahub.io], resources: [modelregistries], verbs: [get, list]}
  - {apiGroups: [repo-manager.pulpproject.org], resources: [pulps], verbs: [get, list]}
  - {apiGroups: [quay.redhat.com], resources: [quayregistries], verbs: [get, list]}
  - {apiGroups: [imageregistry.operator.openshift.io], resources: [configs], verbs: [get, list]}

  # What they derive.
  - {apiGroups: [""], resources: [configmaps, persistentvolumeclaims, serviceaccounts, services], verbs: [get, list]}
  - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [get, list]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, list]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses, networkpolicies], verbs: [get, list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list]}
  - {apiGroups: [route.openshift.io], resources: [routes], verbs: [get, list]}

  # What OpenShift's registry depends on. Namespaces also tell a misspelt -n from an empty one.
  - {apiGroups: [""], resources: [namespaces, nodes], verbs: [get, list]}
  - {apiGroups: [config.openshift.io], resources: [proxies], verbs: [get, list]}

  # To name the operators that have no spec, together with the other workloads above.
  - {apiGroups: [apps], resources: [daemonsets], verbs: [list]}

  # To tell an operator's release, and to warn of a CRD that loses status writes.
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list]}

  # specdrift asks only for the metadata of Secrets, but RBAC cannot limit it to that: whoever has
  # this account's token can read every Secret. An audit needs the rule for an Apicurio registry
  # with HTTPS, a model registry with a generated database, and a Pulp that names a Secret for its
  # storage, database, cache or logins. If you run one of those, dropping it
  # leaves those parts unchecked, and each audit exits with 2; a Role in the namespace is enough
  # when they all share one. Without the rule, no patch points pods at another Secret.
  - {apiGroups: [""], resources: [secrets], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: specdrift-audit
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: specdrift-audit}
subjects:
  - {kind: ServiceAccount, name: specdrift}
