// Two humanoids that are dropped in any pose: a simple one, and one with the skeleton of CMU's
// motion capture. The goal is a speed in any direction, or 0 to stand.
#include "actor/tasks/dmc/dmc.h"

enum { PURE_STATE = 1, Y_IS_UP = 2 };  // the second is about the torso's own axes
enum { TORSO, HEAD, VELOCITY, LEFT_HAND, LEFT_FOOT, RIGHT_HAND, RIGHT_FOOT };

static double head_height(const hmp_environment *env) {
  return hmp_vector_of(env, env->data->xpos, HEAD)[2];
}

// The world's vertical, along the torso's axes.
static const double *vertical(const hmp_environment *env) {
  return hmp_dmc_frame(env, env->data->xmat, TORSO) + 6;
}

static void observe_features(const hmp_environment *env, hmp_observation *out) {
  const mjData *data = env->data;
  hmp_observe_group(out, "joint_angles", NULL, 0);
  hmp_dmc_observe_hinge_angles(env, out);
  hmp_observe_group(out, "head_height", &(double){head_height(env)}, 1);
  hmp_observe_group(out, "extremities", NULL, 0);
  for (int limb = LEFT_HAND; limb <= RIGHT_FOOT; limb++)
    hmp_dmc_observe_offset(out, hmp_dmc_frame(env, data->xmat, TORSO),
                           hmp_vector_of(env, data->xpos, TORSO),
                           hmp_vector_of(env, data->xpos, limb));
  hmp_observe_group(out, "torso_vertical", vertical(env), 3);
  hmp_observe_group(out, "com_velocity", hmp_sensor(env, VELOCITY), 3);
}

static void observe(const hmp_environment *env, hmp_observation *out) {
  if (env->task->variant & PURE_STATE)
    hmp_observe_group(out, "position", env->data->qpos, (int)env->model->nq);
  else
    observe_features(env, out);
  hmp_dmc_observe_velocity(env, out);
}

static double pace_reward(const double velocity[2], double goal) {
  if (goal == 0)
    return (hmp_gaussian_falloff(velocity[0], 2) + hmp_gaussian_falloff(velocity[1], 2)) / 2;
  return (5 * hmp_ramp(hypot(velocity[0], velocity[1]), 0, goal) + 1) / 6;
}

static double reward(const hmp_environment *env) {
  const double tall = hmp_gaussian_falloff(hmp_excess(head_height(env), 1.4, INFINITY), 0.35);
  const double upright = hmp_ramp(vertical(env)[env->task->variant & Y_IS_UP ? 1 : 2], -1, 0.9);
  return tall * upright * hmp_dmc_small_control(env) *
         pace_reward(hmp_sensor(env, VELOCITY), env->task->goal);
}

const hmp_domain hmp_humanoid = {
    .suite = &hmp_dmc,
    .model = "humanoid.xml",
    .sizes = {67, 21},
    .substeps = 5,
    .named = {[TORSO] = {mjOBJ_BODY, "torso"},
              [HEAD] = {mjOBJ_BODY, "head"},
              [VELOCITY] = {mjOBJ_SENSOR, "torso_subtreelinvel"},
              [LEFT_HAND] = {mjOBJ_BODY, "left_hand"},
              [LEFT_FOOT] = {mjOBJ_BODY, "left_foot"},
              [RIGHT_HAND] = {mjOBJ_BODY, "right_hand"},
              [RIGHT_FOOT] = {mjOBJ_BODY, "right_foot"}},
    .reset = hmp_dmc_randomize_clear_pose,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{"humanoid-stand", .goal = 0},
                                {"humanoid-walk", .goal = 1},
                                {"humanoid-run", .goal = 10},
                                {"humanoid-run_pure_state", .variant = PURE_STATE, .goal = 10,
                                 .sizes = {55, 21}},
                                {}},
};

const hmp_domain hmp_humanoid_cmu = {
    .suite = &hmp_dmc,
    .model = "humanoid_CMU.xml",
    .sizes = {137, 56},
    .substeps = 10,
    .named = {[TORSO] = {mjOBJ_BODY, "thorax"},
              [HEAD] = {mjOBJ_BODY, "head"},
              [VELOCITY] = {mjOBJ_SENSOR, "thorax_subtreelinvel"},
              [LEFT_HAND] = {mjOBJ_BODY, "lhand"},
              [LEFT_FOOT] = {mjOBJ_BODY, "lfoot"},
              [RIGHT_HAND] = {mjOBJ_BODY, "rhand"},
              [RIGHT_FOOT] = {mjOBJ_BODY, "rfoot"}},
    .reset = hmp_dmc_randomize_clear_pose,
    .observe = observe,
    .reward = reward,
    .tasks = (const hmp_task[]){{"humanoid_CMU-stand", .variant = Y_IS_UP, .goal = 0},
                                {"humanoid_CMU-walk", .variant = Y_IS_UP, .goal = 1},
                                {"humanoid_CMU-run", .variant = Y_IS_UP, .goal = 10},
                                {}},
};
