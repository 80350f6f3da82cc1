// An OpenGL context with no display. EGL is opened only here, so training never needs it.
#pragma once

#include "common/base.h"

// Makes a context current for the rest of the process. `tools` is a prefix with Mesa, or NULL for
// the system's.
bool hmp_canvas_open(const char *tools, hmp_error *error);
