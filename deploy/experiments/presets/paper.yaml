# The paper's appendix, and Acme's MPO where that is silent.
torso: [200, 200]
head: [200]
selector: [100]
activation: elu
policy_layer_norm: true
init_std: 1
init_kumaraswamy: 1
bins: 5
tolerance: 0.1
uniform_share: 0
hold_action: false
restart_after: none
steady_share: 0
replay_size: 1e6
replay_window: unlimited
replay_start: 2000
samples_per_insert: 64
sequence_length: 10
critic: [256, 256, 256]
critic_layer_norm: first
normalize_returns: false
discount: 0.99
trace_decay: 1
trace_exponent: 1
batch_size: 256
action_samples: 20
target_period: 100
reuse: 1
policy_period: 1
learning_rate: 2e-4
critic_learning_rate: 2e-4
learning_rate_decay: none
adam_beta1: 0.9
adam_beta2: 0.999
precondition: false
epsilon: 0.1
kl_selector: 1e-4
kl_mean: 1e-3
kl_std: 1e-6
kl_kumaraswamy: 0.1
kl_categorical: 0.1
kl_discrete_mean: 0.1
kl_discrete_std: 0.1
selector_penalty: 0
# `fast`'s bounds on entropy stay on, though the paper has none. Without them K, C and D stop exploring
# within 40k steps.
entropy_loss: 1.1
entropy_decay: none
# The paper's bins have height p, and its Kumaraswamy may sharpen freely. Kumaraswamy then claims the
# grids' samples, and takes the selector even where it is the weakest.
normalize_bins: true
kumaraswamy_entropy_loss: 0.3
# On raw observations, whose scales differ a hundredfold in finger-spin, that task stalls near 600.
normalize_observations: true
