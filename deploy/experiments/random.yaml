# Four components drawn from each seed, against four standard Gaussians and against one.
tasks: [cartpole-swingup, cheetah-run, finger-spin, walker-walk]
variants:
  N: {policy: gaussian}
  RHPO: {policy: rhpo}
  random: {policy: random}

sizes:
  small: {seeds: 3, settings: {steps: 250_000, eval_every: 50_000}}
  full: {seeds: 8, preset: paper, settings: {steps: 500_000, eval_every: 25_000}}
