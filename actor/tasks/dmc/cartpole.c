// Balance a chain of poles on a cart. The goal is the number of poles.
#include "actor/tasks/dmc/dmc.h"

enum { SWING_UP = 1, SPARSE = 2 };
enum { FIRST_POLE = 2 };  // among the bodies, after the world and the cart

static void edit(mjSpec *spec, const hmp_task *task) {
  const mjsDefault *pole = mjs_findDefault(spec, "pole");
  mjsBody *body = mjs_findBody(spec, "pole_1");
  for (int poles = 1; poles < task->goal; poles++) {
    body = mjs_addBody(body, pole);
    body->pos[2] = 1;
    mjs_addJoint(body, pole);
    mjs_addGeom(body, pole);
    mjs_asGeom(mjs_findElement(spec, mjOBJ_GEOM, "floor"))->pos[2] -= 1;
  }
}

static void reset(hmp_environment *env) {
  double *position = env->data->qpos;
  for (int i = 0; i < env->model->nv; i++) {
    if (env->task->variant & SWING_UP)
      position[i] = (i == 1 ? M_PI : 0) + (i < 2 ? 0.01 : 0.1) * hmp_normal(env);
    else
      position[i] = (i == 0 ? 0.1 : 0.034) * hmp_uniform(env, -1, 1);
    env->data->qvel[i] = 0.01 * hmp_normal(env);
  }
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_observe_group(out, "position", env->data->qpos, 1);
  for (int body = FIRST_POLE; body < env->model->nbody; body++) {
    hmp_observe_value(out, hmp_rotation(env, body, HMP_ZZ));
    hmp_observe_value(out, hmp_rotation(env, body, HMP_XZ));
  }
  hmp_dmc_observe_velocity(env, out);
}

static double reward(const hmp_environment *env) {
  const double cart = env->data->qpos[0];
  double upright = 0;
  double lowest = 1;
  double fastest = 0;
  for (int pole = 0; pole < env->task->goal; pole++) {
    const double cosine = hmp_rotation(env, FIRST_POLE + pole, HMP_ZZ);
    upright += (1 + cosine) / 2 / env->task->goal;
    lowest = fmin(lowest, cosine);
    fastest = fmax(fastest, fabs(env->data->qvel[1 + pole]));
  }
  if (env->task->variant & SPARSE)
    return hmp_within(cart, -0.25, 0.25) * hmp_within(lowest, 0.995, 1);
  const double centred = (1 + hmp_gaussian_falloff(cart, 2)) / 2;
  const double slow = (1 + hmp_gaussian_falloff(fastest, 5)) / 2;
  return upright * hmp_dmc_small_control(env) * slow * centred;
}

const hmp_domain hmp_cartpole = {
    .suite = &hmp_dmc,
    .model = "cartpole.xml",
    .sizes = {5, 1},
    .substeps = 1,
    .edit = edit,
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .tasks =
        (const hmp_task[]){
            {"cartpole-balance", .variant = 0, .goal = 1},
            {"cartpole-balance_sparse", .variant = SPARSE, .goal = 1},
            {"cartpole-swingup", .variant = SWING_UP, .goal = 1},
            {"cartpole-swingup_sparse", .variant = SWING_UP | SPARSE, .goal = 1},
            {"cartpole-two_poles", .variant = SWING_UP, .goal = 2, .sizes = {8, 1}},
            {"cartpole-three_poles", .variant = SWING_UP, .goal = 3, .sizes = {11, 1}},
            {}},
};
