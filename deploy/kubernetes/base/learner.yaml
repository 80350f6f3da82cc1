apiVersion: v1
kind: Service
metadata: {name: hmp-learner}
spec:
  selector: {role: learner}
  ports: [{name: learner, port: 7400}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: hmp-run}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 2Gi}}
---
# A Job, because a run ends. A pod that is evicted or deleted saves, and the next one resumes.
apiVersion: batch/v1
kind: Job
metadata: {name: hmp-learner}
spec:
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
      - {action: Ignore, onExitCodes: {operator: In, values: [75]}}
      - {action: FailJob, onExitCodes: {operator: In, values: [2]}}
  template:
    metadata:
      labels: {role: learner}
    spec:
      restartPolicy: Never
      containers:
        - name: learner
          image: hmp
          command:
            [hmp, learner, --preemptible, --out, /data/run, --listen, "0.0.0.0:7400", --key, /keys/owner.key]
          args: [--config, /config/config.yaml]
          ports: [{containerPort: 7400}]
          resources: {requests: {cpu: "2", memory: 512Mi}}
          readinessProbe: &answers
            exec: {command: [hmp, stats, /data/run, --check]}
            periodSeconds: 5
            timeoutSeconds: 15
          livenessProbe: {<<: *answers, periodSeconds: 20, failureThreshold: 6}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: config, mountPath: /config, readOnly: true}
            - {name: keys, mountPath: /keys, readOnly: true}
            - {name: sockets, mountPath: /tmp}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: hmp-run}}
        - {name: config, configMap: {name: hmp-config}}
        - {name: keys, secret: {secretName: hmp-keys, defaultMode: 0440}}
        - {name: sockets, emptyDir: {}}
