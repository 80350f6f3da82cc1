# The heads' activation: each alone, a mixture of the three, and three standard components.
tasks: [cartpole-swingup, cheetah-run, finger-spin, walker-walk]
variants:
  ELU: {policy: [&c1 {distribution: gaussian, activation: elu}]}
  leaky ReLU: {policy: [&c2 {distribution: gaussian, activation: leaky_relu}]}
  tanh: {policy: [&c3 {distribution: gaussian, activation: tanh}]}
  diverse: {policy: [*c1, *c2, *c3]}
  homogeneous: {policy: [gaussian, gaussian, gaussian]}

sizes:
  # The heads of `fast` have no hidden layer, and so no activation, unless they are given one.
  small: {seeds: 3, settings: {steps: 250_000, eval_every: 50_000, head: [32]}}
  full:
    seeds: 8
    preset: paper
    settings: {steps: 500_000, eval_every: 25_000}
    tasks: [cartpole-swingup, cheetah-run, finger-spin, walker-walk, {task: anymal-run, seeds: 4, settings: {steps: 5e6}}]
