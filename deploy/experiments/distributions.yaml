# Each distribution alone, their mixture, a mixture of four Gaussians, and DDPG.
variants:
  N: {policy: gaussian}
  K: {policy: kumaraswamy}
  C: {policy: categorical}
  D: {policy: discrete_gaussian}
  NKCD: {policy: nkcd}
  RHPO: {policy: rhpo}
  DDPG: {policy: ddpg}

sizes:
  small:
    seeds: 3
    settings: {steps: 250_000, eval_every: 50_000}
    tasks:
      - cartpole-swingup
      - cheetah-run
      - finger-spin
      - walker-walk
      - {task: metaworld/door-open-v3, seeds: 1}
      - {task: anymal-run, seeds: 1, settings: {steps: 500_000, eval_every: 100_000}}
  others:
    seeds: 3
    settings: {steps: 250_000, eval_every: 50_000}
    tasks: [reacher-hard, ball_in_cup-catch, walker-run, hopper-stand]
  full:
    seeds: 4
    preset: paper
    settings: {steps: 500_000, eval_every: 25_000}
    tasks:
      - cartpole-swingup
      - cheetah-run
      - finger-spin
      - walker-walk
      - {task: quadruped-run, settings: &long {steps: 5e6, eval_every: 250_000}}
      - {task: humanoid-stand, settings: *long}
      - {task: metaworld/reach-v3, settings: *long}
      - {task: metaworld/drawer-open-v3, settings: *long}
      - {task: metaworld/door-open-v3, settings: *long}
      - {task: anymal-run, settings: *long}
