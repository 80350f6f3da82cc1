# What `fast` changes after large.yaml, if episodes can end early. Rare falls make returns noisy, and
# a policy that chases its critic's errors falls more. These settings keep the critic cautious and the
# actions fine. They would hold back a task that needs bold exploration, as humanoid-stand does.
critics: 2
critic_target_rate: 0.3
action_gain: 4
observation_kurtosis: 1
compress_returns: none
horizon_warmup: 0
learning_rate_decay: 15000
steady_share: 0
restart_after: none
entropy_loss: 1.25
kumaraswamy_entropy_loss: 0.4
discrete_entropy_loss: 0.3
