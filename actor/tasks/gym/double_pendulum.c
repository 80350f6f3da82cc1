// Keep two poles upright on a cart. The goal is the reward for staying up, before costs.
#include "actor/tasks/gym/gym.h"

enum { TIP };
enum { CART, LOWER_POLE, UPPER_POLE };  // the joints

static void reset(hmp_environment *env) {
  hmp_gym_perturb(env, (hmp_gym_noise){0.1, 0.1, .normal_velocity = true});
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  const mjData *data = env->data;
  hmp_observe_group(out, "cart", data->qpos + CART, 1);
  hmp_gym_observe_mapped(out, "sin", data->qpos + LOWER_POLE, 2, sin);
  hmp_gym_observe_mapped(out, "cos", data->qpos + LOWER_POLE, 2, cos);
  hmp_gym_observe_clipped(out, "qvel", data->qvel, 3, 10);
  hmp_gym_observe_clipped(out, "qfrc_constraint", data->qfrc_constraint + CART, 1, 10);
}

static bool has_fallen(const hmp_environment *env) {
  return hmp_vector_of(env, env->data->site_xpos, TIP)[2] <= 1;
}

static double reward(const hmp_environment *env) {
  const double *tip = hmp_vector_of(env, env->data->site_xpos, TIP);
  const double *velocity = env->data->qvel;
  const double distance_cost = 0.01 * pow(tip[0], 2) + pow(tip[2] - 2, 2);
  const double speed_cost =
      1e-3 * pow(velocity[LOWER_POLE], 2) + 5e-3 * pow(velocity[UPPER_POLE], 2);
  return (has_fallen(env) ? 0 : env->task->goal) - distance_cost - speed_cost;
}

const hmp_domain hmp_gym_double_pendulum = {
    .suite = &hmp_gym,
    .model = "inverted_double_pendulum.xml",
    .sizes = {9, 1},
    .substeps = 5,
    .named = {[TIP] = {mjOBJ_SITE, "tip"}},
    .open = hmp_gym_bound_reward,
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .terminated = has_fallen,
    .tasks = (const hmp_task[]){{"gym/InvertedDoublePendulum-v5", .goal = 10}, {}},
};
