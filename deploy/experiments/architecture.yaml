# The heads' layers: each alone, a mixture of the three, and three standard components.
tasks: [cartpole-swingup, cheetah-run, finger-spin, walker-walk]
variants:
  head 20: {policy: [&c1 {distribution: gaussian, layers: [20]}]}
  head 200: {policy: [&c2 {distribution: gaussian, layers: [200]}]}
  head 200-200: {policy: [&c3 {distribution: gaussian, layers: [200, 200]}]}
  diverse: {policy: [*c1, *c2, *c3]}
  homogeneous: {policy: [gaussian, gaussian, gaussian]}

sizes:
  small: {seeds: 3, settings: {steps: 250_000, eval_every: 50_000}}
  full: {seeds: 8, preset: paper, settings: {steps: 500_000, eval_every: 25_000}}
