#include "learner/penalties.h"

typedef struct {
  float low, high;
} range;

// Outputs that give a std from a tenth of its start up to its start.
static const range USEFUL_STDS = {-2.6F, 0};

// Half of `weight` times the squared distance of some rows' outputs from a range.
HMP_INLINE float penalize_rows(hmp_row *gradient, const hmp_row *outputs, int rows,
                               const hmp_row lane_weights, float weight, range free) {
  hmp_row penalty = {};
  for (int row = 0; row < rows; row++) {
    HMP_EACH_LANE (i) {
      const float excess = outputs[row][i] - hmp_clip(outputs[row][i], free.low, free.high);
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
                                step->state_share * (float)config->selector_penalty, (range){});
  for (int m = 0; m < mixture->count; m++) {
    const hmp_component *c = &mixture->components[m];
    hmp_row usage;
    HMP_EACH_LANE (i) usage[i] = step->state_share * labels.mask[i] * hmp_exp(labels.target[m][i]);
    if (c->distribution->links[0].kind != HMP_LINK_TANH) continue;
    // A mean whose tanh saturates stops learning, and a clipped Gaussian there stops exploring,
    // whatever its entropy says.
    penalty +=
        penalize_rows(gradient + c->row, outputs + c->row, c->rows[0], usage,
                      (float)config->saturation_penalty * step->entropy_bonuses[m], (range){});
    // Clipping makes a wide std cheap, and one dimension's would pay for the entropy of all. With a
    // narrow one, each step breaks the trust region, whose gradient then drowns the torso's others.
    const int std = c->row + c->rows[0];
    penalty += penalize_rows(gradient + std, outputs + std, c->rows[1], labels.mask,
                             step->state_share * (float)config->std_penalty, USEFUL_STDS);
  }
  return penalty;
}
