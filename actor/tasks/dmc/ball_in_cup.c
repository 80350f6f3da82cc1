// Swing a ball on a string into the cup that holds the string.
#include "actor/tasks/dmc/dmc.h"

enum { TARGET, BALL, BALL_GEOM, BALL_X, BALL_Z };

static void reset(hmp_environment *env) {
  const int *address = env->model->jnt_qposadr;
  do {
    env->data->qpos[address[env->ids[BALL_X]]] = hmp_uniform(env, -0.2, 0.2);
    env->data->qpos[address[env->ids[BALL_Z]]] = hmp_uniform(env, 0.2, 0.5);
  } while (hmp_dmc_in_contact(env));
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_observe_group(out, "position", env->data->qpos, (int)env->model->nq);
  hmp_dmc_observe_velocity(env, out);
}

static double reward(const hmp_environment *env) {
  const double *target = hmp_vector_of(env, env->data->site_xpos, TARGET);
  const double *room = hmp_vector_of(env, env->model->site_size, TARGET);
  const double *ball = hmp_vector_of(env, env->data->xpos, BALL);
  const double radius = *hmp_vector_of(env, env->model->geom_size, BALL_GEOM);
  return fabs(target[0] - ball[0]) < room[0] - radius &&
         fabs(target[2] - ball[2]) < room[2] - radius;
}

const hmp_domain hmp_ball_in_cup = {
    .suite = &hmp_dmc,
    .model = "ball_in_cup.xml",
    .sizes = {8, 2},
    .substeps = 10,
    .named = {[TARGET] = {mjOBJ_SITE, "target"},
              [BALL] = {mjOBJ_BODY, "ball"},
              [BALL_GEOM] = {mjOBJ_GEOM, "ball"},
              [BALL_X] = {mjOBJ_JOINT, "ball_x"},
              [BALL_Z] = {mjOBJ_JOINT, "ball_z"}},
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{.name = "ball_in_cup-catch"}, {}},
};
