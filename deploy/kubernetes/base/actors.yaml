# kubectl scale deployment hmp-actors --replicas N
apiVersion: apps/v1
kind: Deployment
metadata: {name: hmp-actors}
spec:
  replicas: 4
  selector: {matchLabels: {role: actor}}
  template:
    metadata:
      labels: {role: actor}
    spec:
      containers:
        - name: actor
          image: hmp
          args: [actor, "--join=$(HMP_LEARNER_SERVICE_HOST):7400", --key=/keys/actor.key]
          resources: {requests: {cpu: "1", memory: 128Mi}}
          volumeMounts: [{name: keys, mountPath: /keys, readOnly: true}]
      volumes:
        - name: keys
          secret: {secretName: hmp-keys, defaultMode: 0440, items: [{key: actor.key, path: actor.key}]}
