# Holds the run's volume for `kubectl cp`, which the learner's pod cannot once it has finished. It
# idles by reading an input that never ends.
apiVersion: v1
kind: Pod
metadata: {name: hmp-reader}
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  automountServiceAccountToken: false
  securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: reader
      image: hmp
      command: [tar, -t]
      stdin: true
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      volumeMounts: [{name: data, mountPath: /data, readOnly: true}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: hmp-run}}]
