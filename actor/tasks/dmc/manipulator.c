// An arm that brings a ball or a peg to a target, which may lie inside a receptacle.
#include <string.h>

#include "actor/tasks/dmc/arm.h"

enum { PROP = HMP_ARM_PART_COUNT, TARGET, PROP_CENTRE, TARGET_CENTRE };
enum { PINCH = TARGET_CENTRE + 1, PEG_PINCH, PEG_GRASP, PEG_TIP, TARGET_TIP };  // only with a peg
enum { RECEPTACLE = TARGET_TIP + 1 };  // only if the task's `details` name one

// The model file has the props of all four tasks.
static void remove_unused(mjSpec *spec, const hmp_task *task, const char *prop,
                          const char *target) {
  static const char *const receptacles[] = {"cup", "slot"};
  hmp_dmc_remove(spec, mjOBJ_BODY, prop);
  hmp_dmc_remove(spec, mjOBJ_BODY, target);
  for (int i = 0; i < HMP_LENGTH(receptacles); i++)
    if (!task->details || strcmp(task->details, receptacles[i]) != 0)
      hmp_dmc_remove(spec, mjOBJ_BODY, receptacles[i]);
}

static void remove_peg(mjSpec *spec, const hmp_task *task) {
  remove_unused(spec, task, "peg", "target_peg");
}

static void remove_ball(mjSpec *spec, const hmp_task *task) {
  remove_unused(spec, task, "ball", "target_ball");
}

static bool find_receptacle(hmp_environment *env, hmp_error *error) {
  const char *name = env->task->details;
  if (!name) return true;
  env->ids[RECEPTACLE] = mj_name2id(env->model, mjOBJ_BODY, name);
  return env->ids[RECEPTACLE] >= 0 ||
         HMP_FAIL(error, "the model of %s lacks '%s'", env->task->name, name);
}

static void fix_body(hmp_environment *env, int named, const double pose[HMP_PROP_JOINTS]) {
  double *position = hmp_vector_of(env, env->model->body_pos, named);
  position[0] = pose[HMP_PROP_X];
  position[2] = pose[HMP_PROP_Z];
  mju_axisAngle2Quat(env->model->body_quat + 4L * env->ids[named], (double[]){0, 1, 0},
                     pose[HMP_PROP_ANGLE]);
}

static void place_target(hmp_environment *env, double pose[HMP_PROP_JOINTS]) {
  const bool inserts = env->task->details != NULL;
  pose[HMP_PROP_X] = hmp_uniform(env, -0.4, 0.4);
  pose[HMP_PROP_Z] = hmp_uniform(env, 0.1, 0.4);
  pose[HMP_PROP_ANGLE] = (inserts ? M_PI / 3 : M_PI) * hmp_uniform(env, -1, 1);
  fix_body(env, TARGET, pose);
  if (inserts) fix_body(env, RECEPTACLE, pose);
}

static void place_in_hand(hmp_environment *env, double pose[HMP_PROP_JOINTS]) {
  mj_kinematics(env->model, env->data);
  const double *grasp = hmp_vector_of(env, env->data->site_xpos, HMP_ARM_GRASP);
  const double *frame = hmp_dmc_frame(env, env->data->site_xmat, HMP_ARM_GRASP);
  pose[HMP_PROP_X] = grasp[0];
  pose[HMP_PROP_Z] = grasp[2];
  pose[HMP_PROP_ANGLE] = M_PI - atan2(frame[6], frame[0]);  // of the site's x axis
}

// As upstream, the speed outlasts a rejected throw, even if the prop then starts somewhere else.
static void throw_prop(hmp_environment *env, double pose[HMP_PROP_JOINTS]) {
  pose[HMP_PROP_X] = hmp_uniform(env, -0.5, 0.5);
  pose[HMP_PROP_Z] = hmp_uniform(env, 0, 0.7);
  pose[HMP_PROP_ANGLE] = hmp_uniform(env, 0, 2 * M_PI);
  env->data->qvel[HMP_ARM_JOINTS + HMP_PROP_X] = hmp_uniform(env, -5, 5);
}

