// The presets, which are built into the program. They may depend on a task's sizes and its control
// period, and never on its name.
#pragma once

#include "common/config/config.h"
#include "proto/policy.pb-c.h"

// Without a task, it is the preset for a small one with a short period.
bool hmp_preset_load(hmp_config *config, const char *name, const Hmp__TaskBundle *task,
                     hmp_error *error);

// The same, for a user's settings to follow. Once they have, finishing decides what depends on
// them: `steps`, if they have not set it, and a random mixture.
bool hmp_preset_begin(hmp_config *config, const char *name, const Hmp__TaskBundle *task,
                      hmp_error *error);
void hmp_preset_finish(hmp_config *config);
