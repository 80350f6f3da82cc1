#include "learner/penalties.h"

#include <float.h>

// Half of `weight` times the square of max(output, least), over some rows.
HMP_INLINE float penalize_rows(hmp_row *gradient, const hmp_row *outputs, int rows,
                               const hmp_row lane_weights, float weight, float least) {
  hmp_row penalty = {};
  for (int row = 0; row < rows; row++) {
    HMP_EACH_LANE (i) {
      const float excess = hmp_max(outputs[row][i], least);
      penalty[i] += 0.5F * weight * lane_weights[i] * excess * excess;
      gradient[row][i] += weight * lane_weights[i] * excess;
    }
  }
  return hmp_row_sum(penalty);
}

HMP_KERNEL float hmp_penalize_outputs(const hmp_config *config, const hmp_m_step *step,
                                      hmp_row *gradient, const hmp_row *outputs,
                                      hmp_labels labels) {
  const hmp_mixture *mixture = step->mixture;
  // A saturated softmax passes no gradient, so an early choice of component would be final.
  float penalty = penalize_rows(gradient, outputs, mixture->count, labels.mask,
                                step->state_share * (float)config->selector_penalty, -FLT_MAX);
  for (int m = 0; m < mixture->count; m++) {
    const hmp_component *c = &mixture->components[m];
    hmp_row usage;
    HMP_EACH_LANE (i) usage[i] = step->state_share * labels.mask[i] * hmp_exp(labels.target[m][i]);
    // A mean whose tanh saturates stops learning, and a clipped Gaussian there stops exploring,
    // whatever its entropy says.
    if (c->distribution->links[0].kind == HMP_LINK_TANH)
      penalty +=
          penalize_rows(gradient + c->row, outputs + c->row, c->rows[0], usage,
                        (float)config->saturation_penalty * step->entropy_bonuses[m], -FLT_MAX);
    // Clipping makes a wide std cheap, and one dimension's would pay for the entropy of all. An
    // output of 0 gives the starting std.
    const int std = c->row + c->rows[0];
    if (c->distribution == &hmp_gaussian)
      penalty += penalize_rows(gradient + std, outputs + std, c->rows[1], usage,
                               (float)config->widening_penalty, 0);
  }
  return penalty;
}
