#include "actor/tasks/task.h"

#include <stdlib.h>
#include <string.h>

#include "actor/tasks/definition.h"
#include "actor/tasks/dmc/dmc.h"
#include "actor/tasks/metaworld/metaworld.h"
#include "actor/tasks/models.h"
#include "common/names.h"

static const hmp_suite *const SUITES[] = {
    &hmp_dmc,
    &hmp_metaworld,
};

static const hmp_task *task_at(int index, const hmp_domain **domain) {
  for (int i = 0; i < HMP_LENGTH(SUITES); i++)
    for (int d = 0; (*domain = SUITES[i]->domains[d]); d++)
      for (const hmp_task *task = (*domain)->tasks; task->name; task++)
        if (index-- == 0) return task;
  return NULL;
}

hmp_sizes hmp_task_sizes(int index) {
  const hmp_domain *domain = NULL;
  const hmp_task *task = task_at(index, &domain);
  return task->sizes.actions ? task->sizes : domain->sizes;
}

const char *hmp_task_name(int index) {
  const hmp_task *task = task_at(index, &(const hmp_domain *){});
  return task ? task->name : NULL;
}

static const char *name_at(const void *, int index) {
  return hmp_task_name(index);
}

const char *hmp_task_find(const char *typed, hmp_error *error) {
  const int index = hmp_name_find(typed, "task", name_at, NULL, error);
  return index < 0 ? NULL : hmp_task_name(index);
}

// MuJoCo's own handler would write a file into the working directory, and MuJoCo carries on after
// an error if a handler returns. Divergence, its usual warning, is counted where it is handled.
static void log_mujoco(const mjLogMessage *message) {
  enum { MOST_WARNINGS = 20 };
  static int warnings;
  if (message->level == mjLOG_ERROR) {
    hmp_log("MuJoCo failed: %s", message->subject);
    exit(1);
  }
  if (message->level == mjLOG_WARNING && warnings < MOST_WARNINGS) {
    warnings++;
    hmp_log("MuJoCo: %s", message->subject);
  }
}

bool hmp_task_look_up(const hmp_domain **domain, const hmp_task **task, const char *name,
                      hmp_error *error) {
  mju_setLogHandler(log_mujoco);
  const int index = hmp_name_find(name, "task", name_at, NULL, error);
  *task = index < 0 ? NULL : task_at(index, domain);
  return *task != NULL;
}

// Textures are nearly all of a model's size and compile time, and training never draws.
static void remove_textures(mjSpec *spec) {
  for (mjsElement *material = mjs_firstElement(spec, mjOBJ_MATERIAL); material;
       material = mjs_nextElement(spec, material))
    for (int role = 0; role < mjNTEXROLE; role++)
      mjs_setInStringVec(mjs_asMaterial(material)->textures, role, "");
  while (mjs_firstElement(spec, mjOBJ_TEXTURE))
    if (mjs_delete(spec, mjs_firstElement(spec, mjOBJ_TEXTURE)) != 0) break;
}

static mjModel *compile_model(const hmp_domain *domain, const hmp_task *task, bool textures,
                              hmp_error *error) {
  char *path =
      hmp_model_path(domain->suite->folder, task->model ? task->model : domain->model, error);
  if (!path) return NULL;
  char cause[512] = "";
  mjSpec *spec = mj_parseXML(path, NULL, cause, sizeof cause);
  mjModel *model = NULL;
  if (spec) {
    if (!textures) remove_textures(spec);
    if (domain->edit) domain->edit(spec, task);
    model = mj_compile(spec, NULL);
  }
  if (!model) hmp_error_set(error, "cannot load %s: %s", path, spec ? mjs_getError(spec) : cause);
  if (spec) mj_deleteSpec(spec);
  free(path);

  return model;
}

uint32_t hmp_mujoco_version(void) {
  return mj_version();
}

static Hmp__TaskBundle *bundle_of(hmp_environment *env) {
  Hmp__TaskBundle *bundle = HMP_NEW(Hmp__TaskBundle, 1);
  hmp__task_bundle__init(bundle);
  bundle->name = hmp_format("%s", env->task->name);
  bundle->mujoco_version = mj_version();
  bundle->model.len = mj_sizeModel(env->model);
  bundle->model.data = HMP_NEW(uint8_t, bundle->model.len);
  mj_saveModel(env->model, NULL, bundle->model.data, (int)bundle->model.len);

  hmp_observation observation = {.values = (double[HMP_MAX_OBSERVATION]){}};
  env->domain->observe(env, &observation);
  bundle->observation_size = observation.size;
  bundle->action_size = env->action_size;
  return bundle;
}

static Hmp__TaskBundle *compile(const char *name, bool textures, hmp_error *error) {
  const hmp_domain *domain = NULL;
  const hmp_task *task = NULL;
  if (!hmp_task_look_up(&domain, &task, name, error)) return NULL;
  mjModel *model = compile_model(domain, task, textures, error);
  hmp_environment *env = model ? hmp_environment_of(domain, task, model, error) : NULL;
  if (!env) return NULL;
  Hmp__TaskBundle *bundle = bundle_of(env);
  hmp_environment_free(env);
  return bundle;
}

Hmp__TaskBundle *hmp_task_compile(const char *name, hmp_error *error) {
  return compile(name, false, error);
}

Hmp__TaskBundle *hmp_task_compile_for_show(const char *name, hmp_error *error) {
  return compile(name, true, error);
}

void hmp_task_free(Hmp__TaskBundle *bundle) {
  hmp__task_bundle__free_unpacked(bundle, NULL);
}
