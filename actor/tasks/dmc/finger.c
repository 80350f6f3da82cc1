// A finger that spins a body on a hinge, or turns its tip to a target. The goal is the speed, or
// the target's radius.
#include "actor/tasks/dmc/dmc.h"

enum { SPIN, TURN };
enum { HINGE, CAP, TARGET_SITE, TIP, TARGET, SPINNER, TOUCH_TOP, TOUCH_BOTTOM, ANGLES, VELOCITIES };

static void place_target(hmp_environment *env) {
  mj_kinematics(env->model, env->data);
  const double *hinge = hmp_vector_of(env, env->data->xanchor, HINGE);
  const double *cap = hmp_vector_of(env, env->model->geom_size, CAP);
  const double radius = cap[0] + cap[1] + cap[2];
  const double angle = hmp_uniform(env, -M_PI, M_PI);
  double *target = hmp_vector_of(env, env->model->site_pos, TARGET_SITE);
  target[0] = hinge[0] + radius * sin(angle);
  target[2] = hinge[2] + radius * cos(angle);
  *hmp_vector_of(env, env->model->site_size, TARGET_SITE) = env->task->goal;
}

static void reset(hmp_environment *env) {
  if (env->task->variant == TURN)
    place_target(env);
  else
    env->model->dof_damping[env->model->jnt_dofadr[env->ids[HINGE]]] = 0.03;
  hmp_dmc_randomize_clear_pose(env);
}

// In the plane, from the hinge.
static void observe_point(const hmp_environment *env, hmp_observation *out, int sensor) {
  for (int axis = 0; axis < 3; axis += 2)
    hmp_observe_value(out, hmp_sensor(env, sensor)[axis] - hmp_sensor(env, SPINNER)[axis]);
}

static double distance_to_target(const hmp_environment *env) {
  const double *tip = hmp_sensor(env, TIP);
  const double *target = hmp_sensor(env, TARGET);
  return hypot(target[0] - tip[0], target[2] - tip[2]) - env->task->goal;
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_observe_group(out, "position", hmp_sensor(env, ANGLES), 2);
  observe_point(env, out, TIP);
  hmp_observe_group(out, "velocity", hmp_sensor(env, VELOCITIES), 3);
  hmp_dmc_observe_touch(env, out, TOUCH_TOP);
  if (env->task->variant == SPIN) return;
  hmp_observe_group(out, "target_position", NULL, 0);
  observe_point(env, out, TARGET);
  hmp_observe_group(out, "dist_to_target", &(double){distance_to_target(env)}, 1);
}

static double reward(const hmp_environment *env) {
  if (env->task->variant == TURN) return distance_to_target(env) <= 0;
  return hmp_sensor(env, VELOCITIES)[2] <= -env->task->goal;
}

const hmp_domain hmp_finger = {
    .suite = &hmp_dmc,
    .model = "finger.xml",
    .sizes = {12, 2},
    .substeps = 2,
    .named = {[HINGE] = {mjOBJ_JOINT, "hinge"},
              [CAP] = {mjOBJ_GEOM, "cap1"},
              [TARGET_SITE] = {mjOBJ_SITE, "target"},
              [TIP] = {mjOBJ_SENSOR, "tip"},
              [TARGET] = {mjOBJ_SENSOR, "target"},
              [SPINNER] = {mjOBJ_SENSOR, "spinner"},
              [TOUCH_TOP] = {mjOBJ_SENSOR, "touchtop"},
              [TOUCH_BOTTOM] = {mjOBJ_SENSOR, "touchbottom"},
              // The first of consecutive sensors: proximal, distal and, for velocities, the hinge.
              [ANGLES] = {mjOBJ_SENSOR, "proximal"},
              [VELOCITIES] = {mjOBJ_SENSOR, "proximal_velocity"}},
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{"finger-spin", .variant = SPIN, .goal = 15, .sizes = {9, 2}},
                                {"finger-turn_easy", .variant = TURN, .goal = 0.07},
                                {"finger-turn_hard", .variant = TURN, .goal = 0.03},
                                {}},
};
