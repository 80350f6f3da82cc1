// A fish that rights itself, or swims to a target.
#include "actor/tasks/dmc/dmc.h"

enum { UPRIGHT, SWIM };
enum { TORSO, MOUTH, TARGET };

static void reset(hmp_environment *env) {
  hmp_dmc_randomize_orientation(env);
  for (int i = HMP_FREE_POSITIONS; i < env->model->nq; i++)
    env->data->qpos[i] = hmp_uniform(env, -0.2, 0.2);
  if (env->task->variant == UPRIGHT) {
    env->model->geom_rgba[4 * env->ids[TARGET] + 3] = 0;  // hidden in videos
    return;
  }
  double *target = hmp_vector_of(env, env->model->geom_pos, TARGET);
  for (int axis = 0; axis < 2; axis++) target[axis] = hmp_uniform(env, -0.4, 0.4);
  target[2] = hmp_uniform(env, 0.1, 0.3);
}

static double upright(const hmp_environment *env) {
  return hmp_rotation(env, env->ids[TORSO], HMP_ZZ);
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  const mjData *data = env->data;
  hmp_observe_group(out, "joint_angles", NULL, 0);
  hmp_dmc_observe_hinge_angles(env, out);
  hmp_observe_group(out, "upright", &(double){upright(env)}, 1);
  if (env->task->variant == SWIM) {
    hmp_observe_group(out, "target", NULL, 0);
    hmp_dmc_observe_offset(out, hmp_dmc_frame(env, data->geom_xmat, MOUTH),
                           hmp_vector_of(env, data->geom_xpos, MOUTH),
                           hmp_vector_of(env, data->geom_xpos, TARGET));
  }
  hmp_dmc_observe_velocity(env, out);
}

static double reward(const hmp_environment *env) {
  if (env->task->variant == UPRIGHT) return hmp_gaussian_falloff(1 - upright(env), 1);
  const double reach = *hmp_vector_of(env, env->model->geom_size, MOUTH) +
                       *hmp_vector_of(env, env->model->geom_size, TARGET);
  const double distance = hmp_dmc_distance(env, env->data->geom_xpos, MOUTH, TARGET);
  const double near = hmp_gaussian_falloff(hmp_excess(distance, 0, reach), 2 * reach);
  return (7 * near + (1 + upright(env)) / 2) / 8;
}

const hmp_domain hmp_fish = {
    .suite = &hmp_dmc,
    .model = "fish.xml",
    .sizes = {24, 5},
    .substeps = 10,
    .named = {[TORSO] = {mjOBJ_BODY, "torso"},
              [MOUTH] = {mjOBJ_GEOM, "mouth"},
              [TARGET] = {mjOBJ_GEOM, "target"}},
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{"fish-upright", .variant = UPRIGHT, .sizes = {21, 5}},
                                {"fish-swim", .variant = SWIM},
                                {}},
};
