# An arm follows a target that circles in a gusty wind. chase.c moves the target and blows.
model: arm.xml
plugin: chase.so
episode_seconds: 4
pose: {elbow: 1.5}

observations:
  - joint_angle
  - joint_velocity
  - {position: target, relative_to: tip, axes: xy}
  - {plugin: orbit_speed}

rewards:
  near: {distance: [tip, target], shape: linear, margin: 0.7}
  there: {distance: [tip, target], margin: 0.08}

metrics:
  distance: {distance: [tip, target]}

reset: {joint_position: {shoulder: 1, elbow: 0.5}}
