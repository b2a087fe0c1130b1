apiVersion: batch/v1
kind: CronJob
metadata:
  name: specdrift
spec:
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # specdrift retries its own requests, and the next run is near.
      backoffLimit: 0
      activeDeadlineSeconds: 900
      template:
        metadata:
          labels: {app.kubernetes.io/name: specdrift}
        spec:
          serviceAccountName: specdrift
          restartPolicy: Never
          # The image has a numeric user. Naming none here lets OpenShift choose its own.
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: specdrift
              image: specdrift
              # The Job fails only if the audit could not be done in full. Many people can read
              # a pod's log, so the report shows no values.
              args: [audit, --all-namespaces, --exit-zero, --hide-values]
              resources:
                requests: {cpu: 100m, memory: 64Mi}
                limits: {memory: 256Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
