// Presets: each is one setting for all tasks.
#pragma once

#include "common/config/config.h"

// Sets `config` to the defaults, and then to the named preset.
bool hmp_preset_load(hmp_config *config, const char *name, hmp_error *error);
