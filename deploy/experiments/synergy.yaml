# A narrow Gaussian with a categorical, against each alone.
tasks: [cartpole-swingup, cheetah-run, finger-spin, walker-walk]
variants:
  N 0.3: {policy: [{distribution: gaussian, init: 0.3}]}
  C 2: {policy: [{distribution: categorical, bins: 2}]}
  C 9: {policy: [{distribution: categorical, bins: 9}]}
  N 0.3 with C 2: {policy: narrow_bang_bang}
  N 0.3 with C 9: {policy: [{distribution: gaussian, init: 0.3}, {distribution: categorical, bins: 9}]}

sizes:
  small: {seeds: 3, settings: {steps: 250_000, eval_every: 50_000}}
  full: {seeds: 8, preset: paper, settings: {steps: 500_000, eval_every: 25_000}}
