# What `fast` changes for a task with more than 40 observations and actions together. Such a task has
# slow physics and noisy returns, so it pays to learn more, and more steadily, from each step.
torso: [128, 96]
critic: [192, 128]
batch_size: 256
target_period: 24
samples_per_insert: 24
replay_window: 2e5
learning_rate: 1e-3
critic_learning_rate: 2e-3
adam_beta1: 0.9
precondition: false
trace_decay: 0.5
horizon_warmup: 30000
compress_returns: 0.5
entropy_loss: 1.1
kumaraswamy_entropy_loss: 1.1
