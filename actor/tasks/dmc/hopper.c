// A planar one-legged hopper. The goal is a speed, or 0 to stand.
#include "actor/tasks/dmc/dmc.h"

enum { TORSO, FOOT, VELOCITY, TOUCH_TOE, TOUCH_HEEL };

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_observe_group(out, "position", env->data->qpos + 1, (int)env->model->nq - 1);
  hmp_dmc_observe_velocity(env, out);
  hmp_dmc_observe_touch(env, out, TOUCH_TOE);
}

static double reward(const hmp_environment *env) {
  const double height = hmp_vector_of(env, env->data->xipos, TORSO)[2] -
                        hmp_vector_of(env, env->data->xipos, FOOT)[2];
  const double standing = hmp_within(height, 0.6, 2);
  if (env->task->goal == 0) return standing * hmp_dmc_small_control(env);
  return standing * hmp_dmc_speed_reward(*hmp_sensor(env, VELOCITY), env->task->goal);
}

const hmp_domain hmp_hopper = {
    .suite = &hmp_dmc,
    .model = "hopper.xml",
    .sizes = {15, 4},
    .substeps = 4,
    .named = {[TORSO] = {mjOBJ_BODY, "torso"},
              [FOOT] = {mjOBJ_BODY, "foot"},
              [VELOCITY] = {mjOBJ_SENSOR, "torso_subtreelinvel"},
              [TOUCH_TOE] = {mjOBJ_SENSOR, "touch_toe"},
              [TOUCH_HEEL] = {mjOBJ_SENSOR, "touch_heel"}},
    .reset = hmp_dmc_randomize_joints,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{"hopper-stand", .goal = 0}, {"hopper-hop", .goal = 2}, {}},
};
