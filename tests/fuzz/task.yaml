model: dmc:hopper.xml
control_period: 0.01
episode_seconds: 2
pose: {"kn*": 0.2}
actions: [{actuators: [waist, hip], range: [-0.5, 0.5]}, {actuators: knee}]
commands: {speed: [0, 2]}
command_seconds: 0.01
observations:
  - joint_position
  - {sensor: touch_toe}
  - {position: foot, relative_to: torso, axes: xz}
  - {gait: foot, period: 0.5, phases: [0]}
  - {clock: 0.5}
rewards:
  fast: {linear_velocity: torso, axes: x, target: speed, margin: 1, shape: linear}
  tall: {distance: [torso, foot], bounds: [0.6, inf], weight: 2}
metrics: {tired: effort}
terminations: {fall: {contact: torso, above: 0}}
success: {height: torso, above: 2, shape: norm}
reset: {joint_position: {hip: 0.1}, joint_velocity: 0.1}
randomize: {mass: [0.9, 1.1], friction: [0.5, 1], gains: [1, 2]}
