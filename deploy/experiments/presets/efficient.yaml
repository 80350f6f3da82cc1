# The fewest steps: `fast` with larger networks, three times the learning for each step, a long
# replay, and a new action at every step.
torso: [128, 64]
critic: [128, 128]
replay_size: 1e6
replay_window: unlimited
samples_per_insert: 48
hold_action: false
restart_after: 1000
discrete_entropy_loss: 0.7
