# NKCD on the tasks of HOOF (Paul, Kurin and Whiteson, 2019), which tunes hyperparameters on the fly.
tasks: [gym/Ant-v5, gym/HalfCheetah-v5, gym/Hopper-v5, gym/Walker2d-v5]
variants:
  NKCD: {policy: nkcd}

sizes:
  small: {seeds: 1, settings: {steps: 2e6, max_seconds: 900}}
  full: {seeds: 4, preset: paper, settings: {steps: 5e6}}
