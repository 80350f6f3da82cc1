// The built-in tasks, and compiling one into a bundle that needs no files.
#pragma once

#include "common/record.h"
#include "proto/policy.pb-c.h"

// NULL past the last task.
const char *hmp_task_name(int index);
hmp_sizes hmp_task_sizes(int index);

// The task's own spelling of a name that a user typed, or NULL.
const char *hmp_task_find(const char *typed, hmp_error *error);

// Of the library that this process has loaded.
uint32_t hmp_mujoco_version(void);

Hmp__TaskBundle *hmp_task_compile(const char *name, hmp_error *error);
// The same physics, with its textures.
Hmp__TaskBundle *hmp_task_compile_for_show(const char *name, hmp_error *error);
void hmp_task_free(Hmp__TaskBundle *bundle);
