// The bumpy bowl that the quadruped escapes from: the model's only height field, which is square.
#pragma once

#include "actor/tasks/definition.h"

// A domain's `open`. It uses the environment's `fixtures`.
bool hmp_terrain_open(hmp_environment *env, hmp_error *error);

// Overwrites every height.
void hmp_terrain_randomize(hmp_environment *env);
