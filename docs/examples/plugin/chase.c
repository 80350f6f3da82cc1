// The plugin of chase.yaml: a target that circles at a random speed, and gusts of wind.
#include <hmp_plugin.h>
#include <math.h>

enum { START_ANGLE, SPEED, RADIUS };  // in the environment's state

static void move_target(const hmp_plugin_environment *env) {
  const double angle = env->state[START_ANGLE] + env->state[SPEED] * env->data->time;
  env->data->mocap_pos[0] = env->state[RADIUS] * cos(angle);
  env->data->mocap_pos[1] = env->state[RADIUS] * sin(angle);
}

static void reset(const hmp_plugin_environment *env) {
  env->state[START_ANGLE] = env->uniform(env, 0, 1.5);
  env->state[SPEED] = env->uniform(env, -1.5, 1.5);
  env->state[RADIUS] = env->uniform(env, 0.2, 0.35);
  move_target(env);
}

static void before_step(const hmp_plugin_environment *env) {
  move_target(env);
  double *force = env->data->xfrc_applied + 6L * mj_name2id(env->model, mjOBJ_BODY, "lower");
  if (env->uniform(env, 0, 1) < 0.05) force[0] = env->uniform(env, -0.2, 0.2);
}

static void read_speed(const hmp_plugin_environment *env, double *values) {
  values[0] = env->state[SPEED];
}

static const hmp_plugin_signal SIGNALS[] = {{"orbit_speed", 1, read_speed}, {0}};

const hmp_plugin_table hmp_plugin = {
    .version = HMP_PLUGIN_VERSION,
    .mujoco_version = mjVERSION_HEADER,
    .signals = SIGNALS,
    .reset = reset,
    .before_step = before_step,
};
