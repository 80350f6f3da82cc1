// What Meta-World's recordings hold beyond the physics: the task's own state, and the points that
// its reset drew.
#include <string.h>

#include "actor/tasks/metaworld/sawyer.h"
#include "tests/verify/verify.h"

enum { FRAME_SIZE = sizeof(mw_frame) / sizeof(double), OBSERVATION_SIZE = 2 * FRAME_SIZE + 3 };

// Upstream's names for the parts of a scene that a reset sets. A task has some of them.
static const struct {
  const char *name;
  size_t offset, count;
} KEPT[] = {
    {"_target_pos", offsetof(mw_scene, goal), 3},
    {"obj_init_pos", offsetof(mw_scene, object_start), 3},
    {"hand_init_pos", offsetof(mw_scene, hand_start), 3},
    {"init_tcp", offsetof(mw_scene, tcp_start), 3},
    {"dial_push_position", offsetof(mw_scene, anchor), 3},
    {"_handle_init_pos", offsetof(mw_scene, anchor), 3},
    {"_lever_pos_init", offsetof(mw_scene, anchor), 3},
    {"peg_head_pos_init", offsetof(mw_scene, anchor), 3},
    {"stick_init_pos", offsetof(mw_scene, anchor), 3},
    {"window_handle_pos_init", offsetof(mw_scene, anchor), 3},
    {"_obj_to_target_init", offsetof(mw_scene, span), 1},
    {"_target_to_obj_init", offsetof(mw_scene, span), 1},
    {"max_dist", offsetof(mw_scene, span), 1},
    {"_prev_obs", offsetof(mw_scene, now), FRAME_SIZE},
};

bool is_metaworld(const hmp_environment *env) {
  return env->domain->suite == &hmp_metaworld;
}

bool starts_at_reset(const json_t *segment) {
  return number_at(segment, "elapsed_steps") == 0;
}

bool restore_metaworld(hmp_environment *env, const json_t *segment, hmp_error *error) {
  for (int i = 0; i < HMP_LENGTH(KEPT); i++) {
    const json_t *recorded = lookup(lookup(segment, "task_state"), KEPT[i].name);
    double values[FRAME_SIZE];
    if (!recorded) continue;
    if (!flatten(values, KEPT[i].count, recorded, KEPT[i].name, error)) return false;
    memcpy((char *)env->state + KEPT[i].offset, values, sizeof *values * KEPT[i].count);
  }
  // The frame before the start is recorded nowhere else.
  double observation[OBSERVATION_SIZE];
  if (!flatten(observation, OBSERVATION_SIZE, lookup(segment, "observation"), "observation", error))
    return false;
  mw_scene *scene = env->state;
  memcpy(&scene->before, observation + FRAME_SIZE, sizeof scene->before);
  // A reset's observation need not follow from its state.
  if (!starts_at_reset(segment)) hmp_mw_sense(env);
  return true;
}

// A task has one point or two.
static bool reset_at(hmp_environment *env, const json_t *points, hmp_error *error) {
  double values[6] = {};
  if (!flatten(values, json_array_size(points) == 3 ? 3 : 6, points, "the random vector", error))
    return false;
  mj_resetData(env->model, env->data);
  memset(env->state, 0, env->domain->state_size);
  hmp_mw_reset_at(env, (vec[]){vec_load(values), vec_load(values + 3)});
  return true;
}

bool repeat_metaworld_reset(hmp_environment *env, const json_t *segment, hmp_error *error) {
  const json_t *task_state = lookup(segment, "task_state");
  if (!reset_at(env, lookup(task_state, "_last_rand_vec"), error)) return false;
  for (int i = 0; i < HMP_LENGTH(KEPT); i++) {
    const json_t *recorded = lookup(task_state, KEPT[i].name);
    double values[FRAME_SIZE];
    memcpy(values, (char *)env->state + KEPT[i].offset, sizeof *values * KEPT[i].count);
    if (recorded && !expect(KEPT[i].name, values, KEPT[i].count, recorded, RECORDED, error))
      return false;
  }
  return true;
}

// A task that makes no use of upstream's second point does not draw it.
static bool verify_corner(const mw_task *task, vec first, vec second, const json_t *recorded,
                          hmp_error *error) {
  double points[6] = {};
  for (int i = 3; i < 6; i++) points[i] = json_number_value(json_array_get(recorded, i));
  vec_store(points, first);
  if (task->second.high.y != 0) vec_store(points + 3, second);
  return expect("a corner of the random vector's box", points,
                json_array_size(recorded) == 3 ? 3 : 6, recorded, RECORDED, error);
}

// hmp does not clip the goal, so the farthest resets must leave it within upstream's bounds.
static bool verify_goal_bounds(hmp_environment *env, const json_t *constants, const char *corner,
                               hmp_error *error) {
  double low[3];
  double high[3];
  if (!flatten(low, 3, lookup(constants, "goal_low"), "goal_low", error) ||
      !flatten(high, 3, lookup(constants, "goal_high"), "goal_high", error) ||
      !reset_at(env, lookup(constants, corner), error))
    return false;
  const vec goal = ((const mw_scene *)env->state)->goal;
  return distance(goal, clamped(goal, vec_load(low), vec_load(high))) <= RECORDED.absolute ||
         HMP_FAIL(error, "upstream would clip the goal of a reset at %s", corner);
}

static bool verify_target_limit(hmp_environment *env, const json_t *constants, const char *name,
                                double direction, hmp_error *error) {
  for (int i = 0; i < 3; i++) env->action[i] = direction;
  for (int i = 0; i < env->limits.episode_steps; i++) env->domain->suite->act(env);
  return expect(name, env->data->mocap_pos, 3, lookup(constants, name), RECORDED, error);
}

bool verify_metaworld_constants(hmp_environment *env, const json_t *constants, hmp_error *error) {
  const mw_task *task = env->task->details;
  return verify_corner(task, task->first.low, task->second.low, lookup(constants, "rand_vec_low"),
                       error) &&
         verify_corner(task, task->first.high, task->second.high,
                       lookup(constants, "rand_vec_high"), error) &&
         verify_goal_bounds(env, constants, "rand_vec_low", error) &&
         verify_goal_bounds(env, constants, "rand_vec_high", error) &&
         verify_target_limit(env, constants, "mocap_low", -1, error) &&
         verify_target_limit(env, constants, "mocap_high", 1, error);
}
