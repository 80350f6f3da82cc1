// An arm that pushes a cylinder across a table to a mark. Its rewards are all costs.
#include "actor/tasks/gym/gym.h"

enum { HAND, CYLINDER, MARK };
enum { ARM_JOINTS = 7 };  // the cylinder's two slides follow, and then the mark's

static void reset(hmp_environment *env) {
  double *cylinder = env->data->qpos + ARM_JOINTS;
  do {
    cylinder[0] = hmp_uniform(env, -0.3, 0);
    cylinder[1] = hmp_uniform(env, -0.2, 0.2);
  } while (hypot(cylinder[0], cylinder[1]) <= 0.17);
  for (int i = 0; i < ARM_JOINTS; i++) env->data->qvel[i] = hmp_uniform(env, -0.005, 0.005);
}

static const double *position_of(const hmp_environment *env, int body) {
  return hmp_vector_of(env, env->data->xpos, body);
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_observe_group(out, "qpos", env->data->qpos, ARM_JOINTS);
  hmp_observe_group(out, "qvel", env->data->qvel, ARM_JOINTS);
  hmp_observe_group(out, "tips_arm", position_of(env, HAND), 3);
  hmp_observe_group(out, "object", position_of(env, CYLINDER), 3);
  hmp_observe_group(out, "goal", position_of(env, MARK), 3);
}

static double reward(const hmp_environment *env) {
  const double *cylinder = position_of(env, CYLINDER);
  return -mju_dist3(cylinder, position_of(env, MARK)) -
         0.5 * mju_dist3(cylinder, position_of(env, HAND)) - 0.1 * hmp_gym_effort(env);
}

const hmp_domain hmp_gym_pusher = {
    .suite = &hmp_gym,
    .model = "pusher_v5.xml",
    .sizes = {23, 7},
    .substeps = 5,
    .episode_steps = 100,
    .named = {[HAND] = {mjOBJ_BODY, "tips_arm"},
              [CYLINDER] = {mjOBJ_BODY, "object"},
              [MARK] = {mjOBJ_BODY, "goal"}},
    .open = hmp_gym_bound_reward,
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{"gym/Pusher-v5", .goal = 0}, {}},
};
