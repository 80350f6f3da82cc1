# Many actors and a learner on a big node: fresh steps are cheap, so each is learned from less. The
# large batch gives every core work, and the lead keeps the learner fed across a network.
steps: 2e7
replay_size: 4e6
replay_window: 2e5
replay_start: 10000
samples_per_insert: 4
actor_lead: 4000
batch_size: 1024
target_period: 8
policy_period: 2
torso: [128, 64]
critic: [128, 128]
