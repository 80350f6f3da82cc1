// A planar biped. The goal is a speed, or 0 to stand.
#include "actor/tasks/dmc/dmc.h"

enum { TORSO, VELOCITY };

static double height(const hmp_environment *env) {
  return hmp_vector_of(env, env->data->xpos, TORSO)[2];
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_observe_group(out, "orientations", NULL, 0);
  for (int body = 1; body < env->model->nbody; body++) {
    hmp_observe_value(out, hmp_rotation(env, body, HMP_XX));
    hmp_observe_value(out, hmp_rotation(env, body, HMP_XZ));
  }
  hmp_observe_group(out, "height", &(double){height(env)}, 1);
  hmp_dmc_observe_velocity(env, out);
}

static double reward(const hmp_environment *env) {
  const double tall = hmp_gaussian_falloff(hmp_excess(height(env), 1.2, INFINITY), 0.6);
  const double upright = (1 + hmp_rotation(env, env->ids[TORSO], HMP_ZZ)) / 2;
  const double standing = (3 * tall + upright) / 4;
  if (env->task->goal == 0) return standing;
  return standing * (5 * hmp_dmc_speed_reward(*hmp_sensor(env, VELOCITY), env->task->goal) + 1) / 6;
}

const hmp_domain hmp_walker = {
    .suite = &hmp_dmc,
    .model = "walker.xml",
    .sizes = {24, 6},
    .substeps = 10,
    .named = {[TORSO] = {mjOBJ_BODY, "torso"}, [VELOCITY] = {mjOBJ_SENSOR, "torso_subtreelinvel"}},
    .reset = hmp_dmc_randomize_joints,
    .observe = observe,
    .reward = reward,
    .tasks =
        (const hmp_task[]){
            {"walker-stand", .goal = 0}, {"walker-walk", .goal = 1}, {"walker-run", .goal = 8}, {}},
};
