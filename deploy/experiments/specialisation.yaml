# Which component acts when. Follow it with `hmp rollout` and docs/examples/draw_specialisation.py.
tasks: [cartpole-swingup, cheetah-run, finger-spin, walker-walk]
variants:
  narrow with bang-bang: {policy: narrow_bang_bang}

sizes:
  small: {seeds: 3, settings: {steps: 250_000, eval_every: 50_000}}
  full: {seeds: 4, preset: paper, settings: {steps: 500_000, eval_every: 25_000}}
