// A task, against a recording of upstream's environment.
#include "actor/tasks/task.h"

#include <math.h>
#include <mujoco/mjxmacro.h>
#include <stdlib.h>
#include <string.h>

#include "actor/tasks/definition.h"
#include "tests/verify/verify.h"

static bool verify_sizes(const hmp_environment *env, const json_t *reference, hmp_error *error) {
  const mjModel *m = env->model;
  const struct {
    const char *path;
    double value;
  } facts[] = {
      {"model.timestep", m->opt.timestep},
      {"model.integrator", m->opt.integrator},
      {"model.total_mass", mj_getTotalmass(m)},
      {"model.nq", (double)m->nq},
      {"model.nv", (double)m->nv},
      {"model.nu", (double)m->nu},
      {"model.na", (double)m->na},
      {"model.nbody", (double)m->nbody},
      {"model.ngeom", (double)m->ngeom},
      {"model.nsite", (double)m->nsite},
      {"model.nmocap", (double)m->nmocap},
      {"model.nsensordata", (double)m->nsensordata},
      {"substeps", env->substeps},
      {"control_timestep", hmp_environment_period(env)},
      {"episode_steps", hmp_environment_limits(env).episode_steps},
  };
  for (int i = 0; i < HMP_LENGTH(facts); i++)
    if (!expect(facts[i].path, &facts[i].value, 1, lookup(reference, facts[i].path), RECORDED,
                error))
      return false;
  return true;
}

// Through the scaling that a policy's actions take.
static bool verify_action_bound(hmp_environment *env, const json_t *reference, const char *name,
                                float bound, hmp_error *error) {
  float action[HMP_MAX_ACTIONS];
  for (int i = 0; i < env->action_size; i++) action[i] = bound;
  hmp_environment_reset(env);
  hmp_environment_step(env, action);

  return expect(name, env->action, env->action_size, lookup(reference, name), RECORDED, error);
}

static bool verify_layout(const hmp_environment *env, const json_t *reference, hmp_error *error) {
  hmp_observation seen = {.values = (double[HMP_MAX_OBSERVATION]){}};
  env->domain->observe(env, &seen);
  const json_t *layout = lookup(reference, "observation_layout");
  bool same = seen.size == number_at(reference, "observation_size") &&
              seen.group_count == (int)json_array_size(layout);
  for (int i = 0; same && i < seen.group_count; i++) {
    const int end = i + 1 < seen.group_count ? seen.groups[i + 1].start : seen.size;
    const char *name = json_string_value(lookup(json_array_get(layout, i), "name"));
    same = name && !strcmp(name, seen.groups[i].name) &&
           end - seen.groups[i].start == number_at(json_array_get(layout, i), "size");
  }
  return same || HMP_FAIL(error, "the observation's layout differs");
}

typedef struct {
  const char *name;
  void *data;
  size_t count;
  bool is_float, is_double;
} model_array;

