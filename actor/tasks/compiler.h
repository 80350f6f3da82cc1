// From a model's files to an mjModel, and from that to the copies that environments use.
#pragma once

#include <mujoco/mujoco.h>

#include "common/base.h"

// Sends MuJoCo's messages to the log. Call it before any other use of MuJoCo.
void hmp_mujoco_prepare(void);

// MJCF or URDF.
mjSpec *hmp_model_parse(const char *path, hmp_error *error);

// Unless it is `for_show`, it drops what does not change the physics. `path` is for errors.
mjModel *hmp_model_compile(mjSpec *spec, const char *path, bool for_show, hmp_error *error);

// A copy that may be edited, but for its meshes and textures, which stay those of `model`. Release
// it with free(), before `model`.
mjModel *hmp_model_view(const mjModel *model);
