# One run of hmp. An overlay adds the image, the ConfigMap hmp-config with a config.yaml, and the
# Secret hmp-keys with the owner.key and actor.key of `hmp keys`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs: {app.kubernetes.io/name: hmp}
    includeSelectors: true
resources: [learner.yaml, replay.yaml, actors.yaml]
patches:
  - path: unprivileged.yaml
    target: {kind: Job|Deployment}
