// A dog that stands, moves at the goal's speed, or fetches a ball to the middle of its arena.
#include "actor/tasks/dmc/dmc.h"

enum { SKULL, TORSO, PELVIS, VELOCITY, INERTIAL, TOUCH, FOOT_FORCES };
enum {
  HEAD = FOOT_FORCES + 1,
  UPPER_BITE,
  LOWER_BITE,
  BALL,
  BALL_JOINT,
  TARGET,
  FLOOR
};  // to fetch
enum { FEET = 4 };

// The model's default pose, which says what standing is.
typedef struct {
  double torso_height, pelvis_height;
} stance;

static void edit(mjSpec *spec, const hmp_task *task) {
  hmp_dmc_remove(spec, mjOBJ_CAMERA, "ball");
  hmp_dmc_remove(spec, mjOBJ_CAMERA, "head");
  hmp_dmc_remove(spec, mjOBJ_GEOM, "target");
  hmp_dmc_clear_arena(spec, 15 * fmax(task->goal, 1));  // an episode's travel
}

static double height(const hmp_environment *env, int body) {
  return hmp_vector_of(env, env->data->xpos, body)[2];
}

static double gravity(const hmp_environment *env) {
  return -env->model->opt.gravity[2];
}

static bool measure_stance(hmp_environment *env, hmp_error *) {
  mj_kinematics(env->model, env->data);
  stance *standing = env->fixtures = HMP_NEW(stance, 1);
  *standing = (stance){height(env, TORSO), height(env, PELVIS)};
  return true;
}

static void reset(hmp_environment *env) {
  static const int shoved[] = {0, 1, 5};  // along the ground, and about the vertical
  hmp_dmc_randomize_heading(env);
  for (int i = 0; i < HMP_LENGTH(shoved); i++) env->data->qvel[shoved[i]] = 2 * hmp_normal(env);
  for (int i = 0; i < env->action_size; i++)
    env->data->act[i] = hmp_uniform(env, env->ranges[i][0], env->ranges[i][1]);
}

// Of the centre of mass, along the torso's axes.
static void find_velocity(const hmp_environment *env, double velocity[3]) {
  mju_mulMatTVec3(velocity, hmp_dmc_frame(env, env->data->xmat, TORSO), hmp_sensor(env, VELOCITY));
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_observe_group(out, "joint_angles", NULL, 0);
  hmp_dmc_observe_hinge_angles(env, out);
  hmp_observe_group(out, "joint_velocites", NULL, 0);  // as upstream spells it
  hmp_dmc_observe_hinge_speeds(env, out);
  hmp_observe_group(out, "torso_pelvis_height", (double[]){height(env, TORSO), height(env, PELVIS)},
                    2);
  hmp_observe_group(out, "z_projection", NULL, 0);
  for (int body = SKULL; body <= PELVIS; body++)
    hmp_dmc_observe_in_frame(out, hmp_dmc_frame(env, env->data->xmat, body), (double[]){0, 0, 1});
  double velocity[3];
  find_velocity(env, velocity);
  hmp_observe_group(out, "torso_com_velocity", velocity, 3);
  hmp_observe_group(out, "inertial_sensors", hmp_sensor(env, INERTIAL), 9);
  hmp_observe_group(out, "foot_forces", hmp_sensor(env, FOOT_FORCES), 3 * FEET);
  hmp_observe_group(out, "touch_sensors", hmp_sensor(env, TOUCH), FEET);
  hmp_observe_group(out, "actuator_state", env->data->act, (int)env->model->na);
}

static double height_reward(double actual, double standing) {
  const double enough = 0.9 * standing;
  return hmp_gaussian_falloff(hmp_excess(actual, enough, INFINITY), enough);
}

static double stand_reward(const hmp_environment *env) {
  const stance *standing = env->fixtures;
  double product = height_reward(height(env, TORSO), standing->torso_height) *
                   height_reward(height(env, PELVIS), standing->pelvis_height);
  for (int body = SKULL; body <= PELVIS; body++)
    product *= hmp_ramp(hmp_rotation(env, env->ids[body], HMP_ZZ), -1, cos(M_PI / 6));
  const double weight = gravity(env) * env->model->body_subtreemass[env->ids[TORSO]];
  const double on_feet = mju_sum(hmp_sensor(env, TOUCH), FEET);
  return product * hmp_linear_falloff(hmp_excess(on_feet, weight, INFINITY), weight, 0.9);
}

static double move_reward(const hmp_environment *env) {
  const double goal = env->task->goal;
  if (goal == 0) return stand_reward(env);
  double velocity[3];
  find_velocity(env, velocity);
  const double pace = hmp_linear_falloff(hmp_excess(velocity[0], goal, 2 * goal), goal, 0);
  return stand_reward(env) * (4 * pace + 1) / 5;
}

static double geom_size(const hmp_environment *env, int geom) {
  return *hmp_vector_of(env, env->model->geom_size, geom);
}

