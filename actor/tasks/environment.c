#include "actor/tasks/environment.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "actor/tasks/definition.h"
#include "common/file.h"

void hmp_observe_value(hmp_observation *observation, double value) {
  assert(observation->size < HMP_MAX_OBSERVATION);
  observation->values[observation->size++] = value;
}

void hmp_observe_group(hmp_observation *observation, const char *name, const double *values,
                       int count) {
  assert(observation->group_count < HMP_MAX_GROUPS);
  observation->groups[observation->group_count].name = name;
  observation->groups[observation->group_count++].start = observation->size;
  for (int i = 0; i < count; i++) hmp_observe_value(observation, values[i]);
}

static bool look_up_parts(hmp_environment *env, hmp_error *error) {
  const hmp_domain *domain = env->domain;
  for (int i = 0; i < HMP_MAX_NAMED && domain->named[i].name; i++) {
    env->ids[i] = mj_name2id(env->model, (int)domain->named[i].type, domain->named[i].name);
    if (env->ids[i] < 0)
      return HMP_FAIL(error, "the model of %s lacks '%s'", env->task->name, domain->named[i].name);
  }
  return true;
}

hmp_environment *hmp_environment_of(const hmp_domain *domain, const hmp_task *task, mjModel *model,
                                    hmp_error *error) {
  // No task reads the energy, and finding islands costs more than it saves on a single robot.
  // With more things that move, islands change where the solver stops, and so the results.
  model->opt.enableflags &= ~mjENBL_ENERGY;
  if (model->ntree == 1) model->opt.disableflags |= mjDSBL_ISLAND;
  hmp_environment *env = HMP_NEW(hmp_environment, 1);
  *env = (hmp_environment){.domain = domain,
                           .task = task,
                           .model = model,
                           .data = mj_makeData(model),
                           .substeps = domain->substeps,
                           .limits = domain->suite->limits,
                           .action_size = (int)HMP_MIN(model->nu, HMP_MAX_ACTIONS),
                           .state = hmp_allocate(1, domain->state_size + 1)};
  if (domain->episode_steps) env->limits.episode_steps = domain->episode_steps;
  memcpy(env->ranges, model->actuator_ctrlrange, sizeof *env->ranges * env->action_size);
  if (look_up_parts(env, error) && (!domain->open || domain->open(env, error))) return env;
  hmp_environment_free(env);
  return NULL;
}

static mjModel *load_model(const Hmp__TaskBundle *bundle, hmp_error *error) {
  if (bundle->mujoco_version != (uint32_t)mj_version()) {
    hmp_error_set(error, "%s was compiled by MuJoCo %u, and this hmp has MuJoCo %d", bundle->name,
                  bundle->mujoco_version, mj_version());
    return NULL;
  }
  mjModel *model = mj_loadModelBuffer(bundle->model.data, (int)bundle->model.len);
  if (!model) hmp_error_set(error, "the model of %s is damaged", bundle->name);
  return model;
}

hmp_environment *hmp_environment_new(const Hmp__TaskBundle *bundle, hmp_random random,
                                     hmp_error *error) {
  const hmp_domain *domain = NULL;
  const hmp_task *task = NULL;
  if (!hmp_task_look_up(&domain, &task, bundle->name, error)) return NULL;
  mjModel *model = load_model(bundle, error);
  hmp_environment *env = model ? hmp_environment_of(domain, task, model, error) : NULL;
  if (!env) return NULL;
  env->random = random;

  hmp_observation observation = {.values = (double[HMP_MAX_OBSERVATION]){}};
  domain->observe(env, &observation);
  if (bundle->observation_size == (uint32_t)observation.size &&
      bundle->action_size == (uint32_t)env->action_size)
    return env;
  hmp_error_set(error, "the sizes stored for %s are not those of its model", bundle->name);
  hmp_environment_free(env);
  return NULL;
}

void hmp_environment_free(hmp_environment *env) {
  if (!env) return;
  mj_deleteData(env->data);
  mj_deleteModel(env->model);
  free(env->fixtures);
  free(env->state);
  free(env);
}

hmp_limits hmp_environment_limits(const hmp_environment *env) {
  return env->limits;
}

double hmp_environment_period(const hmp_environment *env) {
  return env->model->opt.timestep * env->substeps;
}

const double *hmp_environment_ranges(const hmp_environment *env) {
  return *env->ranges;
}

