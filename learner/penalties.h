// Penalties on the policy's raw outputs, which keep each where it can still learn.
#pragma once

#include "common/config/config.h"
#include "learner/m_step.h"

// Adds a block's penalties to the gradient by its outputs, and returns them.
float hmp_penalize_outputs(const hmp_config *config, const hmp_m_step *step, hmp_row *gradient,
                           const hmp_row *outputs, hmp_labels labels);
