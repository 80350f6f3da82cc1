# The architecture of policy-format-1.hmp, which was trained on cartpole-swingup.
policy: nkcd
torso: [24, 16]
selector: [8]
head: [8]
activation: elu
policy_layer_norm: true
init_std: 1
init_kumaraswamy: 0.6
bins: 5
uniform_share: 0.05
hold_action: true
