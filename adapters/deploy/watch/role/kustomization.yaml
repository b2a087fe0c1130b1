# The role has a folder of its own because ../../fix binds it too.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - role.yaml
