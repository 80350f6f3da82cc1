apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: hmp-replay}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 10Gi}}
---
# It needs no Service: the learner tells the actors this pod's address.
apiVersion: apps/v1
kind: Deployment
metadata: {name: hmp-replay}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {role: replay}}
  template:
    metadata:
      labels: {role: replay}
    spec:
      containers:
        - name: replay
          image: hmp
          args:
            - replay
            - --join=$(HMP_LEARNER_SERVICE_HOST):7400
            - --key=/keys/owner.key
            - --listen=$(POD_IP):7401
            - --out=/data/replay
          env: [{name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
          ports: [{containerPort: 7401}]
          resources: {requests: {cpu: 250m, memory: 1Gi}}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: keys, mountPath: /keys, readOnly: true}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: hmp-replay}}
        - {name: keys, secret: {secretName: hmp-keys, defaultMode: 0440}}
