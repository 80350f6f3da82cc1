#!/usr/bin/env bash
# Starts a Kubernetes of one node in the working folder. It needs network and mount namespaces of its own.
set -euo pipefail
for folder in /run /var/lib /var/log /opt; do mount -t tmpfs none $folder; done

openssl genrsa -out sa.key 2048
token=$(openssl rand -hex 16)
echo "$token,admin,1,system:masters" >tokens
etcd &
kube-apiserver --etcd-servers=http://127.0.0.1:2379 --{bind,advertise}-address=127.0.0.1 \
  --endpoint-reconciler-type=none --cert-dir=. --token-auth-file=tokens --authorization-mode=RBAC \
  --service-account-{key-file=sa.key,signing-key-file=sa.key,issuer=https://localhost} \
  --service-cluster-ip-range=10.96.0.0/24 &
kubectl config set-cluster test --server=https://127.0.0.1:6443 --certificate-authority="$PWD/apiserver.crt"
kubectl config set-credentials test --token="$token"
kubectl config set-context test --{cluster,user}=test
kubectl config use-context test
timeout 90 sh -c 'until kubectl get --raw /readyz; do sleep 1; done'
kube-controller-manager --kubeconfig="$KUBECONFIG" --leader-elect=false &
kube-scheduler --kubeconfig="$KUBECONFIG" --leader-elect=false &

ip link add node0 up type bridge
ip addr add 10.78.0.1/24 dev node0
mkdir cni
echo '{"cniVersion": "0.4.0", "name": "test", "type": "bridge", "isDefaultGateway": true,
       "ipam": {"type": "host-local", "subnet": "10.79.0.0/24"}}' >cni/test.conf
cat >cd.toml <<END
version = 2
root = "$PWD/cd"
state = "$PWD/cds"
grpc.address = "$PWD/cd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:1"
restrict_oom_score_adj = true
cni = {bin_dir = "/usr/lib/cni", conf_dir = "$PWD/cni"}
END
containerd -c cd.toml &
kubelet --kubeconfig="$KUBECONFIG" --{root,cert}-dir="$PWD/kubelet" --node-ip=10.78.0.1 \
  --container-runtime-endpoint="unix://$PWD/cd.sock" \
  --image-gc-high-threshold=100 --eviction-hard='nodefs.available<100Mi' &
kube-proxy --kubeconfig="$KUBECONFIG" --conntrack-max-per-core=0 --cluster-cidr=10.79.0.0/24 --masquerade-all &
