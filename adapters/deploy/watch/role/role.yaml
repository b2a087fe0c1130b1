# `audit --watch` needs only this beside specdrift-audit. The warning on Secrets in rbac.yaml holds
# here too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: specdrift-watch
rules:
  - {apiGroups: [registry.devfile.io], resources: [devfileregistries], verbs: [watch]}
  - {apiGroups: [registry.apicur.io], resources: [apicurioregistries, apicurioregistries3], verbs: [watch]}
  - {apiGroups: [modelregistry.opendatahub.io], resources: [modelregistries], verbs: [watch]}
  - {apiGroups: [repo-manager.pulpproject.org], resources: [pulps], verbs: [watch]}
  - {apiGroups: [quay.redhat.com], resources: [quayregistries], verbs: [watch]}
  - {apiGroups: [imageregistry.operator.openshift.io], resources: [configs], verbs: [watch]}
  - {apiGroups: [""], resources: [configmaps, persistentvolumeclaims, serviceaccounts, services], verbs: [watch]}
  - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [watch]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [watch]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses, networkpolicies], verbs: [watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [watch]}
  - {apiGroups: [route.openshift.io], resources: [routes], verbs: [watch]}
  - {apiGroups: [""], resources: [namespaces, nodes], verbs: [watch]}
  - {apiGroups: [config.openshift.io], resources: [proxies], verbs: [watch]}
  - {apiGroups: [""], resources: [secrets], verbs: [watch]}
