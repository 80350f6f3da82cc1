#include "actor/tasks/environment.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "actor/tasks/compiler.h"
#include "actor/tasks/disturber.h"
#include "actor/tasks/file/task_file.h"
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
      return HMP_FAIL(error, "the model of %s lacks '%s'", env->name, domain->named[i].name);
  }
  return true;
}

static bool define(hmp_environment *env, Hmp__TaskBundle *bundle, const char *source,
                   hmp_error *error) {
  env->domain = &hmp_task_file;
  if (!bundle->definition && !(env->task = hmp_task_look_up(&env->domain, bundle->name, error)))
    return false;
  const hmp_domain *domain = env->domain;
  env->state = hmp_allocate(1, domain->state_size + 1);
  if (domain == &hmp_task_file)
    return bundle->definition ? hmp_task_file_open(env, bundle, source, error)
                              : HMP_FAIL(error, "%s lacks its task file", bundle->name);
  env->substeps = domain->substeps;
  env->limits = domain->suite->limits;
  env->limits.has_success = domain->succeeded != NULL;
  env->limits.terminates = domain->terminated != NULL;
  if (domain->episode_steps) env->limits.episode_steps = domain->episode_steps;
  env->action_size = (int)HMP_MIN(env->model->nu, HMP_MAX_ACTIONS);
  memcpy(env->ranges, env->model->actuator_ctrlrange, sizeof *env->ranges * env->action_size);
  return look_up_parts(env, error) && (!domain->open || domain->open(env, error));
}

static bool add_disturbances(hmp_environment *env, const char *yaml, hmp_error *error) {
  env->frequency = 1;
  hmp_disturbances settings;
  if (!yaml || !hmp_disturbances_parse(&settings, yaml, error)) return !yaml;
  env->frequency = settings.control_frequency;
  env->disturber =
      hmp_disturber_new(&settings, (hmp_sizes){env->observation_size, env->action_size});
  return true;
}

// `users` counts the environments that share `compiled`.
static hmp_environment *make(Hmp__TaskBundle *bundle, const mjModel *compiled, int *users,
                             const char *source, hmp_error *error) {
  hmp_environment *env = HMP_NEW(hmp_environment, 1);
  env->name = hmp_format("%s", bundle->name);
  env->compiled = compiled;
  env->users = users;
  ++*users;
  env->model = hmp_model_view(compiled);
  // No task reads the energy, and finding islands costs more than it saves with one tree.
  env->model->opt.enableflags &= ~mjENBL_ENERGY;
  if (compiled->ntree == 1) env->model->opt.disableflags |= mjDSBL_ISLAND;
  env->data = mj_makeData(env->model);
  if (define(env, bundle, source, error)) {
    hmp_observation observation = {.values = (double[HMP_MAX_OBSERVATION]){}};
    env->domain->observe(env, &observation);
    env->observation_size = observation.size;
    if (add_disturbances(env, bundle->disturbances, error)) return env;
  }
  hmp_environment_free(env);
  return NULL;
}

hmp_environment *hmp_environment_of(Hmp__TaskBundle *bundle, mjModel *model, const char *source,
                                    hmp_error *error) {
  return make(bundle, model, HMP_NEW(int, 1), source, error);
}

static mjModel *load_model(const Hmp__TaskBundle *bundle, hmp_error *error) {
  hmp_mujoco_prepare();
  if (bundle->mujoco_version != (uint32_t)mj_version()) {
    hmp_error_set(error, "%s was compiled by MuJoCo %u, and this hmp has MuJoCo %d", bundle->name,
                  bundle->mujoco_version, mj_version());
    return NULL;
  }
  mjModel *model = mj_loadModelBuffer(bundle->model.data, (int)bundle->model.len);
  if (!model) hmp_error_set(error, "the model of %s is damaged", bundle->name);
  return model;
}

hmp_environment *hmp_environment_beside(const hmp_environment *other, const Hmp__TaskBundle *bundle,
                                        hmp_random random, hmp_error *error) {
  const mjModel *model = other ? other->compiled : load_model(bundle, error);
  Hmp__TaskBundle copy = *bundle;
  hmp_environment *env =
      model ? make(&copy, model, other ? other->users : HMP_NEW(int, 1), bundle->name, error)
            : NULL;
  if (!env) return NULL;
  env->random = random;
  if (bundle->observation_size == (uint32_t)env->observation_size &&
      bundle->action_size == (uint32_t)env->action_size &&
      bundle->n_terms == (size_t)env->term_count)
    return env;
  hmp_error_set(error, "the sizes stored for %s are not those of its model", bundle->name);
  hmp_environment_free(env);
  return NULL;
}

