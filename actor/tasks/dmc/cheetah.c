// A planar cheetah. The goal is a speed.
#include "actor/tasks/dmc/dmc.h"

enum { VELOCITY };

static void reset(hmp_environment *env) {
  const mjModel *model = env->model;
  for (ptrdiff_t joint = 0; joint < model->njnt; joint++)
    if (model->jnt_limited[joint])
      env->data->qpos[joint] =
          hmp_uniform(env, model->jnt_range[2 * joint], model->jnt_range[2 * joint + 1]);
  mj_step1(model, env->data);
  hmp_dmc_run(env, 200);  // to settle
  env->data->time = 0;
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_observe_group(out, "position", env->data->qpos + 1, (int)env->model->nq - 1);
  hmp_dmc_observe_velocity(env, out);
}

static double reward(const hmp_environment *env) {
  return hmp_dmc_speed_reward(*hmp_sensor(env, VELOCITY), env->task->goal);
}

const hmp_domain hmp_cheetah = {
    .suite = &hmp_dmc,
    .model = "cheetah.xml",
    .sizes = {17, 6},
    .substeps = 1,
    .named = {[VELOCITY] = {mjOBJ_SENSOR, "torso_subtreelinvel"}},
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{"cheetah-run", .goal = 10}, {}},
};
