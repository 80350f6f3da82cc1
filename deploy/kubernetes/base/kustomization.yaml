# One run of hmp. An overlay adds the image, the ConfigMap hmp-config with a config.yaml, and the
# Secret hmp-keys with the three files of `hmp keys` and a `token` for the dashboard.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs: {app.kubernetes.io/name: hmp}
    includeSelectors: true
resources: [learner.yaml, replay.yaml, actors.yaml, dashboard.yaml]
patches:
  - path: unprivileged.yaml
    target: {kind: Job|Deployment}
