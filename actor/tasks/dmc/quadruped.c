// A four-legged robot that is dropped at any orientation. The goal is a speed.
#include "actor/tasks/dmc/dmc.h"

enum { TORSO, VELOCITY, IMU, TOE_LOADS };
enum { ROOT_POSITIONS = 7, ROOT_VELOCITIES = 6 };  // of the free joint; hinges follow

// The model file also holds what the escape and fetch tasks need.
static void edit(mjSpec *spec, const hmp_task *task) {
  static const char *const geoms[] = {"wall_px", "wall_py", "wall_nx", "wall_ny", "terrain"};
  for (int i = 0; i < HMP_LENGTH(geoms); i++)
    mjs_delete(spec, mjs_findElement(spec, mjOBJ_GEOM, geoms[i]));
  mjs_delete(spec, mjs_findElement(spec, mjOBJ_HFIELD, "terrain"));
  mjs_delete(spec, mjs_findElement(spec, mjOBJ_SITE, "target"));
  for (mjsElement *sensor = mjs_firstElement(spec, mjOBJ_SENSOR); sensor;) {
    mjsElement *next = mjs_nextElement(spec, sensor);
    if (mjs_asSensor(sensor)->type == mjSENS_RANGEFINDER) mjs_delete(spec, sensor);
    sensor = next;
  }
  mjs_delete(spec, mjs_findElement(spec, mjOBJ_BODY, "ball"));
  mjsGeom *floor = mjs_asGeom(mjs_findElement(spec, mjOBJ_GEOM, "floor"));
  floor->size[0] = floor->size[1] = 20 * task->goal;  // an episode's travel
}

static void reset(hmp_environment *env) {
  double *root = env->data->qpos;
  for (int i = 3; i < ROOT_POSITIONS; i++) root[i] = hmp_normal(env);
  mju_normalize4(root + 3);
  root[0] = root[1] = root[2] = 0;
  while (hmp_dmc_in_contact(env)) root[2] += 0.01;
}

static double upright(const hmp_environment *env) {
  return hmp_rotation(env, env->ids[TORSO], HMP_ZZ);
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  const mjModel *model = env->model;
  const mjData *data = env->data;
  hmp_observe_group(out, "egocentric_state", data->qpos + ROOT_POSITIONS,
                    (int)model->nq - ROOT_POSITIONS);
  for (int i = ROOT_VELOCITIES; i < model->nv; i++) hmp_observe_value(out, data->qvel[i]);
  for (int i = 0; i < model->na; i++) hmp_observe_value(out, data->act[i]);
  hmp_observe_group(out, "torso_velocity", hmp_sensor(env, VELOCITY), 3);
  hmp_observe_group(out, "torso_upright", &(double){upright(env)}, 1);
  hmp_observe_group(out, "imu", hmp_sensor(env, IMU), 6);
  hmp_observe_group(out, "force_torque", NULL, 0);
  for (int i = 0; i < 24; i++) hmp_observe_value(out, asinh(hmp_sensor(env, TOE_LOADS)[i]));
}

static double reward(const hmp_environment *env) {
  const double goal = env->task->goal;
  const double shortfall = hmp_excess(*hmp_sensor(env, VELOCITY), goal, INFINITY);
  return hmp_linear_falloff(hmp_excess(upright(env), 1, INFINITY), 2, 0) *
         hmp_linear_falloff(shortfall, goal, 0.5);
}

const hmp_domain hmp_quadruped = {
    .suite = &hmp_dmc,
    .model = "quadruped.xml",
    .sizes = {78, 12},
    .substeps = 4,
    .named = {[TORSO] = {mjOBJ_BODY, "torso"},
              [VELOCITY] = {mjOBJ_SENSOR, "velocimeter"},
              // The first of consecutive sensors: accelerometer and gyro; four forces and torques.
              [IMU] = {mjOBJ_SENSOR, "imu_accel"},
              [TOE_LOADS] = {mjOBJ_SENSOR, "force_toe_front_left"}},
    .edit = edit,
    .reset = reset,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{"quadruped-walk", .goal = 0.5}, {"quadruped-run", .goal = 5}, {}},
};