// A tenth of the attempts start in the hand and a tenth at the target, so that rewards are found.
static void reset(hmp_environment *env) {
  double *prop = env->data->qpos + HMP_ARM_JOINTS;
  do {
    hmp_arm_randomize(env);
    double target[HMP_PROP_JOINTS];
    place_target(env, target);
    const double chance = hmp_uniform(env, 0, 1);
    if (chance < 0.1)
      place_in_hand(env, prop);
    else if (chance < 0.2)
      mju_copy(prop, target, HMP_PROP_JOINTS);
    else
      throw_prop(env, prop);
  } while (hmp_dmc_in_contact(env));
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  hmp_arm_observe(env, out);
  hmp_observe_group(out, "object_pos", NULL, 0);
  hmp_arm_observe_pose(env, out, env->ids[PROP]);
  hmp_observe_group(out, "object_vel", env->data->qvel + HMP_ARM_JOINTS, HMP_PROP_JOINTS);
  hmp_observe_group(out, "target_pos", NULL, 0);
  hmp_arm_observe_pose(env, out, env->ids[TARGET]);
}

static double closeness(const hmp_environment *env, int site, int other) {
  const double distance = hmp_dmc_distance(env, env->data->site_xpos, site, other);
  return hmp_gaussian_falloff(hmp_excess(distance, 0, 0.01), 0.02);
}

static double centre_reward(const hmp_environment *env) {
  return closeness(env, PROP_CENTRE, TARGET_CENTRE);
}

static double peg_reward(const hmp_environment *env) {
  const double held =
      (closeness(env, PEG_GRASP, HMP_ARM_GRASP) + closeness(env, PEG_PINCH, PINCH)) / 2;
  const double brought = (centre_reward(env) + closeness(env, PEG_TIP, TARGET_TIP)) / 2;
  return fmax(brought, held / 3);
}

#define MANIPULATOR                                                                \
  .suite = &hmp_dmc, .model = "manipulator.xml", .sizes = {44, 5}, .substeps = 10, \
  .open = find_receptacle, .reset = reset, .observe = observe

const hmp_domain hmp_manipulator_ball = {
    MANIPULATOR,
    .named = {HMP_ARM_PARTS, [PROP] = {mjOBJ_BODY, "ball"}, [TARGET] = {mjOBJ_BODY, "target_ball"},
              [PROP_CENTRE] = {mjOBJ_SITE, "ball"}, [TARGET_CENTRE] = {mjOBJ_SITE, "target_ball"}},
    .edit = remove_peg,
    .reward = centre_reward,
    .tasks =
        (const hmp_task[]){
            {.name = "manipulator-bring_ball"}, {"manipulator-insert_ball", .details = "cup"}, {}},
};

const hmp_domain hmp_manipulator_peg = {
    MANIPULATOR,
    .named = {HMP_ARM_PARTS, [PROP] = {mjOBJ_BODY, "peg"}, [TARGET] = {mjOBJ_BODY, "target_peg"},
              [PROP_CENTRE] = {mjOBJ_SITE, "peg"}, [TARGET_CENTRE] = {mjOBJ_SITE, "target_peg"},
              [PINCH] = {mjOBJ_SITE, "pinch"}, [PEG_PINCH] = {mjOBJ_SITE, "peg_pinch"},
              [PEG_GRASP] = {mjOBJ_SITE, "peg_grasp"}, [PEG_TIP] = {mjOBJ_SITE, "peg_tip"},
              [TARGET_TIP] = {mjOBJ_SITE, "target_peg_tip"}},
    .edit = remove_ball,
    .reward = peg_reward,
    .tasks =
        (const hmp_task[]){
            {.name = "manipulator-bring_peg"}, {"manipulator-insert_peg", .details = "slot"}, {}},
};
