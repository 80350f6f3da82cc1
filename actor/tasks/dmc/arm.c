#include "actor/tasks/dmc/arm.h"

void hmp_arm_randomize(hmp_environment *env) {
  hmp_dmc_randomize_joints(env);
  env->data->qpos[env->ids[HMP_ARM_FINGER]] = env->data->qpos[env->ids[HMP_ARM_THUMB]];
}

void hmp_arm_observe(const hmp_environment *env, hmp_observation *observation) {
  const mjData *data = env->data;
  // The model has the thumb before the finger. Each is followed by its tip.
  const int finger = env->ids[HMP_ARM_FINGER];
  const int thumb = env->ids[HMP_ARM_THUMB];
  const int joints[HMP_ARM_JOINTS] = {0, 1, 2, 3, finger, finger + 1, thumb, thumb + 1};
  hmp_observe_group(observation, "arm_pos", NULL, 0);
  for (int i = 0; i < HMP_ARM_JOINTS; i++) {
    hmp_observe_value(observation, sin(data->qpos[joints[i]]));
    hmp_observe_value(observation, cos(data->qpos[joints[i]]));
  }
  hmp_observe_group(observation, "arm_vel", NULL, 0);
  for (int i = 0; i < HMP_ARM_JOINTS; i++) hmp_observe_value(observation, data->qvel[joints[i]]);
  hmp_observe_group(observation, "touch", NULL, 0);
  for (int i = 0; i < env->model->nsensordata; i++)
    hmp_observe_value(observation, log1p(data->sensordata[i]));
  hmp_observe_group(observation, "hand_pos", NULL, 0);
  hmp_arm_observe_pose(env, observation, env->ids[HMP_ARM_HAND]);
}

void hmp_arm_observe_pose(const hmp_environment *env, hmp_observation *observation, int body) {
  for (int i = 0; i < 3; i += 2) hmp_observe_value(observation, env->data->xpos[3 * body + i]);
  for (int i = 0; i < 4; i += 2) hmp_observe_value(observation, env->data->xquat[4 * body + i]);
}