static bool apply_edit(mjModel *m, const json_t *edit, hmp_error *error) {
  MJMODEL_POINTERS_PREAMBLE(m)
#define X(type, name, rows, columns) \
  {#name, m->name, (size_t)m->rows * (columns), !strcmp(#type, "float"), !strcmp(#type, "mjtNum")},
#undef XNV
#define XNV X
  const model_array arrays[] = {MJMODEL_POINTERS};
  const char *name = json_string_value(lookup(edit, "field"));
  const json_t *values = lookup(edit, "values");
  const double offset = number_at(edit, "offset");
  for (const model_array *array = arrays; name && array < arrays + HMP_LENGTH(arrays); array++) {
    if (strcmp(name, array->name) != 0 || !(array->is_float || array->is_double) ||
        !(offset >= 0) || offset + (double)json_array_size(values) > (double)array->count)
      continue;
    for (size_t i = 0; i < json_array_size(values); i++) {
      const double value = json_number_value(json_array_get(values, i));
      if (array->is_float) ((float *)array->data)[(size_t)offset + i] = (float)value;
      if (array->is_double) ((double *)array->data)[(size_t)offset + i] = value;
    }
    return true;
  }
  return HMP_FAIL(error, "cannot edit the model's %s", name ? name : "unnamed field");
}

static bool restore(hmp_environment *env, const json_t *segment, hmp_error *error) {
  mjModel *m = env->model;
  mjData *d = env->data;
  const json_t *edits = lookup(segment, "model_edits");
  for (size_t i = 0; i < json_array_size(edits); i++)
    if (!apply_edit(m, json_array_get(edits, i), error)) return false;
  mj_resetData(m, d);
  const struct {
    const char *path;
    double *into;
    size_t count;
  } parts[] = {{"state.time", &d->time, 1},
               {"state.qpos", d->qpos, m->nq},
               {"state.qvel", d->qvel, m->nv},
               {"state.act", d->act, m->na},
               {"state.ctrl", d->ctrl, m->nu},
               {"state.mocap_pos", d->mocap_pos, 3 * m->nmocap},
               {"state.mocap_quat", d->mocap_quat, 4 * m->nmocap},
               {"state.qacc_warmstart", d->qacc_warmstart, m->nv}};
  for (int i = 0; i < HMP_LENGTH(parts); i++)
    if (!flatten(parts[i].into, parts[i].count, lookup(segment, parts[i].path), parts[i].path,
                 error))
      return false;
  env->domain->suite->refresh(env);
  env->elapsed = (int)number_at(segment, "elapsed_steps");
  return flatten(d->qacc_warmstart, m->nv, lookup(segment, "state.qacc_warmstart"),
                 "qacc_warmstart", error) &&
         (!is_metaworld(env) || restore_metaworld(env, segment, error));
}

static bool verify_observation(const hmp_environment *env, const json_t *recorded,
                               hmp_error *error) {
  hmp_observation seen = {.values = (double[HMP_MAX_OBSERVATION]){}};
  env->domain->observe(env, &seen);
  return expect("observation", seen.values, seen.size, lookup(recorded, "observation"), RECORDED,
                error);
}

static bool verify_step(hmp_environment *env, const json_t *recorded, hmp_error *error) {
  if (!flatten(env->action, env->action_size, lookup(recorded, "action"), "action", error))
    return false;
  const hmp_step step = hmp_environment_step_action(env);
  if (step.diverged) return HMP_FAIL(error, "the physics diverged");
  if (step.terminated != json_is_true(lookup(recorded, "terminated")))
    return HMP_FAIL(error, "terminated differs");
  const json_t *success = lookup(recorded, "success");
  if (json_is_null(success) == (env->domain->succeeded != NULL) ||
      step.succeeded != (json_is_true(success) || json_number_value(success) != 0))
    return HMP_FAIL(error, "success differs");
  return verify_observation(env, recorded, error) &&
         expect("reward", &step.reward, 1, lookup(recorded, "reward"), RECORDED, error);
}

static bool verify_segment(hmp_environment *env, const json_t *segment, hmp_error *error) {
  if (!restore(env, segment, error) || !verify_observation(env, segment, error)) return false;
  const json_t *steps = lookup(segment, "steps");
  for (size_t i = 0; i < json_array_size(steps); i++)
    if (!verify_step(env, json_array_get(steps, i), error))
      return HMP_FAIL_IN(error, "step %zu", i);
  return expect("final_qpos", env->data->qpos, env->model->nq, lookup(segment, "final_qpos"),
                RECORDED, error) &&
         expect("final_qvel", env->data->qvel, env->model->nv, lookup(segment, "final_qvel"),
                RECORDED, error);
}

// The recorded edits replace a reset's, so this is what checks that a reset makes the fixed ones.
static bool verify_reset_physics(hmp_environment *after_reset, const hmp_environment *restored,
                                 hmp_error *error) {
  const size_t bytes = sizeof(double) * restored->model->nv;
  return memcmp(after_reset->model->dof_damping, restored->model->dof_damping, bytes) == 0 ||
         HMP_FAIL(error, "a reset leaves other damping than upstream's");
}

static bool same_places(const double *ours, const double *theirs, size_t count) {
  for (size_t i = 0; i < 3 * count; i++)
    if (!(fabs(ours[i] - theirs[i]) <= RECORDED.absolute)) return false;
  return true;
}

// Meta-World records what its reset drew, so that reset can be repeated, here after earlier ones.
static bool verify_recorded_reset(hmp_environment *env, const hmp_environment *restored,
                                  const json_t *segment, hmp_error *error) {
  if (!is_metaworld(env) || !starts_at_reset(segment)) return true;
  const mjModel *m = env->model;
  const mjData *d = env->data;
  const bool ok =
      repeat_metaworld_reset(env, segment, error) && verify_observation(env, segment, error) &&
      expect("qpos", d->qpos, m->nq, lookup(segment, "state.qpos"), RECORDED, error) &&
      expect("qvel", d->qvel, m->nv, lookup(segment, "state.qvel"), RECORDED, error) &&
      expect("mocap_pos", d->mocap_pos, 3, lookup(segment, "state.mocap_pos"), RECORDED, error) &&
      ((same_places(m->body_pos, restored->model->body_pos, m->nbody) &&
        same_places(m->site_pos, restored->model->site_pos, m->nsite)) ||
       HMP_FAIL(error, "a body or a site is not where upstream puts it"));
  return ok || HMP_FAIL_IN(error, "repeating its reset");
}

static bool verify_segments(const Hmp__TaskBundle *task, hmp_environment *after_reset,
                            const json_t *segments, hmp_error *error) {
  bool ok = json_array_size(segments) > 0 || HMP_FAIL(error, "has no segments");
  for (size_t i = 0; ok && i < json_array_size(segments); i++) {
    hmp_environment *env =
        hmp_environment_new(task, (hmp_random){}, error);  // with an unedited model
    ok = env && verify_segment(env, json_array_get(segments, i), error) &&
         verify_reset_physics(after_reset, env, error) &&
         verify_recorded_reset(after_reset, env, json_array_get(segments, i), error);
    if (!ok) hmp_error_prefix(error, "segment %zu", i);
    hmp_environment_free(env);
  }
  return ok;
}

static Hmp__TaskBundle *compile(const json_t *reference, hmp_error *error) {
  const char *suite = json_string_value(lookup(reference, "suite"));
  const char *name = json_string_value(lookup(reference, "task"));
  static const char *const prefixes[][2] = {
      {"dmc", ""}, {"gymnasium", "gym/"}, {"metaworld", "metaworld/"}};
  for (int i = 0; suite && name && i < HMP_LENGTH(prefixes); i++) {
    if (strcmp(suite, prefixes[i][0]) != 0) continue;
    char full[256];
    snprintf(full, sizeof full, "%s%s", prefixes[i][1], name);
    return hmp_task_compile(full, error);
  }
  hmp_error_set(error, "unknown task '%s' of suite '%s'", name ? name : "", suite ? suite : "");
  return NULL;
}

static bool verify_listing(const Hmp__TaskBundle *task, hmp_error *error) {
  int index = 0;
  while (strcmp(hmp_task_name(index), task->name) != 0) index++;
  const hmp_sizes listed = hmp_task_sizes(index);
  return (listed.observations == (int)task->observation_size &&
          listed.actions == (int)task->action_size) ||
         HMP_FAIL(error, "`hmp tasks` lists other sizes");
}

bool verify_task(const json_t *reference, hmp_error *error) {
  Hmp__TaskBundle *task = compile(reference, error);
  hmp_environment *env = task ? hmp_environment_new(task, (hmp_random){1}, error) : NULL;
  const bool ok =
      env && verify_listing(task, error) && verify_sizes(env, reference, error) &&
      verify_layout(env, reference, error) &&
      verify_action_bound(env, reference, "action_low", -1, error) &&
      verify_action_bound(env, reference, "action_high", 1, error) &&
      (!is_metaworld(env) ||
       verify_metaworld_constants(env, lookup(reference, "constants"), error)) &&
      verify_segments(task, env, lookup(reference, "segments"), error) &&
      verify_resets(env, lookup(reference, "reset_stats"), (int)task->observation_size, error);
  hmp_environment_free(env);
  hmp_task_free(task);
  return ok;
}
