// The built-in tasks, and compiling one of them or a task file into a bundle that needs no files.
#pragma once

#include "common/config/config.h"
#include "common/record.h"
#include "proto/policy.pb-c.h"

// NULL past the last task.
const char *hmp_task_name(int index);
hmp_sizes hmp_task_sizes(int index);

// The folder of a built-in task's models, as actor/tasks/models.h knows it.
const char *hmp_task_models(const char *name);

// What a user typed, as a built-in task spells it or as a task file's absolute path.
bool hmp_task_find(char name[HMP_NAME_SIZE], const char *typed, hmp_error *error);

static inline bool hmp_is_task_file(const char *name) {
  return *name == '/';
}

// Of the library that this process has loaded.
uint32_t hmp_mujoco_version(void);

typedef enum {
  HMP_TASK_PLAIN,
  HMP_TASK_TRUSTED,   // the user typed this very file's path, so its plugin may be loaded
  HMP_TASK_FOR_SHOW,  // the same physics, with textures and visual meshes
} hmp_task_use;

// `name` is as hmp_task_find gives it.
Hmp__TaskBundle *hmp_task_compile_for(hmp_task_use use, const char *name, hmp_error *error);

static inline Hmp__TaskBundle *hmp_task_compile(const char *name, hmp_error *error) {
  return hmp_task_compile_for(HMP_TASK_PLAIN, name, error);
}

void hmp_task_disturb(Hmp__TaskBundle *bundle, const hmp_disturbances *disturbances);
void hmp_task_free(Hmp__TaskBundle *bundle);
