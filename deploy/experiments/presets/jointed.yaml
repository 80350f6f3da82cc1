# What `fast` changes after large.yaml, for more than 8 actions in episodes that never end early. Each
# action then moves Q very little, and plain Adam is slow to find that: with it, humanoid-stand is
# below 500 after twice the steps in which these settings reach 700. They slow Meta-World's push.
precondition: true
learning_rate: 2e-3
critic_learning_rate: 4e-3
adam_beta1: 0.65
trace_decay: 0.73
horizon_warmup: 0
samples_per_insert: 17
target_period: 12
replay_window: 1e5
