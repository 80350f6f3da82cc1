#!/usr/bin/env bash
source tests/cluster/common.sh
PATH=$checkout/.deps/cluster/bin:$PATH
export KUBECONFIG=$scratch/kubeconfig KUBECACHEDIR=$scratch/cache

add_namespace "$hub"
kubectl() { inside "$hub" kubectl "$@"; }
hmp_kubernetes() { inside "$hub" hmp-kubernetes "$@"; }

# The kubelet changes these for the whole machine.
sysctls=$(sysctl vm.overcommit_memory kernel.panic kernel.panic_on_oops | tr -d ' ')
wind_down() {
  kubectl get pod -A -o wide
  kubectl logs -n lab -l app.kubernetes.io/name=hmp --prefix --tail 10
  kubectl delete job,deployment,pod --all -n lab --cascade=foreground --timeout=60s
}
restore_machine() {
  # shellcheck disable=SC2086
  sysctl -qw $sysctls
  sleep 1
  find /sys/fs/cgroup -depth -type d -path '*/kubepods*' -delete
}

# Every pod's sandbox is a program that waits.
mkdir pause
echo 'int pause(void); int main(void) { return pause(); }' |
  "$checkout/.deps/build/bin/x86_64-conda-linux-gnu-gcc" -static -x c - -o pause/pause
printf 'FROM scratch\nCOPY pause /pause\nENTRYPOINT ["/pause"]\n' >pause/Containerfile
"$checkout/deploy/package/image.sh" pause/Containerfile pause localhost/pause:1 pause.tar

inside "$hub" unshare -m "$checkout/tests/cluster/kubernetes-node.sh" >node.log 2>&1
for image in pause.tar "$checkout"/build/packages/hmp-*.oci.tar; do
  await 30 ctr -a cd.sock -n k8s.io images import "$image"
done
await 90 kubectl wait node --all --for=condition=Ready
kubectl create namespace lab
kubectl label namespace lab pod-security.kubernetes.io/enforce=restricted
for volume in run:2Gi replay:10Gi; do
  install -d -o 65532 -g 65532 "volume-${volume%:*}"
  kubectl apply -f - <<END
{apiVersion: v1, kind: PersistentVolume, metadata: {name: ${volume%:*}},
 spec: {capacity: {storage: ${volume#*:}}, accessModes: [ReadWriteOnce],
        hostPath: {path: $scratch/volume-${volume%:*}}}}
END
done

# This node is far smaller than the manifests expect.
patches=()
for pod in batch/v1:Job:learner:learner apps/v1:Deployment:replay:replay apps/v1:Deployment:actors:actor; do
  IFS=: read -r api kind name container <<<"$pod"
  echo "{apiVersion: $api, kind: $kind, metadata: {name: hmp-$name}, spec: {template: {spec:
    {containers: [{name: $container, resources: {requests: {cpu: 100m}}}]}}}}" >"$name.yaml"
  patches+=(--patch "$name.yaml")
done
launch=(--image "localhost/hmp:$(hmp --version | cut -d' ' -f2)" --namespace lab "${patches[@]}" launch 'my run')
stats() { kubectl exec -n lab job/hmp-learner -- hmp stats /data/run --json; }

hmp_kubernetes --dry-run "${launch[@]}" 1 cartpole-swingup | grep 'owner.key: hidden'
[[ ! -e 'my run' ]]
hmp_kubernetes "${launch[@]}" 1 cartpole-swingup steps=unlimited replay_size=1e6
await 180 holds '.best_return >= 700 and .actors == 1'
hmp_kubernetes scale 'my run' 3
await 90 holds '[.processes[] | select(.role == "actor") | .host] | unique | length == 3'
hmp_kubernetes status 'my run' | grep env_steps_per_s
hmp_kubernetes logs 'my run' | grep 'joined a run of cartpole-swingup'

# A real Prometheus finds the dashboard's pod by the sample configuration.
sed "s|/etc/hmp/token|$scratch/my run/keys/token|; s|^\\( *\\)- role: pod|&\\n\\1  kubeconfig_file: $KUBECONFIG|" \
  "the prefix/lib/hmp/deploy/kubernetes/prometheus.yaml" >prometheus.yaml
inside "$hub" prometheus --config.file=prometheus.yaml --web.listen-address=127.0.0.1:9090 2>prometheus.log &
has_scraped() {
  inside "$hub" curl -s --noproxy '*' '127.0.0.1:9090/api/v1/query?query=hmp_actors' |
    grep '"3"]'
}
await 60 has_scraped

for role in learner replay; do
  steps=$(stats | jq .env_steps)
  kubectl delete pod -n lab -l role=$role
  await 180 holds ".epoch == 2 and .actors == 3 and .env_steps > $steps + 100000"
done
holds '.replay_size == .env_steps / 2 or .replay_size > 990000'
hmp_kubernetes stop 'my run'

# Launched again it resumes, and a run that reaches its goal completes its Job.
hmp_kubernetes "${launch[@]}" 1 cartpole-swingup steps=unlimited replay_size=1e6 stop_at_return=700
kubectl wait -n lab job/hmp-learner --for=condition=Complete --timeout=180s
hmp_kubernetes copy 'my run'
hmp stats 'my run/run' --json | jq -e '.epoch == 3 and .stop_reason == "stop_at_return"'
policy_scores 'my run/run'
