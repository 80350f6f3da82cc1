// A four-legged robot that moves at the goal's speed, climbs out of a bowl, or pushes a ball to the
// middle of its arena.
#include "actor/tasks/dmc/dmc.h"
#include "actor/tasks/dmc/terrain.h"

enum { TORSO, FLOOR, WORKSPACE, VELOCITY, IMU, TOE_LOADS };
enum { RANGES = TOE_LOADS + 1 };                               // to escape
enum { BALL = TOE_LOADS + 1, BALL_GEOM, BALL_JOINT, TARGET };  // to fetch

// The model file holds what all the tasks need.
static void remove_terrain(mjSpec *spec, const hmp_task *) {
  hmp_dmc_remove(spec, mjOBJ_GEOM, "terrain");
  hmp_dmc_remove(spec, mjOBJ_HFIELD, "terrain");
  for (mjsElement *sensor = mjs_firstElement(spec, mjOBJ_SENSOR); sensor;) {
    mjsElement *next = mjs_nextElement(spec, sensor);
    if (mjs_asSensor(sensor)->type == mjSENS_RANGEFINDER) mjs_delete(spec, sensor);
    sensor = next;
  }
}

static void remove_arena(mjSpec *spec, double half_width) {
  hmp_dmc_remove(spec, mjOBJ_SITE, "target");
  hmp_dmc_clear_arena(spec, half_width);
}

static double depth_in_floor(const hmp_environment *env) {
  double depth = 0;
  for (int i = 0; i < env->data->ncon; i++)
    if (env->data->contact[i].geom[0] == env->ids[FLOOR])
      depth = fmax(depth, -env->data->contact[i].dist);
  return depth;
}

// To the first whole centimetre where nothing touches. Collisions with the terrain are slow, so
// heights that are sure to be in the floor are skipped.
static void lift_clear(hmp_environment *env) {
  double *height = env->data->qpos + 2;
  *height = 0;
  while (hmp_dmc_in_contact(env)) {
    const double floor_cleared = *height + depth_in_floor(env);
    do *height += 0.01;
    while (*height < floor_cleared);
  }
}

static double upright(const hmp_environment *env) {
  return hmp_rotation(env, env->ids[TORSO], HMP_ZZ);
}

// 0 on its back, and 1 within `degrees` of upright.
static double upright_reward(const hmp_environment *env, double degrees) {
  return hmp_ramp(upright(env), -1, cos(degrees * M_PI / 180));
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_observe_group(out, "egocentric_state", NULL, 0);
  hmp_dmc_observe_hinge_angles(env, out);
  hmp_dmc_observe_hinge_speeds(env, out);
  for (int i = 0; i < env->model->na; i++) hmp_observe_value(out, env->data->act[i]);
  hmp_observe_group(out, "torso_velocity", hmp_sensor(env, VELOCITY), 3);
  hmp_observe_group(out, "torso_upright", &(double){upright(env)}, 1);
  hmp_observe_group(out, "imu", hmp_sensor(env, IMU), 6);
  hmp_observe_group(out, "force_torque", NULL, 0);
  for (int i = 0; i < 24; i++) hmp_observe_value(out, asinh(hmp_sensor(env, TOE_LOADS)[i]));
}

// Starts a group with a point as the torso sees it.
static void observe_point(const hmp_environment *env, hmp_observation *out, const char *name,
                          const double point[3]) {
  hmp_observe_group(out, name, NULL, 0);
  hmp_dmc_observe_offset(out, hmp_dmc_frame(env, env->data->xmat, TORSO),
                         hmp_vector_of(env, env->data->xpos, TORSO), point);
}

static void edit_move(mjSpec *spec, const hmp_task *task) {
  remove_terrain(spec, task);
  remove_arena(spec, 20 * task->goal);  // an episode's travel
}

static void drop(hmp_environment *env) {
  hmp_dmc_randomize_orientation(env);
  lift_clear(env);
}

static double move_reward(const hmp_environment *env) {
  const double goal = env->task->goal;
  const double shortfall = hmp_excess(*hmp_sensor(env, VELOCITY), goal, INFINITY);
  return upright_reward(env, 0) * hmp_linear_falloff(shortfall, goal, 0.5);
}

static void edit_escape(mjSpec *spec, const hmp_task *) {
  remove_arena(spec, 40);
}

static void reset_escape(hmp_environment *env) {
  hmp_terrain_randomize(env);
  drop(env);
}

static void observe_escape(const hmp_environment *env, hmp_observation *out) {
  observe(env, out);
  observe_point(env, out, "origin", (double[3]){});
  hmp_observe_group(out, "rangefinder", NULL, 0);
  for (int i = 0; i < 20; i++) {
    const double range = hmp_sensor(env, RANGES)[i];  // negative if the ray hits nothing
    hmp_observe_value(out, range < 0 ? 1 : tanh(range));
  }
}

