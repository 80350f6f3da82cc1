#include "learner/m_step.h"

#include <string.h>

// One block's work in progress.
typedef struct {
  const hmp_m_step *step;
  hmp_labels labels;
  const hmp_row *online;
  hmp_row *gradient;
  hmp_row *shares;  // [M][N]
  hmp_m_step_totals *totals;
  hmp_row scale;  // each lane's share of the batch
} block;

int hmp_kl_count(const hmp_mixture *mixture) {
  int count = 1;
  for (int m = 0; m < mixture->count; m++) count += hmp_parameter_count(&mixture->components[m]);
  return count;
}

// Turns log L[M][N] into each component's share of weights[N], in place, and adds the weighted sum
// of log pi to `likelihood`.
HMP_KERNEL static void share_responsibility(hmp_row *log_densities, hmp_row likelihood,
                                            const hmp_row *log_selector, const hmp_row *weights,
                                            int components, int samples) {
  for (int n = 0; n < samples; n++) {
    hmp_row joint[HMP_MAX_COMPONENTS];
    hmp_row log_mixture;
    for (int m = 0; m < components; m++)
      HMP_EACH_LANE (i) joint[m][i] = log_selector[m][i] + log_densities[m * samples + n][i];
    hmp_softmax(joint, log_mixture, joint, components);
    HMP_EACH_LANE (i) likelihood[i] += weights[n][i] * log_mixture[i];
    for (int m = 0; m < components; m++)
      HMP_EACH_LANE (i) log_densities[m * samples + n][i] = weights[n][i] * joint[m][i];
  }
}

// The mean over the batch that a block's `values` contribute.
HMP_INLINE float batch_share(const block *b, const hmp_row values) {
  hmp_row scaled;
  HMP_EACH_LANE (i) scaled[i] = b->scale[i] * values[i];
  return hmp_row_sum(scaled);
}

// Leaves the loss's derivative by each log L in `shares`.
HMP_INLINE void add_likelihood(const block *b, const hmp_row *log_selector) {
  const int components = b->step->mixture->count;
  const int samples = b->step->samples;
  hmp_row likelihood = {};
  share_responsibility(b->shares, likelihood, log_selector, b->labels.weights, components, samples);
  b->totals->loss -= batch_share(b, likelihood);
  for (int at = 0; at < components * samples; at++)
    HMP_EACH_LANE (i) b->shares[at][i] *= -b->scale[i];
}

// Its gradient is by the logits of H, and so sums to 0.
HMP_KERNEL static void fit_selector(const block *b) {
  const int components = b->step->mixture->count;
  const int samples = b->step->samples;
  const float multiplier = b->step->multipliers[0];
  memcpy(b->shares, b->labels.log_densities, sizeof(hmp_row) * components * samples);
  add_likelihood(b, b->online);
  hmp_row total = {};
  for (int m = 0, at = 0; m < components; m++) {
    for (int n = 0; n < samples; n++, at++)
      HMP_EACH_LANE (i) b->gradient[m][i] += b->shares[at][i];
    HMP_EACH_LANE (i) total[i] += b->gradient[m][i];
  }
  hmp_row kl = {};
  for (int m = 0; m < components; m++) {
    hmp_row before;
    HMP_EACH_LANE (i) {
      before[i] = hmp_exp(b->labels.target[m][i]);
      const float after = hmp_exp(b->online[m][i]);
      kl[i] += hmp_kl_term(before[i], after, b->online[m][i] - b->labels.target[m][i]);
      b->gradient[m][i] += multiplier * b->scale[i] * (after - before[i]) - after * total[i];
    }
    b->totals->usage[m] += batch_share(b, before);
  }
  b->totals->kls[0] += batch_share(b, kl);
  b->totals->loss += multiplier * batch_share(b, kl);
}

static hmp_parameters moved(const block *b, const hmp_component *c, int which) {
  return hmp_move_one(hmp_parameters_of(c, b->labels.target), hmp_parameters_of(c, b->online),
                      which);
}

HMP_KERNEL static void fit_parameters(const block *b, int which) {
  const hmp_mixture *mixture = b->step->mixture;
  const int samples = b->step->samples;
  for (int m = 0, at = 0; m < mixture->count; m++, at += samples) {
    const hmp_component *c = &mixture->components[m];
    if (c->rows[which])
      c->distribution->log_density(b->shares + at, c, moved(b, c, which), b->labels.actions,
                                   samples);
    else
      memcpy(b->shares + at, b->labels.log_densities + at, sizeof(hmp_row) * samples);
  }
  add_likelihood(b, b->labels.target);
  for (int m = 0, at = 0; m < mixture->count; m++, at += samples) {
    const hmp_component *c = &mixture->components[m];
    if (c->rows[which])
      c->distribution->log_density_gradient(b->gradient + c->row, c, moved(b, c, which), which,
                                            b->labels.actions, b->shares + at, samples);
  }
}

HMP_KERNEL static void add_trust_region(const block *b, const hmp_component *c, int first_kl) {
  const float per_dimension = 1 / (float)c->dimensions;
  const float *multipliers = b->step->multipliers + first_kl;
  hmp_row kls[2] = {};
  hmp_row scales[2] = {};
  for (int which = 0; which < hmp_parameter_count(c); which++)
    HMP_EACH_LANE (i) scales[which][i] = multipliers[which] * per_dimension * b->scale[i];
  c->distribution->kl(kls, b->gradient + c->row, c, hmp_parameters_of(c, b->labels.target),
                      hmp_parameters_of(c, b->online), scales);
  for (int which = 0; which < hmp_parameter_count(c); which++) {
    const float kl = per_dimension * batch_share(b, kls[which]);
    b->totals->kls[first_kl + which] += kl;
    b->totals->loss += multipliers[which] * kl;
  }
}

HMP_KERNEL static void add_entropy(const block *b, int m) {
  const hmp_component *c = &b->step->mixture->components[m];
  const float bonus = b->step->entropy_bonuses[m];
  hmp_row entropy = {};
  hmp_row usage;
  hmp_row scale;
  HMP_EACH_LANE (i) {
    usage[i] = hmp_exp(b->labels.target[m][i]);
    scale[i] = -bonus * b->scale[i] * usage[i];
  }
  c->distribution->entropy(entropy, b->gradient + c->row, c, hmp_parameters_of(c, b->online),
                           scale);
  HMP_EACH_LANE (i) entropy[i] *= usage[i];
  b->totals->entropies[m] += batch_share(b, entropy) / (float)c->dimensions;
  b->totals->loss -= bonus * batch_share(b, entropy);
}

void hmp_m_step_block(const hmp_m_step *step, hmp_row *gradient, hmp_m_step_totals *totals,
                      hmp_row *scratch, const hmp_row *online, hmp_labels labels) {
  const hmp_mixture *mixture = step->mixture;
  block b = {
      .step = step, .labels = labels, .online = online, .gradient = gradient, .totals = totals};
  b.shares = scratch;
  HMP_EACH_LANE (i) b.scale[i] = step->state_share * labels.mask[i];
  memset(gradient, 0, sizeof(hmp_row) * mixture->rows);
  fit_selector(&b);
  fit_parameters(&b, 0);
  fit_parameters(&b, 1);
  for (int m = 0, kl = 1; m < mixture->count;
       kl += hmp_parameter_count(&mixture->components[m++])) {
    add_trust_region(&b, &mixture->components[m], kl);
    add_entropy(&b, m);
  }
}
