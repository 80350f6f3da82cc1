// The M-step's Lagrange multipliers, which follow their constraints after each update: one for each
// KL from the target, and one for the entropy that each component has lost since the start.
#pragma once

#include "common/config/config.h"
#include "learner/m_step.h"

typedef struct {
  float rate, entropy_decay;
  float kl_bounds[HMP_MAX_KLS];
  bool started;
  struct {
    float allowed_loss;  // infinite if it has no bound
    float initial;
    float multiplier, fixed_bonus;
  } entropies[HMP_MAX_COMPONENTS];
} hmp_duals;

// Both write the multipliers and bonuses of `step`, whose mixture must be set.
void hmp_duals_init(hmp_duals *duals, hmp_m_step *step, const hmp_config *config);
void hmp_duals_update(hmp_duals *duals, hmp_m_step *step, const hmp_m_step_totals *totals,
                      int64_t updates);
