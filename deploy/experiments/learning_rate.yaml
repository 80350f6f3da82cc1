# The heads' learning rate, as a multiple of the preset's: each alone, a mixture of the three, and
# three standard components. A lone component's torso learns at its rate too.
tasks: [cartpole-swingup, cheetah-run, finger-spin, walker-walk]

sizes:
  small:
    seeds: 3
    preset: fast
    settings: {steps: 250_000, eval_every: 50_000}
    variants:
      0.1x: {policy: gaussian, learning_rate: 4e-4}
      1x: {policy: gaussian}
      10x: {policy: gaussian, learning_rate: 4e-2}
      diverse:
        policy: [{distribution: gaussian, learning_rate: 4e-4}, gaussian, {distribution: gaussian, learning_rate: 4e-2}]
      homogeneous: {policy: [gaussian, gaussian, gaussian]}
  full:
    seeds: 8
    preset: paper
    settings: {steps: 500_000, eval_every: 25_000}
    variants:
      0.1x: {policy: gaussian, learning_rate: 2e-5}
      1x: {policy: gaussian}
      10x: {policy: gaussian, learning_rate: 2e-3}
      diverse:
        policy: [{distribution: gaussian, learning_rate: 2e-5}, gaussian, {distribution: gaussian, learning_rate: 2e-3}]
      homogeneous: {policy: [gaussian, gaussian, gaussian]}
