// Keep a pole upright on a cart. The goal is the reward for each step that it stays up.
#include "actor/tasks/gym/gym.h"

enum { POLE = 1 };  // in qpos, after the cart

static void reset(hmp_environment *env) {
  hmp_gym_perturb(env, (hmp_gym_noise){.position = 0.01, .velocity = 0.01});
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_observe_group(out, "qpos", env->data->qpos, 2);
  hmp_observe_group(out, "qvel", env->data->qvel, 2);
}

static bool has_fallen(const hmp_environment *env) {
  return fabs(env->data->qpos[POLE]) > 0.2;
}

static double reward(const hmp_environment *env) {
  return has_fallen(env) ? 0 : env->task->goal;
}

const hmp_domain hmp_gym_pendulum = {
    .suite = &hmp_gym,
    .model = "inverted_pendulum.xml",
    .sizes = {4, 1},
    .substeps = 2,
    .open = hmp_gym_bound_reward,
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .terminated = has_fallen,
    .tasks = (const hmp_task[]){{"gym/InvertedPendulum-v5", .goal = 1}, {}},
};