json_t *hmp_environment_describe(const hmp_environment *env) {
  hmp_observation o = {.values = (double[HMP_MAX_OBSERVATION]){}};
  env->domain->observe(env, &o);
  json_t *groups = json_array();
  for (int i = 0; i < o.group_count; i++) {
    const int end = i + 1 < o.group_count ? o.groups[i + 1].start : o.size;
    json_array_append_new(groups, json_pack("{ss si si}", "name", o.groups[i].name, "start",
                                            o.groups[i].start, "size", end - o.groups[i].start));
  }
  json_t *actions = json_array();
  const double *range = hmp_environment_ranges(env);
  for (int i = 0; i < env->action_size; i++, range += 2) {
    const char *name = mj_id2name(env->model, mjOBJ_ACTUATOR, i);
    json_array_append_new(
        actions, json_pack("{so sf sf}", "name", hmp_json_string(name ? name : ""), "low", range[0],
                           "high", range[1]));
  }
  return json_pack("{ss sf so so}", "task", env->task->name, "control_period_s",
                   hmp_environment_period(env), "observation", groups, "action", actions);
}

void hmp_environment_reset(hmp_environment *env) {
  env->random_at_reset = env->random;
  mj_resetData(env->model, env->data);
  memset(env->state, 0, env->domain->state_size);
  env->domain->reset(env);
  env->domain->suite->refresh(env);
  env->elapsed = 0;
}

// Loading repeats the episode's reset, since that may have edited the model.
void hmp_environment_archive(hmp_environment *env, hmp_archive *archive) {
  const int size = mj_stateSize(env->model, mjSTATE_INTEGRATION);
  double *state = HMP_NEW(double, size);
  mj_getState(env->model, env->data, state, mjSTATE_INTEGRATION);
  hmp_random random = env->random;
  HMP_ARCHIVE(archive, "environment.random", random.state);
  HMP_ARCHIVE(archive, "environment.random_at_reset", env->random_at_reset.state);
  const int elapsed = (int)hmp_archive_count(archive, "environment.elapsed", env->elapsed,
                                             hmp_environment_limits(env).episode_steps);
  hmp_archive_bytes(archive, "environment.state", state, sizeof *state * size);
  if (archive->loading && !archive->failed) {
    env->random = env->random_at_reset;
    hmp_environment_reset(env);
    mj_setState(env->model, env->data, state, mjSTATE_INTEGRATION);
    env->domain->suite->refresh(env);
    env->random = random;
    env->elapsed = elapsed;
  }
  hmp_archive_bytes(archive, "environment.task_state", env->state, env->domain->state_size);
  free(state);
}

static void scale_action(hmp_environment *env, const float *action) {
  for (int i = 0; i < env->action_size; i++)
    env->action[i] = hmp_control_of(action[i], env->ranges[i]);
}

static void advance(hmp_environment *env) {
  const hmp_suite *suite = env->domain->suite;
  if (suite->act)
    suite->act(env);
  else
    mju_copy(env->data->ctrl, env->action, env->action_size);
  suite->advance(env);
}

// MuJoCo resets a diverged state and steps on, so only these counters tell.
static bool has_diverged(const mjData *data) {
  return data->warning[mjWARN_BADQPOS].number || data->warning[mjWARN_BADQVEL].number ||
         data->warning[mjWARN_BADQACC].number || data->warning[mjWARN_BADCTRL].number;
}

hmp_step hmp_environment_step_action(hmp_environment *env) {
  const hmp_domain *domain = env->domain;
  advance(env);
  env->elapsed++;
  const double reward = domain->reward(env);
  if (has_diverged(env->data) || !isfinite(reward)) return (hmp_step){.diverged = true};
  const bool terminated = domain->terminated && domain->terminated(env);
  return (hmp_step){.reward = reward,
                    .terminated = terminated,
                    .succeeded = domain->succeeded && domain->succeeded(env),
                    .timed_out = !terminated && env->elapsed >= env->limits.episode_steps};
}

hmp_step hmp_environment_step(hmp_environment *env, const float *action) {
  scale_action(env, action);
  return hmp_environment_step_action(env);
}

void hmp_environment_advance(hmp_environment *env, const float *action) {
  scale_action(env, action);
  advance(env);
}

void hmp_environment_observe(const hmp_environment *env, float *observation) {
  double values[HMP_MAX_OBSERVATION];
  hmp_observation written = {.values = values};
  env->domain->observe(env, &written);
  for (int i = 0; i < written.size; i++) observation[i] = (float)values[i];
}
