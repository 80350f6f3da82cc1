// A two-link arm that reaches for a target. The goal is the target's radius.
#include "actor/tasks/dmc/dmc.h"

enum { TARGET, FINGER };

static void reset(hmp_environment *env) {
  hmp_dmc_randomize_joints(env);
  const double angle = hmp_uniform(env, 0, 2 * M_PI);
  const double radius = hmp_uniform(env, 0.05, 0.2);
  double *target = hmp_vector_of(env, env->model->geom_pos, TARGET);
  target[0] = radius * sin(angle);
  target[1] = radius * cos(angle);
  *hmp_vector_of(env, env->model->geom_size, TARGET) = env->task->goal;
}

static double to_target(const hmp_environment *env, int axis) {
  return hmp_vector_of(env, env->data->geom_xpos, TARGET)[axis] -
         hmp_vector_of(env, env->data->geom_xpos, FINGER)[axis];
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_observe_group(out, "position", env->data->qpos, (int)env->model->nq);
  hmp_observe_group(out, "to_target", (double[]){to_target(env, 0), to_target(env, 1)}, 2);
  hmp_dmc_observe_velocity(env, out);
}

static double reward(const hmp_environment *env) {
  const double reach = env->task->goal + *hmp_vector_of(env, env->model->geom_size, FINGER);
  return hypot(to_target(env, 0), to_target(env, 1)) <= reach;
}

const hmp_domain hmp_reacher = {
    .suite = &hmp_dmc,
    .model = "reacher.xml",
    .sizes = {6, 2},
    .substeps = 1,
    .named = {[TARGET] = {mjOBJ_GEOM, "target"}, [FINGER] = {mjOBJ_GEOM, "finger"}},
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .tasks =
        (const hmp_task[]){{"reacher-easy", .goal = 0.05}, {"reacher-hard", .goal = 0.015}, {}},
};
