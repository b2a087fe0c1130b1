# Opt-in rights for `specdrift fix` and for --watch, on top of the folder above:
#   kubectl apply -k adapters/deploy/fix
# They go to an account of their own, so the CronJob stays read-only.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: specdrift
resources:
  - account.yaml
  - roles.yaml
  - ../watch/role