void hmp_environment_free(hmp_environment *env) {
  if (!env) return;
  mj_deleteData(env->data);
  free(env->model);
  if (--*env->users == 0) {
    mj_deleteModel((mjModel *)env->compiled);
    free(env->users);
  }
  free(env->disturber);
  free(env->fixtures);
  free(env->state);
  free(env->name);
  free(env);
}

hmp_limits hmp_environment_limits(const hmp_environment *env) {
  hmp_limits limits = env->limits;
  limits.episode_steps = (int)ceil(limits.episode_steps * env->frequency);
  limits.max_reward *= ceil(1 / env->frequency);
  return limits;
}

double hmp_environment_period(const hmp_environment *env) {
  return env->model->opt.timestep * env->substeps / env->frequency;
}

const double *hmp_environment_ranges(const hmp_environment *env) {
  return *env->ranges;
}

const char *hmp_environment_action_name(const hmp_environment *env, int action) {
  if (env->domain->suite->action_names) return env->domain->suite->action_names[action];
  const char *name =
      mj_id2name(env->model, mjOBJ_ACTUATOR, env->actuators ? env->actuators[action] : action);
  return name ? name : "";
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
  for (int i = 0; i < env->action_size; i++)
    json_array_append_new(actions, json_pack("{so sf sf}", "name",
                                             hmp_json_string(hmp_environment_action_name(env, i)),
                                             "low", env->ranges[i][0], "high", env->ranges[i][1]));
  return json_pack("{so sf so so}", "task", hmp_json_string(env->name), "control_period_s",
                   hmp_environment_period(env), "observation", groups, "action", actions);
}

static void observe_truly(const hmp_environment *env, float *observation) {
  double values[HMP_MAX_OBSERVATION];
  hmp_observation written = {.values = values};
  env->domain->observe(env, &written);
  for (int i = 0; i < written.size; i++) observation[i] = (float)values[i];
}

void hmp_environment_observe(const hmp_environment *env, float *observation) {
  if (env->disturber)
    memcpy(observation, hmp_disturber_reading(env->disturber),
           sizeof(float) * env->observation_size);
  else
    observe_truly(env, observation);
}

void hmp_environment_reset(hmp_environment *env) {
  env->random_at_reset = env->random;
  env->elapsed = 0;
  mj_resetData(env->model, env->data);
  memset(env->state, 0, env->domain->state_size);
  memset(env->term_sums, 0, sizeof env->term_sums);
  env->domain->reset(env);
  env->domain->suite->refresh(env);
  hmp_random_bits(
      &env->random);  // so that episodes differ in their noise, even if not in their starts
  if (!env->disturber) return;
  float observation[HMP_MAX_OBSERVATION];
  observe_truly(env, observation);
  // Apart from the task's own, so that disturbed episodes start as the undisturbed ones do.
  hmp_random random = {~env->random_at_reset.state};
  hmp_disturber_reset(env->disturber, observation, hmp_random_split(&random));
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
                                             env->limits.episode_steps);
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
  if (env->disturber) hmp_disturber_archive(env->disturber, archive);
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
  if (domain->after_step) domain->after_step(env);
  const double reward = domain->reward(env);
  if (has_diverged(env->data) || !isfinite(reward)) return (hmp_step){.diverged = true};
  for (int i = 0; i < env->term_count; i++) env->term_sums[i] += env->terms[i];
  const bool terminated = domain->terminated && domain->terminated(env);
  return (hmp_step){.reward = reward,
                    .terminated = terminated,
                    .succeeded = domain->succeeded && domain->succeeded(env),
                    .timed_out = !terminated && env->elapsed >= env->limits.episode_steps};
}

hmp_step hmp_environment_step(hmp_environment *env, const float *action) {
  int repeats = 1;
  scale_action(env, env->disturber ? hmp_disturber_send(env->disturber, action, &repeats) : action);
  hmp_step step = hmp_environment_step_action(env);
  if (!env->disturber) return step;
  while (--repeats > 0 && !hmp_step_ends_episode(step)) {
    const hmp_step before = step;
    step = hmp_environment_step_action(env);
    step.reward += before.reward;
    step.succeeded |= before.succeeded;
  }
  float observation[HMP_MAX_OBSERVATION];
  observe_truly(env, observation);
  if (!step.diverged) hmp_disturber_sense(env->disturber, observation);
  return step;
}

void hmp_environment_advance(hmp_environment *env, const float *action) {
  scale_action(env, action);
  advance(env);
}

void hmp_environment_add_terms(const hmp_environment *env, double *sums) {
  for (int i = 0; i < env->term_count; i++) {
    const bool averaged =
        !strncmp(env->term_names[i], HMP_AVERAGED_TERM, strlen(HMP_AVERAGED_TERM));
    sums[i] += env->term_sums[i] / (averaged ? HMP_MAX(env->elapsed, 1) : 1);
  }
}
