# Whoever may patch a Deployment can run any image with the Secrets of its namespace. To confine
# that, bind this role with a RoleBinding in each registry's namespace.
# Secrets are left out: a model registry's generated one can differ only in its annotations.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: specdrift-fix
rules:
  - {apiGroups: [""], resources: [configmaps, persistentvolumeclaims, serviceaccounts, services], verbs: [patch]}
  - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [patch]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [patch]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses, networkpolicies], verbs: [patch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [patch]}
  - {apiGroups: [route.openshift.io], resources: [routes], verbs: [patch]}
  # OpenShift asks for these before it lets anyone change a Route's host or its certificate.
  - {apiGroups: [route.openshift.io], resources: [routes/custom-host], verbs: [create, update]}
  # Each patch is recorded as an Event on its resource.
  - {apiGroups: [""], resources: [events], verbs: [create]}