static double escape_reward(const hmp_environment *env) {
  const double distance = mju_norm3(hmp_vector_of(env, env->data->site_xpos, WORKSPACE));
  return upright_reward(env, 20) * hmp_ramp(distance, 0, env->model->hfield_size[0]);
}

static double arena_half_width(const hmp_environment *env) {
  return *hmp_vector_of(env, env->model->geom_size, FLOOR);
}

static double *ball_velocity(const hmp_environment *env) {
  return env->data->qvel + env->model->jnt_dofadr[env->ids[BALL_JOINT]];
}

static void place_in_arena(hmp_environment *env, double position[2]) {
  for (int axis = 0; axis < 2; axis++)
    position[axis] = arena_half_width(env) * hmp_uniform(env, -0.9, 0.9);
}

static void reset_fetch(hmp_environment *env) {
  hmp_dmc_randomize_heading(env);
  place_in_arena(env, env->data->qpos);
  lift_clear(env);
  double *ball = env->data->qpos + env->model->jnt_qposadr[env->ids[BALL_JOINT]];
  place_in_arena(env, ball);
  ball[2] = 2;
  for (int axis = 0; axis < 2; axis++) ball_velocity(env)[axis] = 5 * hmp_normal(env);
}

static void observe_fetch(const hmp_environment *env, hmp_observation *out) {
  const mjData *data = env->data;
  const double *frame = hmp_dmc_frame(env, data->xmat, TORSO);
  observe(env, out);
  observe_point(env, out, "ball_state", hmp_vector_of(env, data->xpos, BALL));
  hmp_dmc_observe_offset(out, frame, data->qvel, ball_velocity(env));
  // The spin is along the ball's own axes, but upstream turns it as if they were the world's.
  hmp_dmc_observe_in_frame(out, frame, ball_velocity(env) + 3);
  observe_point(env, out, "target_position", hmp_vector_of(env, data->site_xpos, TARGET));
}

// 1 if the ball is, seen from above, within `slack` of a round site.
static double ball_nearness(const hmp_environment *env, int site, double slack) {
  const double *ball = hmp_vector_of(env, env->data->xpos, BALL);
  const double *centre = hmp_vector_of(env, env->data->site_xpos, site);
  const double radius = *hmp_vector_of(env, env->model->site_size, site) + slack;
  const double miss = hmp_excess(hypot(ball[0] - centre[0], ball[1] - centre[1]), 0, radius);
  return hmp_linear_falloff(miss, M_SQRT2 * arena_half_width(env), 0);
}

static double fetch_reward(const hmp_environment *env) {
  const double ball_radius = *hmp_vector_of(env, env->model->geom_size, BALL_GEOM);
  return upright_reward(env, 0) * ball_nearness(env, WORKSPACE, ball_radius) *
         (1 + ball_nearness(env, TARGET, 0)) / 2;
}

#define QUADRUPED .suite = &hmp_dmc, .model = "quadruped.xml", .substeps = 4

// The last two are each the first of consecutive sensors: accelerometer and gyro; four forces and
// torques.
#define QUADRUPED_PARTS                                                                \
  [TORSO] = {mjOBJ_BODY, "torso"}, [FLOOR] = {mjOBJ_GEOM, "floor"},                    \
  [WORKSPACE] = {mjOBJ_SITE, "workspace"}, [VELOCITY] = {mjOBJ_SENSOR, "velocimeter"}, \
  [IMU] = {mjOBJ_SENSOR, "imu_accel"}, [TOE_LOADS] = {mjOBJ_SENSOR, "force_toe_front_left"}

const hmp_domain hmp_quadruped = {
    QUADRUPED,
    .sizes = {78, 12},
    .named = {QUADRUPED_PARTS},
    .edit = edit_move,
    .reset = drop,
    .observe = observe,
    .reward = move_reward,
    .tasks = (const hmp_task[]){{"quadruped-walk", .goal = 0.5}, {"quadruped-run", .goal = 5}, {}},
};

const hmp_domain hmp_quadruped_escape = {
    QUADRUPED,
    .sizes = {101, 12},
    .named = {QUADRUPED_PARTS, [RANGES] = {mjOBJ_SENSOR, "rf_00"}},
    .edit = edit_escape,
    .open = hmp_terrain_open,
    .reset = reset_escape,
    .observe = observe_escape,
    .reward = escape_reward,
    .tasks = (const hmp_task[]){{.name = "quadruped-escape"}, {}},
};

const hmp_domain hmp_quadruped_fetch = {
    QUADRUPED,
    .sizes = {90, 12},
    .named = {QUADRUPED_PARTS, [BALL] = {mjOBJ_BODY, "ball"}, [BALL_GEOM] = {mjOBJ_GEOM, "ball"},
              [BALL_JOINT] = {mjOBJ_JOINT, "ball_root"}, [TARGET] = {mjOBJ_SITE, "target"}},
    .edit = remove_terrain,
    .reset = reset_fetch,
    .observe = observe_fetch,
    .reward = fetch_reward,
    .tasks = (const hmp_task[]){{.name = "quadruped-fetch"}, {}},
};
