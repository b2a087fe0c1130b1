# A read-only `audit --watch` that serves its metrics, on top of the folder above:
#   kubectl apply -k adapters/deploy/watch
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: specdrift
resources:
  - account.yaml
  - deployment.yaml
  - role
# Name the image that you built from the Containerfile.
images:
  - name: specdrift
    newName: example.com/specdrift
    newTag: latest
