// The M-step's loss and its gradient by the mixture's parameters, on a block of states.
//
// The weighted log-likelihood counts three times: with only the selector, only the first
// parameters, and only the second parameters online, and the rest at their target values. Each KL
// from the target is added times its multiplier, and the entropy bonuses are subtracted.
#pragma once

#include "common/policy/mixture.h"

// The KLs' order: the selector's, then each component's first and, if it has one, second
// parameter's.
enum { HMP_MAX_KLS = 1 + 2 * HMP_MAX_COMPONENTS };

typedef struct {
  const hmp_mixture *mixture;
  int samples;        // N
  float state_share;  // 1 / the states in the batch
  float multipliers[HMP_MAX_KLS];
  float entropy_bonuses[HMP_MAX_COMPONENTS];  // each weighted by its component's target H
} hmp_m_step;

// What labelling left for a block.
typedef struct {
  const hmp_row *target;         // the mixture's parameters
  const hmp_row *actions;        // [N][D]
  const hmp_row *log_densities;  // [M][N], under the target
  const hmp_row *weights;        // [N]; 0 in empty lanes
  const float *mask;             // 1 in lanes that hold a state, else 0
} hmp_labels;

// Means over the batch, added to block by block.
typedef struct {
  float loss;
  float kls[HMP_MAX_KLS];
  float usage[HMP_MAX_COMPONENTS];      // the target H
  float entropies[HMP_MAX_COMPONENTS];  // for each action dimension, weighted by that H
} hmp_m_step_totals;

// A component's entropy where it is used.
static inline float hmp_component_entropy(const hmp_m_step_totals *totals, int m) {
  return totals->entropies[m] / hmp_max(totals->usage[m], 1e-30F);
}

int hmp_kl_count(const hmp_mixture *mixture);

static inline int hmp_m_step_scratch_rows(const hmp_m_step *step) {
  return step->mixture->count * step->samples;
}

void hmp_m_step_block(const hmp_m_step *step, hmp_row *gradient, hmp_m_step_totals *totals,
                      hmp_row *scratch, const hmp_row *online, hmp_labels labels);
