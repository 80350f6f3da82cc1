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
    mj_step1(model, env->data);
    model->opt.disableflags &= ~mjDSBL_SENSOR;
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
    .domains = (const hmp_domain *const[]){&hmp_acrobot,
                                           &hmp_ball_in_cup,
                                           &hmp_cartpole,
                                           &hmp_cheetah,
                                           &hmp_dog,
                                           &hmp_dog_fetch,
                                           &hmp_finger,
                                           &hmp_fish,
                                           &hmp_hopper,
                                           &hmp_humanoid,
                                           &hmp_humanoid_cmu,
                                           &hmp_manipulator_ball,
                                           &hmp_manipulator_peg,
                                           &hmp_pendulum,
                                           &hmp_point_mass,
                                           &hmp_quadruped,
                                           &hmp_quadruped_escape,
                                           &hmp_quadruped_fetch,
                                           &hmp_reacher,
                                           &hmp_stacker,
                                           &hmp_swimmer,
                                           &hmp_walker,
                                           NULL},
};

void hmp_dmc_remove(mjSpec *spec, mjtObj type, const char *name) {
  mjs_delete(spec, mjs_findElement(spec, type, name));
}

void hmp_dmc_clear_arena(mjSpec *spec, double half_width) {
  static const char *const walls[] = {"wall_px", "wall_py", "wall_nx", "wall_ny"};
  for (int i = 0; i < HMP_LENGTH(walls); i++) hmp_dmc_remove(spec, mjOBJ_GEOM, walls[i]);
  hmp_dmc_remove(spec, mjOBJ_BODY, "ball");
  mjsGeom *floor = mjs_asGeom(mjs_findElement(spec, mjOBJ_GEOM, "floor"));
  floor->size[0] = floor->size[1] = half_width;
}

static void randomize_positive_quaternion(hmp_environment *env, double quaternion[4]) {
  for (int i = 0; i < 4; i++) quaternion[i] = hmp_uniform(env, 0, 1);
  mju_normalize4(quaternion);
}

void hmp_dmc_randomize_joints(hmp_environment *env) {
  const mjModel *model = env->model;
  for (int joint = 0; joint < model->njnt; joint++) {
    double *position = env->data->qpos + model->jnt_qposadr[joint];
    const double *range = model->jnt_range + 2L * joint;
    if (model->jnt_limited[joint])
      *position = hmp_uniform(env, range[0], range[1]);
    else if (model->jnt_type[joint] == mjJNT_HINGE)
      *position = hmp_uniform(env, -M_PI, M_PI);
    else if (model->jnt_type[joint] == mjJNT_FREE)
      randomize_positive_quaternion(env, position + HMP_FREE_ORIENTATION);
  }
}

void hmp_dmc_randomize_clear_pose(hmp_environment *env) {
  do hmp_dmc_randomize_joints(env);
  while (hmp_dmc_in_contact(env));
}

void hmp_dmc_randomize_orientation(hmp_environment *env) {
  double *quaternion = env->data->qpos + HMP_FREE_ORIENTATION;
  for (int i = 0; i < 4; i++) quaternion[i] = hmp_normal(env);
  mju_normalize4(quaternion);
}

void hmp_dmc_randomize_heading(hmp_environment *env) {
  mju_axisAngle2Quat(env->data->qpos + HMP_FREE_ORIENTATION, (double[]){0, 0, 1},
                     hmp_uniform(env, 0, 2 * M_PI));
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

static void observe_hinges(const mjModel *model, hmp_observation *observation, const double *values,
                           const int *addresses) {
  for (int joint = 0; joint < model->njnt; joint++)
    if (model->jnt_type[joint] == mjJNT_HINGE)
      hmp_observe_value(observation, values[addresses[joint]]);
}

void hmp_dmc_observe_hinge_angles(const hmp_environment *env, hmp_observation *observation) {
  observe_hinges(env->model, observation, env->data->qpos, env->model->jnt_qposadr);
}

void hmp_dmc_observe_hinge_speeds(const hmp_environment *env, hmp_observation *observation) {
  observe_hinges(env->model, observation, env->data->qvel, env->model->jnt_dofadr);
}

void hmp_dmc_observe_in_frame(hmp_observation *observation, const double frame[9],
                              const double vector[3]) {
  double local[3];
  mju_mulMatTVec3(local, frame, vector);
  for (int axis = 0; axis < 3; axis++) hmp_observe_value(observation, local[axis]);
}

void hmp_dmc_observe_offset(hmp_observation *observation, const double frame[9],
                            const double from[3], const double to[3]) {
  double offset[3];
  mju_sub3(offset, to, from);
  hmp_dmc_observe_in_frame(observation, frame, offset);
}