// The ball is thrown from near the walls, roughly at the middle.
static void reset_fetch(hmp_environment *env) {
  reset(env);
  double *position = env->data->qpos + env->model->jnt_qposadr[env->ids[BALL_JOINT]];
  double *velocity = env->data->qvel + env->model->jnt_dofadr[env->ids[BALL_JOINT]];
  const double bearing = hmp_uniform(env, 0, 2 * M_PI);
  const double outward[] = {sin(bearing), cos(bearing)};
  const double speed = hmp_uniform(env, 0, 5);
  for (int axis = 0; axis < 2; axis++) {
    position[axis] = 0.75 * geom_size(env, FLOOR) * outward[axis];
    velocity[axis] = speed * (0.05 * hmp_normal(env) - outward[axis]);
  }
  position[2] = 0.05;
  const double peak = hmp_uniform(env, 0, 3);
  velocity[2] = sqrt(2 * gravity(env) * peak);
}

static void observe_fetch(const hmp_environment *env, hmp_observation *out) {
  const mjData *data = env->data;
  const double *frame = hmp_dmc_frame(env, data->site_xmat, HEAD);
  const double *head = hmp_vector_of(env, data->site_xpos, HEAD);
  double head_velocity[6];  // angular, then linear
  double ball_velocity[6];
  mj_objectVelocity(env->model, data, mjOBJ_SITE, env->ids[HEAD], head_velocity, false);
  mj_objectVelocity(env->model, data, mjOBJ_GEOM, env->ids[BALL], ball_velocity, false);
  observe(env, out);
  hmp_observe_group(out, "ball_state", NULL, 0);
  hmp_dmc_observe_offset(out, frame, head, hmp_vector_of(env, data->geom_xpos, BALL));
  hmp_dmc_observe_offset(out, frame, head_velocity + 3, ball_velocity + 3);
  hmp_observe_group(out, "target_position", NULL, 0);
  hmp_dmc_observe_offset(out, frame, head, hmp_vector_of(env, data->geom_xpos, TARGET));
}

static double bite_reward(const hmp_environment *env) {
  const double *ball = hmp_vector_of(env, env->data->geom_xpos, BALL);
  double distance = 0;
  for (int jaw = UPPER_BITE; jaw <= LOWER_BITE; jaw++)
    distance += mju_dist3(ball, hmp_vector_of(env, env->data->site_xpos, jaw)) / 2;
  const double reach = *hmp_vector_of(env, env->model->site_size, UPPER_BITE);
  return (6 * hmp_reciprocal_falloff(hmp_excess(distance, 0, reach), 2) + 1) / 7;
}

static double fetch_reward(const hmp_environment *env) {
  const double radius = geom_size(env, TARGET);
  const double distance = hmp_dmc_distance(env, env->data->geom_xpos, BALL, TARGET);
  const double brought =
      hmp_reciprocal_falloff(hmp_excess(distance, 0, radius), geom_size(env, FLOOR));
  const bool may_let_go = distance < 2 * radius;
  return stand_reward(env) * (may_let_go ? 1 : bite_reward(env)) * (brought + 1) / 2;
}

// The last three are each the first of consecutive sensors: accelerometer, velocimeter and gyro;
// the feet's touch; the feet's forces.
#define DOG_PARTS                                                                   \
  [SKULL] = {mjOBJ_BODY, "skull"}, [TORSO] = {mjOBJ_BODY, "torso"},                 \
  [PELVIS] = {mjOBJ_BODY, "pelvis"}, [VELOCITY] = {mjOBJ_SENSOR, "torso_linvel"},   \
  [INERTIAL] = {mjOBJ_SENSOR, "accelerometer"}, [TOUCH] = {mjOBJ_SENSOR, "palm_L"}, \
  [FOOT_FORCES] = {mjOBJ_SENSOR, "foot_L"}

const hmp_domain hmp_dog = {
    .suite = &hmp_dmc,
    .model = "dog.xml",
    .sizes = {223, 38},
    .substeps = 3,
    .named = {DOG_PARTS},
    .edit = edit,
    .open = measure_stance,
    .reset = reset,
    .observe = observe,
    .reward = move_reward,
    .tasks = (const hmp_task[]){{"dog-stand", .goal = 0},
                                {"dog-walk", .goal = 1},
                                {"dog-trot", .goal = 3},
                                {"dog-run", .goal = 9},
                                {}},
};

const hmp_domain hmp_dog_fetch = {
    .suite = &hmp_dmc,
    .model = "dog.xml",
    .sizes = {232, 38},
    .substeps = 3,
    .named = {DOG_PARTS, [HEAD] = {mjOBJ_SITE, "head"}, [UPPER_BITE] = {mjOBJ_SITE, "upper_bite"},
              [LOWER_BITE] = {mjOBJ_SITE, "lower_bite"}, [BALL] = {mjOBJ_GEOM, "ball"},
              [BALL_JOINT] = {mjOBJ_JOINT, "ball_root"}, [TARGET] = {mjOBJ_GEOM, "target"},
              [FLOOR] = {mjOBJ_GEOM, "floor"}},
    .open = measure_stance,
    .reset = reset_fetch,
    .observe = observe_fetch,
    .reward = fetch_reward,
    .tasks = (const hmp_task[]){{.name = "dog-fetch"}, {}},
};
