# The paper's own settings, for comparison with its scores.
tasks: [cheetah-run, finger-spin, walker-walk]
preset: paper
variants:
  NKCD: {policy: nkcd}
settings: {steps: 500_000, eval_every: 50_000}

sizes:
  small: {seeds: 2}
  full: {seeds: 8}
