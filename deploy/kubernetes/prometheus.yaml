# For a Prometheus that may list the pods of the run's namespace, and has the `token` of the Secret
# hmp-keys as a file.
scrape_configs:
  - job_name: hmp
    scrape_interval: 5s
    authorization: {credentials_file: /etc/hmp/token}
    kubernetes_sd_configs:
      - role: pod
        selectors: [{role: pod, label: "app.kubernetes.io/name=hmp,role=dashboard"}]
