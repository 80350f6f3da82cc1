// Finds out before a run starts, with a clear error, what its roles would find later.
#pragma once

#include "common/config/config.h"
#include "common/policy/bundle.h"

// That the task runs here, and that a task file's physics is stable.
bool hmp_preflight_task(const Hmp__TaskBundle *task, bool try_physics, hmp_error *error);

// That the settings suit the task, and fit in memory.
bool hmp_preflight_settings(const hmp_config *config, const Hmp__TaskBundle *task, bool own_replay,
                            hmp_error *error);
