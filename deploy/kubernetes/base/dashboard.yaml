# The dashboard and /metrics. ../prometheus.yaml shows how to scrape it.
apiVersion: v1
kind: Service
metadata: {name: hmp-dashboard}
spec:
  selector: {role: dashboard}
  ports: [{name: http, port: 8400}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: hmp-dashboard}
spec:
  selector: {matchLabels: {role: dashboard}}
  template:
    metadata:
      labels: {role: dashboard}
    spec:
      containers:
        - name: dashboard
          image: hmp
          args:
            - dashboard
            - $(HMP_LEARNER_SERVICE_HOST):7400
            - --key=/keys/monitor.key
            - --listen=0.0.0.0:8400
            - --token-file=/keys/token
            - --allow-host=hmp-dashboard
          ports: [{name: http, containerPort: 8400}]
          resources: {requests: {cpu: 10m, memory: 64Mi}}
          volumeMounts: [{name: keys, mountPath: /keys, readOnly: true}]
      volumes:
        - name: keys
          secret:
            secretName: hmp-keys
            defaultMode: 0440
            items: [{key: monitor.key, path: monitor.key}, {key: token, path: token}]
