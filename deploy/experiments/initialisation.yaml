# The starting std: each value alone, a mixture of the three, and three standard components.
tasks: [cartpole-swingup, cheetah-run, finger-spin, walker-walk]
variants:
  std 0.3: {policy: [&c1 {distribution: gaussian, init: 0.3}]}
  std 1: {policy: [&c2 {distribution: gaussian, init: 1}]}
  std 3: {policy: [&c3 {distribution: gaussian, init: 3}]}
  diverse: {policy: [*c1, *c2, *c3]}
  homogeneous: {policy: [gaussian, gaussian, gaussian]}

sizes:
  small: {seeds: 3, settings: {steps: 250_000, eval_every: 50_000}}
  full: {seeds: 8, preset: paper, settings: {steps: 500_000, eval_every: 25_000}}
