#include "actor/tasks/dmc/dmc.h"

// The half of a step that follows mj_step1. mj_step2 would fall back from Runge-Kutta to Euler.
static void finish_step(const mjModel *model, mjData *data) {
  if (model->opt.integrator != mjINT_RK4) {
    mj_step2(model, data);
    return;
  }
  mj_forwardSkip(model, data, mjSTAGE_VEL, 0);
  mj_checkAcc(model, data);
  mj_RungeKutta(model, data, 4);
}

// Steps are split in the middle, so that what a task reads belongs to the new state.
void hmp_dmc_run(hmp_environment *env, int count) {
  mjModel *model = env->model;
  for (int remaining = count; remaining > 0; remaining--) {
    // Only the last step's sensors are read.
    if (remaining > 1) model->opt.disableflags |= mjDSBL_SENSOR;
    finish_step(model, env->data);
    if (remaining == 2) model->opt.disableflags &= ~mjDSBL_SENSOR;
    mj_step1(model, env->data);
  }
}

static void advance(hmp_environment *env) {
  hmp_dmc_run(env, env->substeps);
}

// The controls are not set yet, so they must not show in the sensors.
static void refresh(hmp_environment *env) {
  env->model->opt.disableflags |= mjDSBL_ACTUATION;
  mj_forward(env->model, env->data);
  env->model->opt.disableflags &= ~mjDSBL_ACTUATION;
}

const hmp_suite hmp_dmc = {
    .folder = "dmc",
    .limits = {.episode_steps = 1000, .max_reward = 1},
    .advance = advance,
    .refresh = refresh,
    .domains =
        (const hmp_domain *const[]){&hmp_ball_in_cup, &hmp_cartpole, &hmp_cheetah, &hmp_finger,
                                    &hmp_hopper, &hmp_quadruped, &hmp_reacher, &hmp_walker, NULL},
};

void hmp_dmc_randomize_joints(hmp_environment *env) {
  const mjModel *model = env->model;
  for (int joint = 0; joint < model->njnt; joint++) {
    double *position = env->data->qpos + model->jnt_qposadr[joint];
    const double *range = model->jnt_range + 2L * joint;
    if (model->jnt_limited[joint])
      *position = hmp_uniform(env, range[0], range[1]);
    else if (model->jnt_type[joint] == mjJNT_HINGE)
      *position = hmp_uniform(env, -M_PI, M_PI);
  }
}

bool hmp_dmc_in_contact(hmp_environment *env) {
  mj_kinematics(env->model, env->data);
  mj_collision(env->model, env->data);
  return env->data->ncon > 0;
}

double hmp_dmc_small_control(const hmp_environment *env) {
  double sum = 0;
  for (int i = 0; i < env->model->nu; i++) sum += hmp_quadratic_falloff(env->data->ctrl[i], 1);
  return (4 + sum / (double)env->model->nu) / 5;
}

double hmp_dmc_speed_reward(double speed, double goal) {
  return hmp_linear_falloff(hmp_excess(speed, goal, INFINITY), goal / 2, 0.5);
}

void hmp_dmc_observe_velocity(const hmp_environment *env, hmp_observation *observation) {
  hmp_observe_group(observation, "velocity", env->data->qvel, (int)env->model->nv);
}

void hmp_dmc_observe_touch(const hmp_environment *env, hmp_observation *observation, int first) {
  const double touch[] = {log1p(*hmp_sensor(env, first)), log1p(*hmp_sensor(env, first + 1))};
  hmp_observe_group(observation, "touch", touch, 2);
}
