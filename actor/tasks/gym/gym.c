#include "actor/tasks/gym/gym.h"

// No forward pass follows, so what a task reads of bodies is from before the last integration.
static void advance(hmp_environment *env) {
  const hmp_gym_runner *runner = env->task->details;
  for (int i = 0; i < env->substeps; i++) mj_step(env->model, env->data);
  if (runner && runner->contact_cost) mj_rnePostConstraint(env->model, env->data);
}

static void refresh(hmp_environment *env) {
  const hmp_gym_runner *runner = env->task->details;
  mj_forward(env->model, env->data);
  if (runner) *(double *)env->state = runner->progress(env);
}

const hmp_suite hmp_gym = {
    .folder = "gym",
    .limits = {.episode_steps = 1000, .max_reward = INFINITY},
    .advance = advance,
    .refresh = refresh,
    .domains =
        (const hmp_domain *const[]){&hmp_gym_runners, &hmp_gym_pendulum, &hmp_gym_double_pendulum,
                                    &hmp_gym_pusher, &hmp_gym_reacher, NULL},
};

void hmp_gym_perturb(hmp_environment *env, hmp_gym_noise noise) {
  for (int i = 0; i < env->model->nq; i++)
    env->data->qpos[i] += noise.position * hmp_uniform(env, -1, 1);
  for (int i = 0; i < env->model->nv; i++)
    env->data->qvel[i] +=
        noise.velocity * (noise.normal_velocity ? hmp_normal(env) : hmp_uniform(env, -1, 1));
}

double hmp_gym_effort(const hmp_environment *env) {
  return mju_dot(env->data->ctrl, env->data->ctrl, env->action_size);
}

void hmp_gym_observe_clipped(hmp_observation *observation, const char *name, const double *values,
                             int count, double limit) {
  hmp_observe_group(observation, name, NULL, 0);
  for (int i = 0; i < count; i++)
    hmp_observe_value(observation, mju_clip(values[i], -limit, limit));
}

void hmp_gym_observe_mapped(hmp_observation *observation, const char *name, const double *values,
                            int count, double (*function)(double)) {
  hmp_observe_group(observation, name, NULL, 0);
  for (int i = 0; i < count; i++) hmp_observe_value(observation, function(values[i]));
}

bool hmp_gym_bound_reward(hmp_environment *env, hmp_error *) {
  env->limits.max_reward = env->task->goal;
  return true;
}
