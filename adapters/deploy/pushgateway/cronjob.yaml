apiVersion: batch/v1
kind: CronJob
metadata:
  name: specdrift
spec:
  jobTemplate:
    spec:
      template:
        spec:
          containers:
            - name: specdrift
              env:
                - {name: PUSHGATEWAY, value: "http://pushgateway.monitoring:9091"}
              # The container's args follow the script, and reach specdrift as "$@".
              command:
                - /bin/sh
                - -c
                - |
                  metrics=$(specdrift "$@" --output prometheus)
                  status=$?
                  # PUT replaces all metrics. POST keeps the time of the last success.
                  if [ $status = 0 ]; then method=PUT; else method=POST; fi
                  printf '%s\n' "$metrics" | curl --fail --silent --show-error --max-time 60 \
                    --request $method --data-binary @- "$PUSHGATEWAY/metrics/job/specdrift" || exit
                  exit $status
                - sh
