# One campaign as an Indexed Job, with a shard for each completion.
#
# Give it an image that has hlslsmith and the compiler, and a ReadWriteMany claim named hlslsmith-findings.
# A pod that is evicted or fails is replaced, and its shard goes on where it stopped. Afterwards, from any pod that
# mounts the claim:
#
#   hlslsmith merge /findings/shard-* --out /findings/merged
apiVersion: batch/v1
kind: Job
metadata:
  name: hlslsmith
spec:
  completionMode: Indexed
  completions: 8 # The same as SHARDS below.
  parallelism: 8
  backoffLimitPerIndex: 3
  # A folder has one writer, so a replacement waits until the pod before it is gone.
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
            status: "True"
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: fuzz
          image: hlslsmith-with-your-compiler
          env:
            - name: SHARDS
              value: "8"
          # Findings are what the job is for, so exit status 1 does not fail the pod.
          command:
            - sh
            - -c
            - >-
              hlslsmith fuzz "$@" --shard "$JOB_COMPLETION_INDEX/$SHARDS" --out "/findings/shard-$JOB_COMPLETION_INDEX"
              || test $? -eq 1
            - sh
          args: [--target, dxc, --seed, "7", --cases, "1000000", --jobs, "4"]
          resources:
            requests:
              cpu: "4"
              memory: 4Gi
          volumeMounts:
            - name: findings
              mountPath: /findings
      volumes:
        - name: findings
          persistentVolumeClaim:
            claimName: hlslsmith-findings
