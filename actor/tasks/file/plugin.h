// Loading a task's plugin. Only a library that the user has named is ever loaded: a bundle holds
// just a hash, which tells whether that one is the task's.
#pragma once

#include "actor/tasks/hmp_plugin.h"
#include "common/base.h"

// Names the library for this process and those that it starts, as HMP_PLUGIN does. NULL is none.
void hmp_plugin_allow(const char *path);
bool hmp_plugin_is_allowed(void);

// Loads that library, for good. `hash` has to match unless it is 0, and is then set.
const hmp_plugin_table *hmp_plugin_load(uint64_t *hash, const char *task, hmp_error *error);
