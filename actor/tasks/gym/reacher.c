// A two-link arm that reaches for a target. Its rewards are all costs.
#include "actor/tasks/gym/gym.h"

enum { FINGERTIP, TARGET };
enum { ARM_JOINTS = 2 };  // the target's two slides follow

static void reset(hmp_environment *env) {
  hmp_gym_perturb(env, (hmp_gym_noise){.position = 0.1, .velocity = 0.005});
  double *target = env->data->qpos + ARM_JOINTS;
  do
    for (int axis = 0; axis < 2; axis++) target[axis] = hmp_uniform(env, -0.2, 0.2);
  while (hypot(target[0], target[1]) >= 0.2);
  mju_zero(env->data->qvel + ARM_JOINTS, 2);
}

static void find_miss(const hmp_environment *env, double miss[3]) {
  mju_sub3(miss, hmp_vector_of(env, env->data->xpos, FINGERTIP),
           hmp_vector_of(env, env->data->xpos, TARGET));
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  double miss[3];
  find_miss(env, miss);
  hmp_gym_observe_mapped(out, "cos", env->data->qpos, ARM_JOINTS, cos);
  hmp_gym_observe_mapped(out, "sin", env->data->qpos, ARM_JOINTS, sin);
  hmp_observe_group(out, "target", env->data->qpos + ARM_JOINTS, 2);
  hmp_observe_group(out, "qvel", env->data->qvel, ARM_JOINTS);
  hmp_observe_group(out, "fingertip_minus_target", miss, 2);
}

static double reward(const hmp_environment *env) {
  double miss[3];
  find_miss(env, miss);
  return -mju_norm3(miss) - hmp_gym_effort(env);
}

const hmp_domain hmp_gym_reacher = {
    .suite = &hmp_gym,
    .model = "reacher.xml",
    .sizes = {10, 2},
    .substeps = 2,
    .episode_steps = 50,
    .named = {[FINGERTIP] = {mjOBJ_BODY, "fingertip"}, [TARGET] = {mjOBJ_BODY, "target"}},
    .open = hmp_gym_bound_reward,
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{"gym/Reacher-v5", .goal = 0}, {}},
};
