# ANYmal C trots forwards. Actions are position targets for PD servos, about a standing pose.
model: anymal_c:scene.xml
physics: {timestep: 0.005, cone: pyramidal, impratio: 1, self_collisions: false}
servos: {kp: 100, kd: 2}
control_period: 0.02
episode_seconds: 20

height: 0.5
pose: {"?F_HFE": 0.5, "?F_KFE": -0.9, "?H_HFE": -0.5, "?H_KFE": 0.9}
actions:
  - {actuators: "*_HAA", offset: 0.25}
  - {actuators: ["*_HFE", "*_KFE"], offset: 0.6}

observations:
  - joint_offset
  - joint_velocity
  - {height: base}
  - {up: base}
  - {linear_velocity: base}
  - {angular_velocity: base}
  - last_action
  - {clock: 0.64}

rewards:
  speed: {linear_velocity: base, axes: xy, target: [1.3, 0], shape: linear, margin: 2, weight: 2}
  straight: {angular_velocity: base, axes: z, margin: 1.5, weight: 0.3}
  level: {up: base, axes: xy, margin: 0.2, weight: 0.6}
  height: {height: base, target: 0.52, margin: 0.15, weight: 0.3}
  trot:
    gait: [LF_SHANK, RH_SHANK, RF_SHANK, LH_SHANK]
    phases: [0, 0, 0.5, 0.5]
    period: 0.64
  slip: {slip: "*_SHANK", weight: -0.2}
  effort: {effort: all, weight: -0.5}
  smoothness: {action_change: all, weight: -0.1}

metrics:
  speed: {linear_velocity: base, axes: x}

terminations:
  fall: {contact: [base, "*_THIGH"], above: 0}
  tilt: {upright: base, below: 0.5}

reset: {joint_position: 0.1, joint_velocity: 0.1}
