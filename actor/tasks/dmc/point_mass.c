// A mass in a plane that is steered to the centre.
#include "actor/tasks/dmc/dmc.h"

enum { FIXED_CONTROLS, RANDOM_CONTROLS };
enum { MASS, TARGET };

// Each control pulls on a tendon, whose two coefficients are its direction in the plane.
static void randomize_controls(hmp_environment *env) {
  double angles[2] = {hmp_uniform(env, -M_PI, M_PI)};
  do angles[1] = hmp_uniform(env, -M_PI, M_PI);
  while (fabs(cos(angles[1] - angles[0])) > 0.9);  // nearly parallel
  for (ptrdiff_t i = 0; i < 2; i++) {
    env->model->wrap_prm[2 * i] = cos(angles[i]);
    env->model->wrap_prm[2 * i + 1] = sin(angles[i]);
  }
}

static void reset(hmp_environment *env) {
  hmp_dmc_randomize_joints(env);
  if (env->task->variant == RANDOM_CONTROLS) randomize_controls(env);
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_observe_group(out, "position", env->data->qpos, 2);
  hmp_dmc_observe_velocity(env, out);
}

static double reward(const hmp_environment *env) {
  const double radius = *hmp_vector_of(env, env->model->geom_size, TARGET);
  const double distance = hmp_dmc_distance(env, env->data->geom_xpos, MASS, TARGET);
  return hmp_gaussian_falloff(hmp_excess(distance, 0, radius), radius) * hmp_dmc_small_control(env);
}

const hmp_domain hmp_point_mass = {
    .suite = &hmp_dmc,
    .model = "point_mass.xml",
    .sizes = {4, 2},
    .substeps = 1,
    .named = {[MASS] = {mjOBJ_GEOM, "pointmass"}, [TARGET] = {mjOBJ_GEOM, "target"}},
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{"point_mass-easy", .variant = FIXED_CONTROLS},
                                {"point_mass-hard", .variant = RANDOM_CONTROLS},
                                {}},
};
