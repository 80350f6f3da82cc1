# A selector that cannot see the state, and one that has to find a Gaussian among nine adversaries.
tasks: [cartpole-swingup, cheetah-run, finger-spin, walker-walk]
variants:
  N: {policy: gaussian}
  NKCD: {policy: nkcd}
  state-free: {policy: state_free}
  adversaries: {policy: adversarial}
  fixed adversaries: {policy: adversarial_fixed}

sizes:
  small: {seeds: 3, settings: {steps: 250_000, eval_every: 50_000}}
  full: {seeds: 8, preset: paper, settings: {steps: 500_000, eval_every: 25_000}}
