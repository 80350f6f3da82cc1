<?xml version="1.0"?>
<!-- A small four-legged robot as ROS describes one: no actuators, no floor, and a fixed base. -->
<robot name="pup">
  <link name="trunk">
    <inertial><origin xyz="0 0 0"/><mass value="4"/><inertia ixx="0.012" iyy="0.055" izz="0.062" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0"/><geometry><box size="0.4 0.17 0.08"/></geometry></collision>
  </link>
  <joint name="front_left_hip" type="revolute">
    <parent link="trunk"/><child link="front_left_thigh"/><origin xyz="0.17 0.11 0"/><axis xyz="0 1 0"/>
    <limit lower="-1" upper="1.8" effort="12" velocity="20"/><dynamics damping="0.05"/>
  </joint>
  <link name="front_left_thigh">
    <inertial><origin xyz="0 0 -0.06"/><mass value="0.4"/><inertia ixx="0.001" iyy="0.001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.075"/><geometry><box size="0.035 0.03 0.15"/></geometry></collision>
  </link>
  <joint name="front_left_knee" type="revolute">
    <parent link="front_left_thigh"/><child link="front_left_shin"/><origin xyz="0 0 -0.15"/><axis xyz="0 1 0"/>
    <limit lower="-2.4" upper="0.1" effort="12" velocity="20"/><dynamics damping="0.05"/>
  </joint>
  <link name="front_left_shin">
    <inertial><origin xyz="0 0 -0.075"/><mass value="0.15"/><inertia ixx="0.0004" iyy="0.0004" izz="2e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.07"/><geometry><box size="0.02 0.02 0.14"/></geometry></collision>
    <collision><origin xyz="0 0 -0.15"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>
  <joint name="front_right_hip" type="revolute">
    <parent link="trunk"/><child link="front_right_thigh"/><origin xyz="0.17 -0.11 0"/><axis xyz="0 1 0"/>
    <limit lower="-1" upper="1.8" effort="12" velocity="20"/><dynamics damping="0.05"/>
  </joint>
  <link name="front_right_thigh">
    <inertial><origin xyz="0 0 -0.06"/><mass value="0.4"/><inertia ixx="0.001" iyy="0.001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.075"/><geometry><box size="0.035 0.03 0.15"/></geometry></collision>
  </link>
  <joint name="front_right_knee" type="revolute">
    <parent link="front_right_thigh"/><child link="front_right_shin"/><origin xyz="0 0 -0.15"/><axis xyz="0 1 0"/>
    <limit lower="-2.4" upper="0.1" effort="12" velocity="20"/><dynamics damping="0.05"/>
  </joint>
  <link name="front_right_shin">
    <inertial><origin xyz="0 0 -0.075"/><mass value="0.15"/><inertia ixx="0.0004" iyy="0.0004" izz="2e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.07"/><geometry><box size="0.02 0.02 0.14"/></geometry></collision>
    <collision><origin xyz="0 0 -0.15"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>
  <joint name="rear_left_hip" type="revolute">
    <parent link="trunk"/><child link="rear_left_thigh"/><origin xyz="-0.17 0.11 0"/><axis xyz="0 1 0"/>
    <limit lower="-1" upper="1.8" effort="12" velocity="20"/><dynamics damping="0.05"/>
  </joint>
  <link name="rear_left_thigh">
    <inertial><origin xyz="0 0 -0.06"/><mass value="0.4"/><inertia ixx="0.001" iyy="0.001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.075"/><geometry><box size="0.035 0.03 0.15"/></geometry></collision>
  </link>
  <joint name="rear_left_knee" type="revolute">
    <parent link="rear_left_thigh"/><child link="rear_left_shin"/><origin xyz="0 0 -0.15"/><axis xyz="0 1 0"/>
    <limit lower="-2.4" upper="0.1" effort="12" velocity="20"/><dynamics damping="0.05"/>
  </joint>
  <link name="rear_left_shin">
    <inertial><origin xyz="0 0 -0.075"/><mass value="0.15"/><inertia ixx="0.0004" iyy="0.0004" izz="2e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.07"/><geometry><box size="0.02 0.02 0.14"/></geometry></collision>
    <collision><origin xyz="0 0 -0.15"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>
  <joint name="rear_right_hip" type="revolute">
    <parent link="trunk"/><child link="rear_right_thigh"/><origin xyz="-0.17 -0.11 0"/><axis xyz="0 1 0"/>
    <limit lower="-1" upper="1.8" effort="12" velocity="20"/><dynamics damping="0.05"/>
  </joint>
  <link name="rear_right_thigh">
    <inertial><origin xyz="0 0 -0.06"/><mass value="0.4"/><inertia ixx="0.001" iyy="0.001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.075"/><geometry><box size="0.035 0.03 0.15"/></geometry></collision>
  </link>
  <joint name="rear_right_knee" type="revolute">
    <parent link="rear_right_thigh"/><child link="rear_right_shin"/><origin xyz="0 0 -0.15"/><axis xyz="0 1 0"/>
    <limit lower="-2.4" upper="0.1" effort="12" velocity="20"/><dynamics damping="0.05"/>
  </joint>
  <link name="rear_right_shin">
    <inertial><origin xyz="0 0 -0.075"/><mass value="0.15"/><inertia ixx="0.0004" iyy="0.0004" izz="2e-05" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 -0.07"/><geometry><box size="0.02 0.02 0.14"/></geometry></collision>
    <collision><origin xyz="0 0 -0.15"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>
</robot>
