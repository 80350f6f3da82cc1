policy:
  - {distribution: gaussian, init: 0.3, layers: [20, 20], activation: tanh, kl_first: 1e-3}
  - {distribution: categorical, bins: 2, tolerance: 0.5, learning_rate: 2e-4, entropy_loss: unlimited}
  - kumaraswamy
steps: 500_000
