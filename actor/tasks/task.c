#include "actor/tasks/task.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "actor/tasks/compiler.h"
#include "actor/tasks/dmc/dmc.h"
#include "actor/tasks/file/task_file.h"
#include "actor/tasks/gym/gym.h"
#include "actor/tasks/metaworld/metaworld.h"
#include "actor/tasks/models.h"
#include "common/config/document.h"

static const hmp_suite *const SUITES[] = {&hmp_dmc, &hmp_gym, &hmp_metaworld, &hmp_task_files};

static const hmp_task *task_at(int index, const hmp_domain **domain) {
  for (int i = 0; i < HMP_LENGTH(SUITES); i++)
    for (int d = 0; (*domain = SUITES[i]->domains[d]); d++)
      for (const hmp_task *task = (*domain)->tasks; task->name; task++)
        if (index-- == 0) return task;
  return NULL;
}

const char *hmp_task_name(int index) {
  const hmp_task *task = task_at(index, &(const hmp_domain *){});
  return task ? task->name : NULL;
}

hmp_sizes hmp_task_sizes(int index) {
  const hmp_domain *domain = NULL;
  const hmp_task *task = task_at(index, &domain);
  return task->sizes.actions ? task->sizes : domain->sizes;
}

static const char *name_at(const void *, int index) {
  return hmp_task_name(index);
}

const hmp_task *hmp_task_look_up(const hmp_domain **domain, const char *name, hmp_error *error) {
  const int index = hmp_name_find(name, "task", name_at, NULL, error);
  return index < 0 ? NULL : task_at(index, domain);
}

const char *hmp_task_models(const char *name) {
  const hmp_domain *domain = NULL;
  return hmp_task_look_up(&domain, name, &(hmp_error){}) ? domain->suite->folder : "";
}

bool hmp_task_find(char name[HMP_NAME_SIZE], const char *typed, hmp_error *error) {
  const hmp_task *task = hmp_task_look_up(&(const hmp_domain *){}, typed, error);
  if (task) return snprintf(name, HMP_NAME_SIZE, "%s", task->name) > 0;
  if (hmp_has_extension(typed, "xml") || hmp_has_extension(typed, "urdf") ||
      hmp_has_extension(typed, "mjcf"))
    return HMP_FAIL(error, "%s is a model, not a task; `hmp init` writes a task file for it",
                    typed);
  const bool exists = access(typed, F_OK) == 0 && !hmp_is_folder(typed);
  if (!exists && !hmp_has_extension(typed, "yaml") && !hmp_has_extension(typed, "yml"))
    return false;
  char *path = realpath(typed, NULL);
  json_t *as_text = path ? json_string(path) : NULL;
  const bool ok =
      (path || HMP_FAIL(error, "%s: %s", typed, strerror(errno))) &&
      ((as_text && snprintf(name, HMP_NAME_SIZE, "%s", path) < HMP_NAME_SIZE) ||
       HMP_FAIL(error, "a task file's path has to be UTF-8, and under %d bytes", HMP_NAME_SIZE));
  json_decref(as_text);
  free(path);
  return ok;
}

uint32_t hmp_mujoco_version(void) {
  return mj_version();
}

static mjModel *compile_built_in(const hmp_domain *domain, const hmp_task *task, bool for_show,
                                 hmp_error *error) {
  char *path =
      hmp_model_path(domain->suite->folder, task->model ? task->model : domain->model, error);
  mjSpec *spec = path ? hmp_model_parse(path, error) : NULL;
  if (spec && domain->edit) domain->edit(spec, task);
  mjModel *model = spec ? hmp_model_compile(spec, path, for_show, error) : NULL;
  if (spec) mj_deleteSpec(spec);
  free(path);
  return model;
}

// The bundle keeps the file's name, and nothing of where it was.
static bool read_definition(Hmp__TaskBundle *bundle, const char *path, hmp_error *error) {
  const char *file = strrchr(path, '/') + 1;
  const char *dot = strrchr(file, '.');
  bundle->name = hmp_format("%.*s", dot > file ? (int)(dot - file) : INT_MAX, file);
  hmp_bytes text;
  if (!hmp_file_read(&text, path, HMP_YAML_SIZE_LIMIT, error)) return false;
  bundle->definition = (char *)text.data;
  return strlen(bundle->definition) == text.size ||
         HMP_FAIL(error, "%s is not UTF-8 text; save it as that", path);
}

static mjModel *compile_model(Hmp__TaskBundle *bundle, hmp_task_use use, const char *name,
                              hmp_error *error) {
  const hmp_domain *domain = &hmp_task_file;
  if (hmp_is_task_file(name)) {
    if (!read_definition(bundle, name, error)) return NULL;
  } else {
    const hmp_task *task = hmp_task_look_up(&domain, name, error);
    if (!task) return NULL;
    bundle->name = hmp_format("%s", task->name);
    if (domain != &hmp_task_file)
      return compile_built_in(domain, task, use == HMP_TASK_FOR_SHOW, error);
    bundle->definition = hmp_format("%s", (const char *)task->details);
  }
  const hmp_task_source source = {bundle->definition, name, use == HMP_TASK_TRUSTED,
                                  use == HMP_TASK_FOR_SHOW};
  bool has_plugin = false;
  mjModel *model = hmp_task_file_model(&source, &has_plugin, error);
  bundle->has_plugin_hash = has_plugin;
  return model;
}

static void complete(Hmp__TaskBundle *bundle, const hmp_environment *env) {
  bundle->model.len = mj_sizeModel(env->compiled);
  bundle->model.data = HMP_NEW(uint8_t, bundle->model.len);
  mj_saveModel(env->compiled, NULL, bundle->model.data, (int)bundle->model.len);
  bundle->observation_size = env->observation_size;
  bundle->action_size = env->action_size;
  bundle->has_defines_success = bundle->defines_success = env->limits.has_success;
  bundle->has_terminates = bundle->terminates = env->limits.terminates;
  bundle->has_control_period = true;
  bundle->control_period = hmp_environment_period(env);
  bundle->n_terms = env->term_count;
  bundle->terms = env->term_count ? HMP_NEW(char *, env->term_count) : NULL;
  for (int i = 0; i < env->term_count; i++) bundle->terms[i] = hmp_format("%s", env->term_names[i]);
}

Hmp__TaskBundle *hmp_task_compile_for(hmp_task_use use, const char *name, hmp_error *error) {
  Hmp__TaskBundle *bundle = HMP_NEW(Hmp__TaskBundle, 1);
  hmp__task_bundle__init(bundle);
  bundle->mujoco_version = mj_version();
  mjModel *model = compile_model(bundle, use, name, error);
  hmp_environment *env = model ? hmp_environment_of(bundle, model, name, error) : NULL;
  if (!env) {
    hmp_task_free(bundle);
    return NULL;
  }
  complete(bundle, env);
  hmp_environment_free(env);
  return bundle;
}

void hmp_task_disturb(Hmp__TaskBundle *bundle, const hmp_disturbances *disturbances) {
  free(bundle->disturbances);
  bundle->disturbances = hmp_disturbances_to_yaml(disturbances);
  if (*bundle->disturbances) return;
  free(bundle->disturbances);
  bundle->disturbances = NULL;
}

void hmp_task_free(Hmp__TaskBundle *bundle) {
  hmp__task_bundle__free_unpacked(bundle, NULL);
}
