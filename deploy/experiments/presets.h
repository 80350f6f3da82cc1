// Presets: each is one setting for all tasks.
#pragma once

#include "common/config/config.h"

// Sets `config` to the defaults, and then to the named preset.
bool hmp_preset_load(hmp_config *config, const char *name, hmp_error *error);

// The same, for a user's settings to follow. Once they have, finishing decides what depends on
// them: `steps`, if they have not set it, and a random mixture.
bool hmp_preset_begin(hmp_config *config, const char *name, hmp_error *error);
void hmp_preset_finish(hmp_config *config);
