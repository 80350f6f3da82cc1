# Policies that were trained undisturbed, under each disturbance.
variants:
  NKCD: {policy: nkcd}
  RHPO: {policy: rhpo}
evaluations:
  none: {}
  frequency 0.25: {control_frequency: 0.25}
  frequency 0.5: {control_frequency: 0.5}
  stuck 0.05 for 5: {stuck_probability: 0.05, stuck_steps: 5}
  stuck 0.01 for 1: {stuck_probability: 0.01, stuck_steps: 1}
  dropped 0.05 for 5: {drop_probability: 0.05, drop_steps: 5}
  dropped 0.01 for 1: {drop_probability: 0.01, drop_steps: 1}
  delay 6: {observation_delay: 6}
  delay 3: {observation_delay: 3}
  noise 0.3: {observation_noise: 0.3}
  noise 0.1: {observation_noise: 0.1}

sizes:
  small: {tasks: quadruped-run, seeds: 1, settings: {steps: 1e6}}
  full: {tasks: [quadruped-run, humanoid-stand], seeds: 4, preset: paper, settings: {steps: 5e6}}
