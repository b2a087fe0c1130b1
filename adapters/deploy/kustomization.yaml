# An hourly audit of all namespaces: kubectl apply -k adapters/deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: specdrift
resources:
  - namespace.yaml
  - rbac.yaml
  - cronjob.yaml
# Name the image that you built from the Containerfile.
images:
  - name: specdrift
    newName: example.com/specdrift
    newTag: latest
# To send the result to Prometheus:
# components: [pushgateway]
